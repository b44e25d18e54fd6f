// Package note is the form in which a client tells what its packets do not show: who caused each
// call, and how it has mounted. A note is one line of text, which pcapng keeps as a comment:
//
//	nfssniff/1 call 0x5c1d09a7 {"command":"tar","pid":4121,"tid":4121,"syscall":"close","cgroup":"/"}
//
// A live capture has the same notes as its saved file, so both give the same report.
// docs/processes.md describes the format. Every string in a note is text from outside.
package note

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"net/netip"
	"regexp"
	"strings"
	"sync"
)

// Prefix begins the notes of every version.
const Prefix = "nfssniff/"

// current begins those of this version. A new field or kind of note does not change it, since readers pass over both.
const current = Prefix + "1 "

// MaxLength is the most that an option of pcapng holds.
const MaxLength = 1<<16 - 1

// Caller is the thread that caused a call.
type Caller struct {
	Command string `json:"command"` // the thread's name, which the kernel cuts to 15 bytes
	PID     uint32 `json:"pid"`
	TID     uint32 `json:"tid"`
	Syscall string `json:"syscall,omitempty"`
	Cgroup  string `json:"cgroup,omitempty"`

	Kernel   bool `json:"kernel,omitempty"`    // It is a kernel thread.
	ReadOnly bool `json:"read_only,omitempty"` // The system call opens a file only to read it.
	InRun    bool `json:"run,omitempty"`       // It is the command of `run`, or descends from that.

	// Inferred says that a kernel thread sent the call, for a file that this one used. The model sets it.
	Inferred bool `json:"-"`
}

// These are the system calls that the analysis knows by name. Each stands for all its forms.
const (
	Open     = "open"
	Exec     = "exec"
	Close    = "close"
	Exit     = "exit"
	Read     = "read"
	Write    = "write"
	Fsync    = "fsync"
	Stat     = "stat"
	Lock     = "lock"
	Utime    = "utime"
	Chmod    = "chmod"
	Chown    = "chown"
	Rename   = "rename"
	Truncate = "truncate"
	Fault    = "fault" // no system call, but a page fault in a mapped file
)

// syscallName matches those, the other names that a trace gives, and the number that stands for any further one.
// Only scrub needs it, so no other command waits for it to be compiled.
var syscallName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(open|exec|close|exit|read|write|fsync|stat|lock|utime|chmod|chown|rename|truncate|fault|` +
		`access|sync|readdir|chdir|mkdir|mknod|unlink|link|symlink|readlink|statfs|mount|mmap|seek|ioctl|splice|` +
		`fallocate|fadvise|io_submit|io_uring|xattr|nr\d{1,10})$`)
})

// KnownSyscall returns a name that a trace gives to a system call, and "" for any other text.
func KnownSyscall(name string) string { return syscallName().FindString(name) }

var (
	// containerID is how Docker, containerd, CRI-O and Podman name a container's cgroup, with either cgroup driver.
	containerID = regexp.MustCompile(`.*[/-]([0-9a-f]{64})(?:\.scope)?(?:/|$)`)
	// podID has underscores under systemd, where a dash would mean a further slice.
	podID = regexp.MustCompile(`.*[/-]pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})(?:\.slice)?(?:/|$)`)
)

// Container returns the IDs of the container and of the Kubernetes pod that a cgroup is in, or "" for none.
// Of several inside each other, it takes the innermost.
func Container(cgroup string) (container, pod string) {
	if found := containerID.FindStringSubmatch(cgroup); found != nil {
		container = found[1]
	}
	if found := podID.FindStringSubmatch(cgroup); found != nil {
		pod = strings.ReplaceAll(found[1], "_", "-")
	}
	return container, pod
}

// Host begins a list of a client's mounts, which replaces any earlier list with the same ID.
type Host struct {
	ID        string       `json:"id"` // It is drawn for each capture, since names and addresses can be shared, and can change.
	Addresses []netip.Addr `json:"addresses"`
	// Run says that the capture is about a command, whose callers are InRun.
	Run bool `json:"run,omitempty"`
}

// Mount is an NFS mount of the latest Host. Its paths have the escapes of /proc/mounts.
type Mount struct {
	Source      string `json:"source"`
	Dir         string `json:"dir"`
	Options     string `json:"options"`
	Device      string `json:"device"` // as major:minor
	ReadAheadKB *int   `json:"read_ahead_kb,omitempty"`
	// Fstab is its line in /etc/fstab, and FstabLine the number of that, if it has one.
	Fstab     string `json:"fstab,omitempty"`
	FstabLine int    `json:"fstab_line,omitempty"`
	// Directories are its root, and the working directory of the capture if that is inside it.
	Directories []Directory `json:"directories,omitempty"`
}

// Directory is the server's handle for a path from a mount's root.
type Directory struct {
	Path   string `json:"path"`
	Handle []byte `json:"handle"`
}

// Queue is what /proc/self/mountstats counted for a mount during the capture. Times are nanoseconds.
type Queue struct {
	Dir    string `json:"dir"`
	Calls  uint64 `json:"calls"`
	Queued int64  `json:"queued_ns"` // before the calls were sent
	OnWire int64  `json:"rtt_ns"`    // from then until their replies
}

// Trace says what the kernel's trace missed.
type Trace struct {
	Lost uint64 `json:"lost"` // events that found its buffer full, or whose task was not seen to begin
	// Uncaptured counts the NFS calls of the command of `run` that the kernel made, and that were in no packet.
	Uncaptured uint64 `json:"uncaptured,omitempty"`
}

// Command is the command of `run`, once it has ended.
type Command struct {
	Name   string `json:"name"`
	PID    int    `json:"pid"`
	Wall   int64  `json:"wall_ns"`
	Status int    `json:"status"`
	Signal string `json:"signal,omitempty"` // that ended it
	Traced bool   `json:"traced"`           // Its calls could be told from those of other processes.
}

// Body is what a note can hold, apart from a call.
type Body interface {
	Host | Mount | Queue | Trace | Command
	kind() string
}

func (Host) kind() string    { return "host" }
func (Mount) kind() string   { return "mount" }
func (Queue) kind() string   { return "queue" }
func (Trace) kind() string   { return "trace" }
func (Command) kind() string { return "command" }

// Append appends a note and its line break.
func Append[B Body](notes []byte, body B) []byte {
	text, _ := json.Marshal(body) // None of the types can fail.
	notes = append(append(append(notes, current...), body.kind()...), ' ')
	return append(append(notes, text...), '\n')
}

// Label is a Caller as its notes spell it.
type Label string

// Label spells the caller, once for all its calls.
func (c *Caller) Label() Label {
	text, _ := json.Marshal(c) // The type cannot fail.
	return Label(text)
}

// AppendCall appends the note that says who caused the call with an XID.
func AppendCall(notes []byte, xid uint32, caller Label) []byte {
	notes = hex.AppendEncode(append(notes, current+"call 0x"...), binary.BigEndian.AppendUint32(make([]byte, 0, 4), xid))
	return append(append(append(notes, ' '), caller...), '\n')
}

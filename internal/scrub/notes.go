package scrub

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
)

// notes reads notes and writes them anew. Under a key, each is built from the fields that are named here, so a new field does not pass by itself.
type notes struct {
	key     *pseudonym.Key
	reader  note.Reader
	written []byte
	leftOut uint64
}

var (
	signalName   = regexp.MustCompile(`^SIG[A-Z0-9]{2,6}$`)
	deviceNumber = regexp.MustCompile(`^\d{1,7}:\d{1,7}$`)
	fstabType    = regexp.MustCompile(`^nfs4?$`)
)

func (n *notes) ofPacket(lines []byte) []byte {
	n.written = nil
	n.reader.Read(lines, n)
	// The reader's own count lacks the kinds of note that it does not know.
	for range bytes.Lines(lines) {
		n.leftOut++
	}
	n.leftOut -= uint64(bytes.Count(n.written, []byte("\n")))
	return n.written
}

func (n *notes) Caller(xid uint32, c *note.Caller) {
	if n.key != nil {
		c = &note.Caller{
			Command: n.name(c.Command), PID: c.PID, TID: c.TID, Syscall: note.KnownSyscall(c.Syscall), Cgroup: n.cgroup(c.Cgroup),
			Kernel: c.Kernel, ReadOnly: c.ReadOnly, InRun: c.InRun,
		}
	}
	n.written = note.AppendCall(n.written, xid, c.Label())
}

func (n *notes) Host(h note.Host) {
	if n.key != nil {
		h = note.Host{ID: n.name(h.ID), Addresses: h.Addresses, Run: h.Run}
		for i, address := range h.Addresses {
			h.Addresses[i] = n.key.Address(address)
		}
	}
	n.written = note.Append(n.written, h)
}

func (n *notes) Mount(told note.Mount) bool {
	parsed, err := mount.ParseOwn(told)
	if err != nil {
		return false
	}
	if n.key != nil {
		told = n.mount(&told, &parsed)
	}
	n.written = note.Append(n.written, told)
	return true
}

func (n *notes) mount(told *note.Mount, parsed *mount.Mount) note.Mount {
	server := n.key.Address(parsed.Addr).String() // It also stands for the server's name.
	if !parsed.Addr.Is4() {
		server = "[" + server + "]"
	}
	m := note.Mount{
		Source: server + ":" + n.field(linux.Escape([]byte(parsed.Export))), Dir: n.field(told.Dir),
		Options: mount.WithoutNames(told.Options, n.key.Address), Device: deviceNumber.FindString(told.Device), ReadAheadKB: told.ReadAheadKB,
	}
	if words := strings.Fields(told.Fstab); len(words) >= 4 {
		options := cmp.Or(mount.WithoutNames(words[3], n.key.Address), "defaults")
		m.Fstab = strings.Join([]string{m.Source, m.Dir, cmp.Or(fstabType.FindString(words[2]), "nfs"), options, "0", "0"}, " ")
		m.FstabLine = told.FstabLine
	}
	for _, dir := range told.Directories {
		n.key.Handle(dir.Handle)
		m.Directories = append(m.Directories, note.Directory{Path: n.field(dir.Path), Handle: dir.Handle})
	}
	return m
}

// totals rewrites the notes of a capture's statistics.
func (n *notes) totals(lines string) string {
	t := note.ReadTotals(lines)
	n.leftOut += t.Unread
	var written []byte
	if t.Trace != (note.Trace{}) {
		written = note.Append(written, t.Trace)
	}
	for _, q := range t.Queues {
		if n.key != nil {
			q = note.Queue{Dir: n.field(q.Dir), Calls: q.Calls, Queued: q.Queued, OnWire: q.OnWire}
		}
		written = note.Append(written, q)
	}
	if c := t.Command; c != nil && n.key != nil {
		t.Command = &note.Command{Name: n.name(c.Name), PID: c.PID, Wall: c.Wall, Status: c.Status, Signal: signalName.FindString(c.Signal), Traced: c.Traced}
	}
	if t.Command != nil {
		written = note.Append(written, *t.Command)
	}
	return string(written)
}

func (n *notes) name(text string) string {
	b := []byte(text)
	n.key.Path(b)
	return safe.UTF8(string(b))
}

// field replaces a path that has the escapes of /proc/mounts.
func (n *notes) field(escaped string) string {
	b := []byte(linux.Unescape(escaped))
	n.key.Path(b)
	return linux.Escape(b)
}

// cgroup keeps the form by which a container and its pod are known.
func (n *notes) cgroup(cgroup string) string {
	container, pod := note.Container(cgroup)
	if container == "" && pod == "" {
		return n.name(cgroup)
	}
	if pod != "" {
		pod = "pod" + n.key.Container(pod)
	}
	return path.Join("/", pod, n.key.Container(container))
}

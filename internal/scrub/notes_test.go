package scrub

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// told is what the notes of some packets say.
type told struct {
	Callers []note.Caller
	Hosts   []note.Host
	Mounts  []note.Mount
}

func (t *told) Caller(_ uint32, c *note.Caller) { t.Callers = append(t.Callers, *c) }
func (t *told) Host(h note.Host)                { t.Hosts = append(t.Hosts, h) }
func (t *told) Mount(m note.Mount) bool {
	t.Mounts = append(t.Mounts, m)
	return true
}

func toldBy(packets []capture.Packet) (t told) {
	var reader note.Reader
	for _, p := range packets {
		reader.Read(p.Notes, &t)
	}
	return t
}

const podID = "0f6c5e1a-94aa-4b7d-8c11-5e5e5e5e5e5e"

var containerID = strings.Repeat("5e", 32)

func noted() ([]capture.Packet, capture.Stats) {
	c, readAhead := wiretest.New(), 128
	c.Notes = note.Append(nil, note.Host{ID: name, Addresses: []netip.Addr{netip.MustParseAddr("94.94.94.94")}, Run: true})
	c.Notes = note.Append(c.Notes, note.Mount{
		Source: "payroll:/" + name, Dir: "/pods/" + podID + `/a\040` + name, Device: "0:52", ReadAheadKB: &readAhead,
		Options: "rw,vers=3,actimeo=60,mounthost=" + name + ",x-" + name + ",addr=94.94.94.95",
		Fstab:   "payroll:/" + name + " /" + name + " " + name + " noac,context=" + name + " 0 0 # " + name, FstabLine: 7,
		Directories: []note.Directory{{Path: "/" + name, Handle: []byte(name)}},
	})
	c.Notes = note.Append(c.Notes, note.Mount{Source: "[5e5e:5e5e::1]:/", Dir: "/mnt", Options: "vers=4.2,addr=5e5e:5e5e::1", Device: name})
	conn := c.TCP(client4, server4)
	for _, caller := range []note.Caller{
		{Command: name, PID: 7, TID: 8, Syscall: note.Open, Cgroup: "/" + name + "/pod" + podID + "/" + containerID, ReadOnly: true, InRun: true},
		{Command: name, Syscall: name, Cgroup: "/user/" + name, Kernel: true},
	} {
		conn.Call(wiretest.NFS, 3, 1, xdr(name), xdr(70), wiretest.By(caller))
	}
	totals := note.Append(nil, note.Trace{Lost: 3})
	totals = note.Append(totals, note.Queue{Dir: "/" + name, Calls: 2, Queued: 5, OnWire: 6})
	totals = note.Append(totals, note.Command{Name: name, PID: 7, Wall: 9, Status: 1, Signal: name, Traced: true})
	return c.Packets(), capture.Stats{Notes: string(totals)}
}

func TestWithoutAKeyNotesStay(t *testing.T) {
	packets, stats := noted()
	r := scrubbed(packets, Options{}, stats)
	for i, p := range packets {
		if diff := cmp.Diff(string(p.Notes), string(r.packets[i].Notes)); diff != "" {
			t.Error(diff)
		}
	}
	if r.stats.Notes != stats.Notes {
		t.Errorf("got %s, want %s", r.stats.Notes, stats.Notes)
	}
}

func TestNoMarkerPassesInANote(t *testing.T) {
	packets, stats := noted()
	r := scrubbed(packets, Options{Key: fixedKey(t)}, stats)
	text := r.stats.Notes
	for _, p := range r.packets {
		text += string(p.Notes)
	}
	const handleInBase64 = "Xl5eXl5e"
	for _, piece := range []string{name[:shortestPiece], "94.94", "5e5e", "0f6c5e1a", handleInBase64, "payroll", "pods", "user", "mnt"} {
		if strings.Contains(text, piece) {
			t.Errorf("%s is in %s", piece, text)
		}
	}
}

func TestAnonymizedNotesStillFitThePackets(t *testing.T) {
	packets, stats := noted()
	key := fixedKey(t)
	r := scrubbed(packets, Options{Key: key}, stats)
	got, call := toldBy(r.packets), r.packets[0].Data
	from, _ := netip.AddrFromSlice(call[ipAt+12:][:4])
	to, _ := netip.AddrFromSlice(call[ipAt+16:][:4])
	own, err := mount.ParseOwn(got.Mounts[0])
	if err != nil || own.Addr != to || got.Hosts[0].Addresses[0] != from || !got.Hosts[0].Run || !strings.Contains(string(call), string(own.Own.Directories[0].Handle)) {
		t.Errorf("got %+v and %v for %q", got, err, call)
	}
	m := got.Mounts[0]
	if m.Options != "rw,vers=3,actimeo=60,addr="+to.String() || m.Fstab != m.Source+" "+m.Dir+" nfs noac 0 0" || m.FstabLine != 7 || m.Device != "0:52" || *m.ReadAheadKB != 128 {
		t.Errorf("got %+v", m)
	}
	if own6, err := mount.ParseOwn(got.Mounts[1]); err != nil || !own6.Addr.Is6() || own6.Export != "/" {
		t.Errorf("got %+v, %v", own6, err)
	}
	command, pod := got.Callers[0].Command, key.Container(podID)
	want := note.Caller{Command: command, PID: 7, TID: 8, Syscall: note.Open, Cgroup: got.Callers[0].Cgroup, ReadOnly: true, InRun: true}
	if container, inPod := note.Container(want.Cgroup); got.Callers[0] != want || container != key.Container(containerID) || inPod != pod || !got.Callers[1].Kernel {
		t.Errorf("got %+v", got.Callers)
	}
	totals := note.Totals{
		Trace: note.Trace{Lost: 3}, Queues: []note.Queue{{Dir: "/" + command, Calls: 2, Queued: 5, OnWire: 6}},
		Command: &note.Command{Name: command, PID: 7, Wall: 9, Status: 1, Traced: true},
	}
	if diff := cmp.Diff(totals, note.ReadTotals(r.stats.Notes)); diff != "" {
		t.Error(diff)
	}
}

func TestNotesThatAreNotUnderstoodNeverPass(t *testing.T) {
	lines := `nfssniff/2 host {"id":"` + content + `"}
nfssniff/1 host ` + content + `
nfssniff/1 mount {"source":"` + content + `"}
nfssniff/1 diary {"text":"` + content + `"}
nfssniff/1 call 0x00001001 {"command":"tar","arguments":"` + content + `"}
`
	packets := form{}.send(nfs3()[1])
	packets[3].Notes = []byte(lines)
	r := scrubbed(packets, Options{}, capture.Stats{Notes: "nfssniff/1 queue " + content + "\nnfssniff/1 diary " + content + "\n"})
	if found := r.find(contentByte, shortestPiece); found != nil || r.Notes != 5 || toldBy(r.packets).Callers[0].Command != "tar" {
		t.Errorf("got %+v, and contents in %q", r.Counts, found)
	}
}

func TestTheNotesOfAPacketThatIsLeftOutGoWithTheNext(t *testing.T) {
	packets := form{}.send(nfs3()[1])
	other := withData(packets[1], make([]byte, 12), []byte("\x08\x06"+content))
	other.Notes = note.Append(nil, note.Host{ID: "a"})
	r := plain(slices.Insert(packets, 1, other))
	if string(r.packets[1].Notes) != string(other.Notes) || len(toldBy(r.packets).Hosts) != 1 {
		t.Errorf("got %+v", toldBy(r.packets))
	}
}

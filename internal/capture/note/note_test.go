package note

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// kept is a sink that keeps everything.
type kept struct {
	Callers map[uint32]*Caller
	Hosts   []Host
	Mounts  []Mount
}

func (k *kept) Caller(xid uint32, c *Caller) { k.Callers[xid] = c }
func (k *kept) Host(h Host)                  { k.Hosts = append(k.Hosts, h) }
func (k *kept) Mount(m Mount) bool {
	k.Mounts = append(k.Mounts, m)
	return m.Dir != ""
}

func read(notes string) (*kept, uint64) {
	k, r := &kept{Callers: map[uint32]*Caller{}}, new(Reader)
	r.Read([]byte(notes), k)
	return k, r.Unread
}

// version1 is in users' files, so it must be read for ever.
const version1 = `nfssniff/1 host {"id":"A","addresses":["192.0.2.11"],"run":true}
nfssniff/1 mount {"source":"nas:/e","dir":"/mnt/a\\040b","options":"vers=3","device":"0:45","read_ahead_kb":0,"fstab":"x","fstab_line":2,"directories":[{"path":"/","handle":"AQI="}]}
nfssniff/1 call 0x0000ab01 {"command":"a\nb","pid":1,"tid":2,"syscall":"open","cgroup":"/","kernel":true,"read_only":true,"run":true}
nfssniff/1 queue {"dir":"/mnt/a","calls":3,"queued_ns":4,"rtt_ns":5}
nfssniff/1 trace {"lost":6,"uncaptured":7}
nfssniff/1 command {"name":"tar","pid":8,"wall_ns":9,"status":10,"traced":true}
`

func TestVersion1IsWrittenAndRead(t *testing.T) {
	host := Host{"A", []netip.Addr{netip.MustParseAddr("192.0.2.11")}, true}
	mount := Mount{"nas:/e", `/mnt/a\040b`, "vers=3", "0:45", new(0), "x", 2, []Directory{{"/", []byte{1, 2}}}}
	caller := &Caller{"a\nb", 1, 2, Open, "/", true, true, true, false}
	totals := Totals{Trace: Trace{6, 7}, Queues: []Queue{{"/mnt/a", 3, 4, 5}}, Command: &Command{"tar", 8, 9, 10, "", true}}
	notes := AppendCall(Append(Append(nil, host), mount), 0xab01, caller.Label())
	notes = Append(Append(Append(notes, totals.Queues[0]), totals.Trace), *totals.Command)
	got, unread := read(version1)
	diff := cmp.Diff(version1, string(notes)) + cmp.Diff(totals, ReadTotals(version1)) +
		cmp.Diff(&kept{map[uint32]*Caller{0xab01: caller}, []Host{host}, []Mount{mount}}, got, cmpopts.EquateComparable(netip.Addr{}))
	if diff != "" || unread != 0 {
		t.Errorf("%d are unread (-want +got):\n%s", unread, diff)
	}
}

func TestWhatCannotBeReadIsCounted(t *testing.T) {
	for line, want := range map[string]uint64{
		`nfssniff/2 call 0x00000001 {}`: 1, `nfssniff/1 call 0x01 {}`: 1, `nfssniff/1 call 0xzzzzzzzz {}`: 1, `nfssniff/1 call 0x00000001 {"pid":-1}`: 1,
		`nfssniff/1 host {"addresses":["nas"]}`: 1, `nfssniff/1 mount {`: 1, `nfssniff/1 mount {}`: 1,
		`nfssniff/1 later-kind {}`: 0, `nfssniff/1 call 0x00000001 {"later_field":1}` + "\r": 0,
	} {
		if _, unread := read(line); unread != want {
			t.Errorf("%s: %d are unread", line, unread)
		}
	}
}

func TestTotalsOfMergedCapturesAddUp(t *testing.T) {
	got := ReadTotals(version1 + version1 + `nfssniff/1 queue {"dir":"/worst","queued_ns":99}` + "\nnfssniff/1 trace [\n")
	if got.Trace != (Trace{12, 14}) || got.Queues[0].Dir != "/worst" || got.Unread != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestContainer(t *testing.T) {
	const pod = "1b0c6f3e-8a2d-4c55-9e71-0d3f5a6b7c88"
	id, outer := strings.Repeat("3f2a", 16), strings.Repeat("0e", 32)
	for cgroup, want := range map[string][2]string{
		"/system.slice/docker-" + id + ".scope":             {id},
		"/docker/" + outer + "/docker/" + id:                {id},
		"/docker/" + outer + "/" + id:                       {id},
		"/machine.slice/libpod-" + id + ".scope/container":  {id},
		"/kubepods/burstable/pod" + pod + "/" + id:          {id, pod},
		"/kubepods/pod" + pod:                               {"", pod},
		"/kubepods.slice/kubepods-pod" + id[:32] + ".slice": {"", id[:32]},
		"/user.slice/user-1000.slice/session-3.scope":       {},
		"/" + id + "0": {},
		"/kubepods.slice/kubepods-pod" + strings.ReplaceAll(pod, "-", "_") + ".slice/cri-containerd-" + id + ".scope": {id, pod},
	} {
		if container, pod := Container(cgroup); [2]string{container, pod} != want {
			t.Errorf("%s is in %q and %q", cgroup, container, pod)
		}
	}
}

func FuzzRead(f *testing.F) {
	for line := range strings.Lines(version1) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, notes string) {
		ReadTotals(notes)
		got, _ := read(notes)
		for xid, caller := range got.Callers {
			if again, _ := read(string(AppendCall(nil, xid, caller.Label()))); *again.Callers[xid] != *caller {
				t.Errorf("%+v came back as %+v", caller, again.Callers[xid])
			}
		}
	})
}

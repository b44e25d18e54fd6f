package livetest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/amplify"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// replay sends both directions of recorded traffic from one host to another.
type replay struct {
	sender, receiver *host
	file             string
	calls            int
}

// newReplay gives the hosts the sample's IP addresses but not its Ethernet
// addresses, so the receiver's TCP stays silent and only the replay is on the wire.
func newReplay(tb testing.TB, name string, clients int) replay {
	tb.Helper()
	sample.Need(tb, "tcpreplay")
	var r replay
	r.sender, r.receiver = newPair(tb)
	r.sender.ip("link set eth0 mtu 65535")
	r.receiver.ip("link set eth0 mtu 65535")
	r.file = filepath.Join(tb.TempDir(), "replay.pcap")
	_, err := amplify.File(r.file, sample.Path(tb, name), clients)
	must(tb, err)
	r.calls = clients * r.receiver.analyse(sample.Path(tb, name)).Capture.NFSCalls
	return r
}

func (r replay) send() {
	r.sender.tb.Helper()
	r.sender.run("tcpreplay", "--topspeed", "-i", "eth0", r.file)
}

func TestReplayAtTopSpeedLosesNothing(t *testing.T) {
	for name, clients := range map[string]int{"du-all": 50, "untar-async": 10} {
		t.Run(name, func(t *testing.T) {
			r := newReplay(t, name, clients)
			capture := r.receiver.live("-i", "eth0")
			r.send()
			got := capture.interrupt()
			got.expectTotal(t, r.calls)
			got.expectNoDrops(t)
		})
	}
}

// With the recorded server's Ethernet address, and the checksums that offloading
// left out of the captures, the receiver answers every segment with a reset.
func TestReplayOutlastsTheReceiversResets(t *testing.T) {
	r := newReplay(t, "du-all", 1)
	r.receiver.ip("link set eth0 address ba:6f:2b:77:65:28")
	capture := r.receiver.live("-i", "eth0")
	r.sender.run("tcpreplay-edit", "--fixcsum", "--topspeed", "-i", "eth0", r.file)
	got := capture.interrupt()
	got.expectTotal(t, r.calls)
	got.expectNoDrops(t)
	if got.Health.Packets < 3*r.calls { // a call, a reset and a reply
		t.Errorf("%d packets are too few to include the resets", got.Health.Packets)
	}
}

func TestDropsAreCounted(t *testing.T) {
	r := newReplay(t, "du-all", 40)
	roomy, cramped := r.receiver.live("-i", "eth0"), r.receiver.live("-i", "eth0", "--buffer", "4M")
	cramped.signal(syscall.SIGSTOP)
	r.send()
	cramped.signal(syscall.SIGCONT)
	sent, got := roomy.interrupt().Health.Packets, cramped.interrupt()
	if dropped := got.dropped(t); dropped == 0 || got.Health.Packets+dropped != sent {
		t.Errorf("%d packets read and %d dropped, of %d", got.Health.Packets, dropped, sent)
	}
}

// BenchmarkReplay reports the CPU time, user and system, that each program takes
// from start to exit. The kernel's copy into the ring is charged to the sender.
func BenchmarkReplay(b *testing.B) {
	r := newReplay(b, "du-all", 100)
	var ours, theirs time.Duration
	dropped := 0
	for b.Loop() {
		capture := r.receiver.live("-i", "eth0")
		r.send()
		dropped += capture.interrupt().dropped(b)
		ours += capture.cpuTime()

		// With its default buffer tcpdump saves time by dropping packets.
		tcpdump := r.receiver.start("tcpdump", "-i", "eth0", "-B", "65536", "-w", "/dev/null", "port 2049")
		tcpdump.untilItSays("listening on")
		r.send()
		tcpdump.signal(os.Interrupt)
		tcpdump.output()
		theirs += tcpdump.cpuTime()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "nfssniff-cpu-ms")
	b.ReportMetric(theirs.Seconds()*1000/float64(b.N), "tcpdump-cpu-ms")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
	b.ReportMetric(float64(dropped)/float64(b.N), "nfssniff-drops")
}

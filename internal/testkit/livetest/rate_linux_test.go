package livetest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// A buffer that held much of the replay would hide a program that cannot keep up.
var bufferMiB = flag.Int("buffer", 16, "the kernel's buffer for each program in BenchmarkDropRate, in MiB")

const (
	rateClients = 400 // 1.2 million packets, 270 MB
	rateTrials  = 4   // after the one at top speed
)

var (
	sentRate      = regexp.MustCompile(`([\d.]+) pps`)
	tcpdumpDrops  = regexp.MustCompile(`(\d+) packets? dropped by kernel`)
	nfstraceDrops = regexp.MustCompile(`dropped by kernel\s*: (\d+)`)
)

// sniffer starts a capture. Its stop function returns the packets that the kernel dropped.
type sniffer func(h *host) (p *process, stop func() int)

func sniffWithNfssniff(h *host) (*process, func() int) {
	p := h.live("-i", "eth0", "--buffer", fmt.Sprint(*bufferMiB, "M"))
	return p, func() int { return p.interrupt().dropped(h.tb) }
}

func sniffWithTcpdump(h *host) (*process, func() int) {
	p := h.start("tcpdump", "-i", "eth0", "-B", fmt.Sprint(*bufferMiB<<10), "-w", "/dev/null", "port 2049")
	p.untilItSays("listening on")
	return p, func() int { return p.interruptFor(tcpdumpDrops) }
}

func sniffWithNfstrace(h *host) (*process, func() int) {
	p := h.start("nfstrace", "-i", "eth0", "-b", fmt.Sprint(*bufferMiB), "-f", "port 2049",
		"-a", "libbreakdown.so", "--log", "/run/nfstrace.log")
	// It prints nothing to a pipe until it ends, but starts its threads once it captures.
	p.until("starting", func() bool {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p.cmd.Process.Pid)) // until notices an exit
		return len(threads) > 1
	})
	return p, func() int { return p.interruptFor(nfstraceDrops) }
}

func (p *process) interruptFor(count *regexp.Regexp) int {
	p.signal(os.Interrupt)
	return p.figure(count)
}

// figure waits for the process to end, and finds a number in what it printed.
func (p *process) figure(pattern *regexp.Regexp) int {
	p.tb.Helper()
	match := pattern.FindStringSubmatch(p.output() + p.stderr.String())
	if match == nil {
		p.fail("did not print " + pattern.String())
	}
	number, err := strconv.ParseFloat(match[1], 64)
	must(p.tb, err)
	return int(number)
}

// trial is one replay to one program.
type trial struct {
	rate, dropped int // the rate that the sender reached, in packets a second
	cpu           time.Duration
	peakMiB       float64
}

func (r replay) try(sniff sniffer, speed string) (t trial) {
	p, stop := sniff(r.receiver)
	t.rate = r.sender.start("tcpreplay", speed, "--duration=6", "--preload-pcap", "-i", "eth0", r.file).figure(sentRate)
	t.dropped = stop()
	t.cpu = p.cpuTime()
	t.peakMiB = float64(p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	r.sender.tb.Logf("%d packets a second: %d dropped, %v of CPU time", t.rate, t.dropped, t.cpu)
	return t
}

// BenchmarkDropRate bisects for the packet rate at which drops begin. If there
// are none at the sender's top speed, "dropping-pps" is absent and the program's
// own limit is higher than "clean-pps".
func BenchmarkDropRate(b *testing.B) {
	for _, program := range []struct {
		name  string
		sniff sniffer
	}{{"nfssniff", sniffWithNfssniff}, {"tcpdump", sniffWithTcpdump}, {"nfstrace", sniffWithNfstrace}} {
		b.Run(program.name, func(b *testing.B) {
			r := newReplay(b, "du-all", rateClients)
			for b.Loop() {
				top := r.try(program.sniff, "--topspeed")
				clean := top.rate
				if top.dropped > 0 {
					var dropping int
					clean, dropping = r.bisect(program.sniff, top.rate)
					b.ReportMetric(float64(dropping), "dropping-pps")
				}
				b.ReportMetric(float64(clean), "clean-pps")
				b.ReportMetric(float64(top.dropped), "top-speed-drops")
				b.ReportMetric(float64(top.cpu.Milliseconds()), "top-speed-cpu-ms")
				b.ReportMetric(top.peakMiB, "top-speed-MiB")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// bisect returns the highest rate seen without drops, or 0, and the lowest with them.
func (r replay) bisect(sniff sniffer, top int) (clean, dropping int) {
	dropping = top
	for range rateTrials {
		if t := r.try(sniff, fmt.Sprint("--pps=", (clean+dropping)/2)); t.dropped == 0 {
			clean = max(clean, t.rate)
		} else {
			dropping = min(dropping, t.rate)
		}
	}
	return clean, dropping
}

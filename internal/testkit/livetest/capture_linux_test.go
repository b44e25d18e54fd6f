package livetest

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestGoNFSIsSeenFromBothEnds(t *testing.T) {
	const files = 20
	client, server := newPair(t)
	server.serveGoNFS(nfsPort)
	captures := []*process{client.live(), server.live("-i", "eth0"), server.live("-i", "eth0", "--all-ports", "--promiscuous")}
	want := client.mount(serverAddress).work(files)
	want["FSINFO"] = 1
	for _, capture := range captures {
		got := capture.interrupt()
		got.expectCalls(t, want)
		got.expectNoDrops(t)
		if written, read := got.dataBytes("WRITE"), got.dataBytes("READ"); written != files*fileSize || read != written {
			t.Errorf("%d bytes written and %d read, want %d", written, read, files*fileSize)
		}
	}
}

func TestLoopbackCountsOnce(t *testing.T) {
	h := newHost(t)
	h.serveGoNFS(nfsPort)
	m := h.mount("127.0.0.1")
	everywhere, loopback := h.live(), h.live("-i", "lo")
	want := m.work(5)
	everywhere.interrupt().expectCalls(t, want)
	loopback.interrupt().expectCalls(t, want)
}

func TestBridgeCountsOnce(t *testing.T) {
	client, server := newPair(t)
	server.ip("address flush dev eth0", "link add br0 type bridge", "link set eth0 master br0",
		"address add "+serverAddress+"/24 dev br0", "link set br0 up")
	server.untilUp("br0")
	server.serveGoNFS(nfsPort)
	m := client.mount(serverAddress)
	capture := server.live("-i", "any")
	want := m.work(5)
	capture.interrupt().expectCalls(t, want)
}

func TestConnectionOlderThanTheCapture(t *testing.T) {
	client, _, m := mountedPair(t)
	m.work(2)
	capture := client.live()
	want := m.work(3)
	capture.interrupt().expectCalls(t, want)
}

func TestAnotherPort(t *testing.T) {
	const port = 20490
	client, server := newPair(t)
	server.serveGoNFS(port)
	m := client.mount(serverAddress)
	wrong, chosen, all := client.live("--port", fmt.Sprint(nfsPort)), client.live("--port", fmt.Sprint(port)), client.live("--all-ports")
	want := m.work(2)
	chosen.interrupt().expectCalls(t, want)
	all.interrupt().expectCalls(t, want)
	wrong.signal(syscall.SIGINT)
	wrong.expectRefusal("no NFS", "leave out --port")
}

func TestSignalEndsWithTheReportAndAWholeFile(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			client, _, m := mountedPair(t)
			capture := client.live("-w", "/run/saved.pcapng")
			want := m.work(3)
			capture.signal(signal)
			parseReport(t, capture.output()).expectCalls(t, want)
			client.analyse("/run/saved.pcapng").expectCalls(t, want)
		})
	}
}

func TestDurationEndsWithTheReport(t *testing.T) {
	client, _, m := mountedPair(t)
	capture := client.live("--duration", "2s")
	want := m.work(1)
	parseReport(t, capture.output()).expectCalls(t, want)
}

func TestInterfaceThatGoesAwayEndsWithTheReport(t *testing.T) {
	client, _, m := mountedPair(t)
	capture := client.live("-i", "eth0")
	want := m.work(3)
	client.ip("link delete eth0")
	capture.wait()
	parseReport(t, capture.stdout.String()).expectCalls(t, want)
	if _, after, _ := strings.Cut(capture.stderr.String(), "\n"); !strings.Contains(after, "eth0") {
		capture.fail("does not say which interface went away")
	}
}

func TestUnknownInterfaceGetsTheRealOnes(t *testing.T) {
	client, _ := newPair(t)
	client.start(liveCommand(t, "-i", "eht0")...).expectRefusal("eht0", "eth0", "lo")
}

func (p *process) expectRefusal(mentions ...string) {
	p.tb.Helper()
	if p.wait() == 0 || p.stdout.String() != "" {
		p.fail("did not refuse")
	}
	for _, text := range mentions {
		if !strings.Contains(p.stderr.String(), text) {
			p.fail("does not mention " + text)
		}
	}
}

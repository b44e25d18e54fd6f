package livetest

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	mountProgram, callbackProgram = 100005, 0x40000000
	sidePort                      = 34567
	exportURL                     = "nfs://" + serverAddress + exportPath
)

// programs counts the calls to each program.
func (r report) programs() calls {
	counts := calls{}
	for _, row := range r.Procedures {
		counts[row.Program] += row.Calls
	}
	return counts
}

// nullCall is a call that any program answers, without a record mark.
func nullCall(program, version uint32) []byte {
	call, _ := binary.Append(nil, binary.BigEndian, []uint32{7, 0, 2, program, version, 0, 0, 0, 0, 0})
	return call
}

func marked(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, 1<<31|uint32(len(message))), message...)
}

func (h *host) dial(network, address string, port int) (conn net.Conn) {
	h.tb.Helper()
	h.within(func() (err error) {
		conn, err = net.Dial(network, fmt.Sprint(address, ":", port))
		return err
	})
	h.tb.Cleanup(func() { conn.Close() })
	return conn
}

// converse sends bytes from one host to a port of another, and has others sent back. The connection stays open.
func converse(from, to *host, address string, port int, question, answer []byte) {
	tb := from.tb
	tb.Helper()
	listener := to.listen(uint32(port))
	caller := from.dial("tcp4", address, port)
	callee, err := listener.Accept()
	must(tb, err)
	tb.Cleanup(func() { callee.Close() })
	send := func(from, to net.Conn, data []byte) {
		go func() { _, _ = from.Write(data) }() // If it fails, so does the read.
		_, err := io.ReadFull(to, make([]byte, len(data)))
		must(tb, err)
	}
	send(caller, callee, question)
	send(callee, caller, answer)
}

func replyOfSize(size int) []byte {
	return marked(append([]byte{0, 0, 0, 7, 0, 0, 0, 1}, make([]byte, size-8)...))
}

func TestTheSideProgramsAreSeenFromTheirFirstCall(t *testing.T) {
	client, server := newPair(t)
	server.serveGanesha()
	all, given := client.live("--all-ports"), client.live("--port", fmt.Sprint(nfsPort))
	captures := []*process{client.live("-w", "/run/saved.pcapng"), server.live("-i", "eth0")}
	client.run("nfs-ls", exportURL)
	client.run("rpcinfo", "-T", "tcp", serverAddress, "nlockmgr", "4")
	client.run("rpcinfo", "-T", "udp", serverAddress, "nlockmgr", "4")
	converse(server, client, clientAddress, sidePort, marked(nullCall(callbackProgram, 1)), replyOfSize(24))
	const secret = "This is not NFS, and must not be saved."
	converse(client, server, serverAddress, sidePort, []byte(secret), []byte(secret))
	client.run("nfs-ls", exportURL)

	want := all.interrupt().programs()
	if want["mount"] == 0 || want["nlm"] != 2 || want["nfs_cb"] != 1 || want["portmap"] == 0 {
		t.Fatalf("the calls are %v, so the test proves nothing", want)
	}
	for i, got := range []report{captures[0].interrupt(), captures[1].interrupt(), client.analyse("/run/saved.pcapng")} {
		if diff := cmp.Diff(want, got.programs()); diff != "" || !got.Health.Complete {
			t.Errorf("report %d warns of %s; calls (-all ports +followed):\n%s", i, got.Health.Warnings, diff)
		}
	}
	if got := given.interrupt().programs(); len(got) != 1 {
		t.Errorf("with --port, the calls are %v", got)
	}
	saved, err := os.ReadFile(client.file("/run/saved.pcapng"))
	if err != nil || strings.Contains(string(saved), secret) {
		t.Errorf("the file has other traffic, or %v", err)
	}
}

func TestRunFollowsMount(t *testing.T) {
	client, server := newPair(t)
	server.serveGanesha()
	client.run(runCommand(t, "-o "+reportFile, "nfs-ls", exportURL)...)
	if got := parseReport(t, client.run("cat", reportFile)); got.programs()["mount"] == 0 || !got.Health.Complete {
		t.Errorf("the calls are %v, and the warnings %s", got.programs(), got.Health.Warnings)
	}
}

func TestNFSIsFoundOnAnotherPort(t *testing.T) {
	client, server := newPair(t)
	server.serveGoNFS(sidePort)
	capture := client.live()
	client.mount(serverAddress)
	capture.interrupt().expectCalls(t, calls{"FSINFO": 1})
}

func TestFirstCallsThatWereSeenInPartAreNoLoss(t *testing.T) {
	client, server, m := mountedPair(t)
	capture := client.live()
	capture.signal(syscall.SIGSTOP) // So the filter cannot change before the reply is over.
	converse(client, server, serverAddress, sidePort, marked(nullCall(mountProgram, 3)), replyOfSize(200_000))
	want := m.work(2)
	capture.signal(syscall.SIGCONT)
	got := capture.interrupt()
	got.expectCalls(t, want)
	if h := got.Health; h.Holes+h.CutPackets != 0 || len(got.programs()) != 1 || !strings.Contains(string(h.Warnings), fmt.Sprint("first calls on port ", sidePort)) {
		t.Errorf("the calls are %v, and the health is %+v", got.programs(), h)
	}
}

func TestAMountThatHangsOnItsFirstCallIsAStall(t *testing.T) {
	client, server := newPair(t)
	capture := client.live()
	converse(client, server, serverAddress, sidePort, marked(nullCall(mountProgram, 3)), nil)
	capture.untilItSays("server-stall")
}

func TestItSaysWhenTheFilterIsFull(t *testing.T) {
	client, _, m := mountedPair(t)
	// Older kernels give a socket's old and new filters only this much together, and have no such file in a namespace.
	client.run("sh", "-c", "echo 20480 >/proc/sys/net/core/optmem_max || true")
	capture := client.live()
	for port := range 201 {
		_, err := client.dial("udp4", serverAddress, 20000+port).Write(nullCall(callbackProgram, 1))
		must(t, err)
	}
	m.work(1)
	if got := capture.interrupt(); got.programs()["nfs_cb"] != 200 || !strings.Contains(capture.stderr.String(), "cannot see the calls on port 20200") {
		capture.fail(fmt.Sprint("has the calls ", got.programs()))
	}
}

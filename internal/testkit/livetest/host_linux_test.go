package livetest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// The addresses in the sample captures, which are reserved for documentation.
const (
	clientAddress = "192.0.2.11"
	serverAddress = "192.0.2.1"
)

// host is a network namespace with an empty /run of its own. Neither has a name,
// so nothing is left behind once its processes are gone.
type host struct {
	tb  testing.TB
	pid string // of the process that holds the namespaces
}

func newHost(tb testing.TB) *host {
	tb.Helper()
	for _, program := range []string{"unshare", "nsenter", "ip", "mount"} {
		sample.Need(tb, program)
	}
	if exec.Command("unshare", "--net", "--mount", "true").Run() != nil {
		sample.Lack(tb, "root, with the right to make namespaces")
	}
	cmd := exec.Command("unshare", "--net", "--mount", "sh", "-ec", `
		mount -t tmpfs tmpfs /run
		ip link set lo up
		# A new link's IPv6 announcements would upset counts of packets.
		[ ! -d /proc/sys/net/ipv6 ] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
		echo ready >&2
		exec sleep infinity`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	start(tb, cmd).untilItSays("ready")
	return &host{tb, strconv.Itoa(cmd.Process.Pid)}
}

// newPair returns two hosts, joined by a veth pair that each calls eth0.
func newPair(tb testing.TB) (client, server *host) {
	tb.Helper()
	client, server = newHost(tb), newHost(tb)
	client.ip("link add eth0 type veth peer name eth0 netns " + server.pid)
	client.ip("address add "+clientAddress+"/24 dev eth0", "link set eth0 up")
	server.ip("address add "+serverAddress+"/24 dev eth0", "link set eth0 up")
	client.untilUp("eth0")
	server.untilUp("eth0")
	return client, server
}

// untilUp waits for the kernel to notice a carrier; until then it discards what is sent.
func (h *host) untilUp(device string) {
	h.tb.Helper()
	h.run("sh", "-c", `until ip link show "$0" | grep -q "state UP"; do sleep 0.01; done`, device)
}

// start runs a program on the host. Signals reach it, as nsenter does not fork.
func (h *host) start(command ...string) *process {
	h.tb.Helper()
	sample.Need(h.tb, command[0])
	cmd := exec.Command("nsenter", append([]string{"--target", h.pid, "--net", "--mount"}, command...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return start(h.tb, cmd)
}

func (h *host) run(command ...string) string {
	h.tb.Helper()
	return h.start(command...).output()
}

func (h *host) ip(commands ...string) {
	h.tb.Helper()
	for _, command := range commands {
		h.run(strings.Fields("ip " + command)...)
	}
}

// file returns the path by which the test reaches one of the host's files.
func (h *host) file(path string) string {
	return "/proc/" + h.pid + "/root" + path
}

// within calls open on the host's network. Sockets that it opens stay there.
func (h *host) within(open func() error) {
	h.tb.Helper()
	runtime.LockOSThread() // not undone on failure, so a stranded thread ends with its test
	home, err := os.Open("/proc/thread-self/ns/net")
	must(h.tb, err)
	defer home.Close()
	away, err := os.Open(fmt.Sprintf("/proc/%s/ns/net", h.pid))
	must(h.tb, err)
	defer away.Close()

	must(h.tb, unix.Setns(int(away.Fd()), unix.CLONE_NEWNET))
	err = open()
	must(h.tb, unix.Setns(int(home.Fd()), unix.CLONE_NEWNET))
	runtime.UnlockOSThread()
	must(h.tb, err)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

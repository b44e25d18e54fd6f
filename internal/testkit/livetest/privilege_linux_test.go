package livetest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

var (
	asNobody   = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	withNetRaw = []string{"--inh-caps=+net_raw", "--ambient-caps=+net_raw"}

	// privilege matches the lines of /proc/PID/status that show root or a capability.
	privilege = regexp.MustCompile(`(?m)^(Uid|Gid|Groups):.*\b0\b.*|^Cap(Prm|Eff|Amb):.*[1-9a-f].*`)
)

// expectNoPrivilege looks at every thread, as Linux keeps credentials for each.
func (p *process) expectNoPrivilege() {
	p.tb.Helper()
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.cmd.Process.Pid))
	if err != nil || len(threads) == 0 {
		p.fail("has no threads")
	}
	for _, thread := range threads {
		status, err := os.ReadFile(thread)
		must(p.tb, err)
		if kept := privilege.FindAll(status, -1); kept != nil {
			p.tb.Errorf("%s has %q", thread, kept)
		}
	}
}

func TestRootIsDropped(t *testing.T) {
	client, _, m := mountedPair(t)
	capture := client.live("-w", "/run/saved.pcapng")
	capture.expectNoPrivilege()
	want := m.work(1)
	capture.interrupt().expectCalls(t, want)
}

func TestNetRawIsEnough(t *testing.T) {
	client, _, m := mountedPair(t)
	capture := client.start(slices.Concat(asNobody, withNetRaw, liveCommand(t, "-i", "eth0", "--promiscuous"))...)
	capture.untilItSays("listening on")
	capture.expectNoPrivilege()
	want := m.work(1)
	capture.interrupt().expectCalls(t, want)
}

func TestNoPermissionGetsTheCommandsThatGiveIt(t *testing.T) {
	h := newHost(t)
	h.start(slices.Concat(asNobody, liveCommand(t))...).expectRefusal("sudo ", "setcap cap_net_raw", nfssniff(t)[0])
}

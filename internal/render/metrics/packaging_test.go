package metrics

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

const packaging = "../../../packaging/"

func run(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), sample.Need(t, program), args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func TestPromtoolAcceptsMetrics(t *testing.T) {
	s, _ := serve(t, "disk-full")
	run(t, string(fetch(t, s)), "promtool", "check", "metrics")
}

func TestAlertRules(t *testing.T) {
	run(t, "", "promtool", "check", "rules", packaging+"prometheus/alerts.yml")
	run(t, "", "promtool", "test", "rules", packaging+"prometheus/alerts_test.yml")
}

func TestAlertsUseRealMetrics(t *testing.T) {
	rules, err := os.ReadFile(packaging + "prometheus/alerts.yml")
	must(t, err)
	golden, err := os.ReadFile(goldenList)
	must(t, err)
	for _, name := range regexp.MustCompile(`nfssniff_\w+`).FindAllString(string(rules), -1) {
		if !regexp.MustCompile(`(?m)^` + name + `\b`).Match(golden) {
			t.Errorf("there is no metric %s", name)
		}
	}
}

// The rule lists the statuses after which the client keeps its data, so that a new or unknown one alerts.
func TestStorageAlertCoversEveryStatusThatDropsData(t *testing.T) {
	rules, err := os.ReadFile(packaging + "prometheus/alerts.yml")
	must(t, err)
	var spared []string
	for _, match := range regexp.MustCompile(`status!~"(.*)"`).FindAllStringSubmatch(string(rules), -1) {
		spared = append(spared, strings.Split(match[1], "|")...)
	}
	keeping := []event.Severity{event.TryLater, event.LostSession, event.BadState}
	for status := decode.Status(1); status < 11_000; status++ {
		for _, version := range []event.Version{{Major: 3}, {Major: 4}} {
			name, severity := event.StatusName(decode.NFS, version, status), event.SeverityOf(status)
			// No WRITE or COMMIT gets a routine status, so the rule need not list those.
			if is := slices.Contains(spared, name); is != slices.Contains(keeping, severity) && severity != event.Routine {
				t.Errorf("the rule spares %s: %v", name, is)
			}
		}
	}
}

func TestSystemdAcceptsUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("this system has no systemd")
	}
	unit, err := os.ReadFile(packaging + "systemd/nfssniff.service")
	must(t, err)
	// The check wants a program that exists.
	program, err := os.Executable()
	must(t, err)
	path := filepath.Join(t.TempDir(), "nfssniff.service")
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(unit), "ExecStart=nfssniff", "ExecStart="+program)), 0o644))
	if output := run(t, "", "systemd-analyze", "verify", "--man=no", path); strings.Contains(output, "nfssniff.service") {
		t.Error(output)
	}
}

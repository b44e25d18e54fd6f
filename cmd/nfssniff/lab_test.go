package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var lab = flag.Bool("lab", false, "boot the lab of pcaps/lab, and run nfssniff on its client")

// recordInLab runs some scenarios of pcaps/lab/client, and returns the directory of what they left.
func recordInLab(tb testing.TB, kernel string, scenarios ...string) string {
	tb.Helper()
	if !*lab {
		tb.Skip("it boots the lab, so it runs only with -lab")
	}
	out := tb.TempDir()
	program, args := filepath.Join(out, "nfssniff"), []string{out}
	for _, name := range scenarios {
		args = append(args, "../../pcaps/lab/client/"+name+".sh")
	}
	for _, cmd := range []*exec.Cmd{exec.Command("go", "build", "-o", program, "."), exec.Command("../../pcaps/lab/record", args...)} {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "NFSLAB_KERNEL="+kernel, "NFSLAB_PROGRAM="+program)
		if output, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	}
	return out
}

func TestInTheLab(t *testing.T) {
	for _, kernel := range []string{"6.1", "6.12"} {
		t.Run(kernel, func(t *testing.T) {
			out := recordInLab(t, kernel, "processes-v3", "processes-v42", "run-untar", "run-du", "without")
			left := func(name string) string { return string(readFile(t, filepath.Join(out, name))) }
			saved := func(name string) string { return filepath.Join(out, name+".pcapng.zst") }
			for _, name := range []string{"processes-v3", "processes-v42"} {
				checkCallers(t, saved(name))
				checkSharedMount(t, saved(name))
				sameButForInputs(t, left(name+".json"), succeed(t, "--format json "+saved(name)))
			}
			for name, check := range map[string]func(*testing.T, string){"run-untar": checkUntar, "run-du": checkDu} {
				checkCallers(t, saved(name))
				check(t, saved(name))
				if diff := cmp.Diff(left(name+".txt"), succeed(t, saved(name))); diff != "" {
					t.Errorf("%s (-live +saved):\n%s", name, diff)
				}
			}
			for name, want := range map[string]string{
				"run-untar.owner": "alice", "run-du.status": "3", "other-namespace.txt": "another network namespace",
				"container.txt": "--pid=host", "only-net-raw.txt": "CAP_BPF", "server.txt": "capture on their client",
			} {
				if got := left(name); !strings.Contains(got, want) || strings.Count(got, "nfssniff: ") > 1 {
					t.Errorf("%s lacks %q, or says more:\n%s", name, want, got)
				}
			}
			if holders := numbersIn(t, left("killed.holders")); holders[0]-holders[1] != 2 {
				t.Errorf("sunrpc had %v holders before and after a kill; want two fewer", holders)
			}
		})
	}
}

func TestPortsAreFollowedInTheLab(t *testing.T) {
	out := recordInLab(t, "6.12", "ports")
	counts := func(name string) map[string]int {
		calls := map[string]int{}
		for _, p := range decoded[struct {
			Procedures []struct {
				Program, Proc string
				Calls         int
			}
		}](t, string(readFile(t, filepath.Join(out, name+".json")))).Procedures {
			calls[p.Program+" "+p.Proc] += p.Calls
		}
		return calls
	}
	followed := counts("followed")
	t.Log(followed)
	if diff := cmp.Diff(counts("all-ports"), followed); diff != "" {
		t.Errorf("calls (-with --all-ports +with no flags):\n%s%s", diff, readFile(t, filepath.Join(out, "followed.log")))
	}
	for _, want := range []string{"mount MNT", "nlm LOCK", "nfs_cb CB_RECALL"} {
		if followed[want] == 0 {
			t.Errorf("no %s was seen", want)
		}
	}
}

func sameButForInputs(t *testing.T, live, saved string) {
	t.Helper()
	a, b := decoded[map[string]any](t, live), decoded[map[string]any](t, saved)
	for _, report := range []map[string]any{a, b} {
		// A live capture counts from its start, and a file from its first packet.
		delete(report["capture"].(map[string]any), "inputs")
		delete(report["capture"].(map[string]any), "time")
	}
	if diff := cmp.Diff(a, b); diff != "" {
		t.Errorf("-live +saved:\n%s", diff)
	}
}

func numbersIn(tb testing.TB, text string) (numbers []float64) {
	tb.Helper()
	for word := range strings.FieldsSeq(text) {
		n, err := strconv.ParseFloat(word, 64)
		if err != nil {
			tb.Fatal(err)
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// BenchmarkOtherWork gives the time of a job that only makes system calls while live runs, as a ratio to its time alone.
func BenchmarkOtherWork(b *testing.B) {
	var ratios []float64
	for pair := range slices.Chunk(numbersIn(b, string(readFile(b, filepath.Join(recordInLab(b, "6.12", "overhead"), "overhead.microseconds")))), 2) {
		ratios = append(ratios, pair[1]/pair[0])
	}
	slices.Sort(ratios)
	for unit, quarters := range map[string]int{"lower-quartile": 1, "median": 2, "upper-quartile": 3} {
		b.ReportMetric(ratios[len(ratios)*quarters/4], unit)
	}
}

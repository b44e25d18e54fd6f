package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func everySample(t *testing.T) (paths []string) {
	for _, pattern := range []string{"*.zst", "*/*.zst"} {
		found, _ := filepath.Glob(filepath.Join(filepath.Dir(sample.Path(t, "healthy")), pattern)) // The patterns are valid.
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return !strings.Contains(filepath.Base(path), ".pcap") })...)
	}
	if len(paths) < len(sample.Names())+2*len(sample.Tickets())+2*len(sample.Faults()) {
		t.Fatalf("found only %q", paths)
	}
	return paths
}

func jsonReportOf(t *testing.T, capture string) (report any) {
	if err := json.Unmarshal([]byte(executeArgs(t, nil, nil, "--format", "json", capture).stdout), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

// leaves lists a report's values, each after its place. Lists have no numbers, since those of hosts are sorted by name.
func leaves(report any, keep func(place string, value any) bool) (all []string) {
	var walk func(string, any)
	walk = func(place string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				walk(place+"."+name, field)
			}
		case []any:
			for i, each := range value {
				if place == ".findings" { // Their order is the verdict.
					walk(fmt.Sprint(place, i), each)
				} else {
					walk(place, each)
				}
			}
		default:
			if keep(place, value) {
				all = append(all, fmt.Sprint(place, " ", value))
			}
		}
	}
	walk("", report)
	slices.Sort(all)
	return all
}

func endsWithAny(place string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(place, end) })
}

// outlastsScrub is false for what follows from the file's name, and from the packets of other traffic.
func outlastsScrub(place string, _ any) bool {
	return !endsWithAny(place, ".inputs", ".frames", ".health.bytes", ".health.packets", ".health.other_packets") && !strings.HasPrefix(place, ".health.other_ports")
}

// outlastsAnonymize is true for every figure, and for the words that programs test for.
func outlastsAnonymize(place string, value any) bool {
	if _, isText := value.(string); isText {
		return endsWithAny(place, ".kind", ".variant", ".bottleneck", ".verdict_obstacle", ".step", ".vantage", ".proc", ".procedure", ".status", ".syscall", ".cause")
	}
	return outlastsScrub(place, value) && !endsWithAny(place, "uid", "gid", "uids")
}

func TestEverySampleGivesTheSameReportAfterScrub(t *testing.T) {
	for _, path := range everySample(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			before := jsonReportOf(t, path)
			for flag, keep := range map[string]func(string, any) bool{"--anonymize=false": outlastsScrub, "--anonymize": outlastsAnonymize} {
				copied := filepath.Join(t.TempDir(), "copy.pcapng")
				got := executeArgs(t, nil, nil, "scrub", flag, path, "-o", copied)
				if got.code != exitResult || strings.Contains(got.stderr, "understood") || strings.Contains(got.stderr, "warning") {
					t.Fatalf("%s: got %+v", flag, got)
				}
				if diff := cmp.Diff(leaves(before, keep), leaves(jsonReportOf(t, copied), keep)); diff != "" {
					t.Errorf("%s (-before +after):\n%s", flag, diff)
				}
			}
		})
	}
}

func TestNoNameOfASampleIsInItsAnonymizedCopy(t *testing.T) {
	const shortest = 8 // A shorter name could be there by chance.
	for _, path := range []string{sample.Path(t, "namespace"), sample.Path(t, "v42-namespace"), sample.Saved("processes-v42")} {
		stem := filepath.Join(t.TempDir(), "copy")
		if got := executeArgs(t, nil, nil, "scrub", "--anonymize", path, "-o", stem+".pcapng"); got.code != exitResult {
			t.Fatalf("%s: got %+v", path, got)
		}
		copied, key, sought := readFile(t, stem+".pcapng"), tableOf(t, stem+".key"), 0
		for _, kind := range []string{"name", "address"} {
			for _, original := range key[kind] {
				if len(original) < shortest {
					continue
				}
				sought++
				if bytes.Contains(copied, []byte(original)) {
					t.Errorf("%q is in the copy of %s", original, path)
				}
			}
		}
		if sought < 3 {
			t.Errorf("%s has only %v", path, key)
		}
	}
}

// countsOfTshark says how many calls and replies of each procedure there are, and how many packets are malformed.
func countsOfTshark(t *testing.T, path string) map[string]int {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), sample.Need(t, "tshark"), "-n", "-r", path, "-o", "tcp.try_heuristic_first:TRUE", "-o", "tcp.reassemble_out_of_order:TRUE",
		"-Y", "rpc || _ws.malformed", "-T", "fields", "-e", "rpc.msgtyp", "-e", "rpc.program", "-e", "rpc.procedure", "-e", "nfs.opcode", "-e", "nfs.status", "-e", "_ws.malformed").Output()
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for line := range strings.Lines(string(out)) {
		counts[line]++
	}
	return counts
}

// One sample of each kind of traffic is enough here, since tshark takes half a second to start.
func TestTsharkCountsTheSameCallsAfterScrub(t *testing.T) {
	sample.Need(t, "tshark")
	for _, name := range []string{"namespace", "locks", "lossy", "kerberos", "ipv6-nconnect-any", "v40-two-clients", "v41-write-kinds", "v42-namespace", "v42-krb5"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			original, copied := filepath.Join(directory, "original.pcap"), filepath.Join(directory, "copy.pcapng.gz")
			writeFile(t, original, plainSample(t, name))
			scrubCopy(t, "--anonymize "+original+" -o "+copied)
			before := countsOfTshark(t, original)
			if diff := cmp.Diff(before, countsOfTshark(t, copied)); diff != "" || len(before) < 4 {
				t.Errorf("of %d kinds of packet (-before +after):\n%s", len(before), diff)
			}
		})
	}
}

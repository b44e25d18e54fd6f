package main

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

type budget map[string]float64

func (b budget) total() (sum float64) {
	for _, part := range b {
		sum += part
	}
	return sum
}

// verdict is the part of a report's JSON that says where the time went.
type verdict struct {
	Wait       float64
	Bottleneck string
	Headline   string
	Budget     budget
	Steps      map[string]float64
	Obstacle   string `json:"verdict_obstacle"`
	Links      []struct {
		RoundTrip *float64 `json:"round_trip"`
		Longest   float64  `json:"longest_round_trip"`
		Vantage   *string
	}
	Runs []struct {
		Wait   float64
		Budget budget
	}
	Findings []struct {
		Kind, Variant, Title, Seen, Likely, Do string
		Seconds                                float64
	}
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func verdictOn(t *testing.T, line string) verdict {
	t.Helper()
	return decoded[verdict](t, succeed(t, "--format json "+line))
}

// kinds lists the kinds of finding in order, but for many-calls after the first place.
func (v verdict) kinds() string {
	var kinds []string
	for i, f := range v.Findings {
		if i == 0 || f.Kind != "many-calls" {
			kinds = append(kinds, f.Kind)
		}
	}
	return strings.Join(kinds, " ")
}

func (v verdict) words() (all string) {
	for _, f := range v.Findings {
		all += strings.Join([]string{f.Title, f.Seen, f.Likely, f.Do, ""}, "\n")
	}
	return all
}

func within(got, want, slack float64) bool { return math.Abs(got-want) <= slack }

// tickets holds what each trouble should give. The round trip is the delay that was set, in milliseconds, or 0.
var tickets = map[string]struct {
	bottleneck, kinds string
	roundTrip         float64
	says, never       string
}{
	"append-log":      {"network", "close-flush getattr-reopen slow-storage", 6, "keep the file open between writes", ""},
	"busy-directory":  {"network", "relisting", 10, `Listing "spool" again`, ""},
	"chown-tree":      {"network", "many-calls", 8, "Setting the owner, mode or size of 533 files one at a time", "storage|async"},
	"cold-grep":       {"server", "many-calls", 0, "what slows the server.*iostat", "async|nearer"},
	"cpu-bound":       {"none", "", 0, "", ""},
	"direct-random":   {"network", "small-io", 6, `requests that average 8\.2 KB, one at a time\. The requests jumped`, ""},
	"far-checksum":    {"network", "read-ahead", 22, "read_ahead_kb", ""},
	"far-copy":        {"network", "many-calls close-flush", 20, "several files at once", "storage|async"},
	"far-upload":      {"network", "link-full close-flush", 11, `full at 2[78]\.\d Mbit/s, so writing`, "storage|async"},
	"few-slots":       {"network", "slot-limit small-io", 20, "session has 2 slots", ""},
	"few-slots-v3":    {"network", "slot-limit small-io", 15, "limit of 4 calls", ""},
	"four-readers":    {"network", "small-io", 15, "O_DIRECT", ""},
	"link-full":       {"network", "link-full", 2, `full at 1[89]\.\d Mbit/s, so reading`, ""},
	"near-copy":       {"network", "many-calls close-flush", 4, "", "storage|async"},
	"no-readdirplus":  {"network", "call-per-entry", 8, "(?s)nordirplus.*noacl", ""},
	"noisy-neighbour": {"server", "slow-server", 0, "", ""},
	"readahead-128":   {"network", "read-ahead", 30, "echo 4096 >", ""},
	"readahead-8192":  {"network", "many-calls", 30, "", "read_ahead_kb"},
	"reordering":      {"network", "many-calls", 0, "", ""},
	"route-change":    {"network", "many-calls", 4, "", "storage|busy|slows the server"},
	"rsync-tree":      {"network", "many-calls close-flush", 6, "", "search path"},
	"server-window":   {"network", "tcp-window close-flush", 20, `On 192\.0\.2\.1, as root: sysctl -w net\.ipv4\.tcp_rmem`, ""},
	"slow-disk-copy":  {"server", "slow-storage close-flush", 0, "write cache", "nearer"},
	"small-rsize":     {"network", "small-io read-ahead", 10, "Remove rsize", ""},
	"small-window":    {"network", "tcp-window", 30, `On 192\.0\.2\.11, as root: sysctl -w net\.ipv4\.tcp_rmem`, ""},
	"sqlite-nolock":   {"server", "slow-storage sync-writes", 2, "", "nocto|actimeo"},
}

func TestEveryTicketHasItsExpectation(t *testing.T) {
	if diff := cmp.Diff(slices.Sorted(slices.Values(sample.Tickets())), slices.Sorted(maps.Keys(tickets))); diff != "" {
		t.Error(diff)
	}
}

// kindsOnServer has the tickets in which two findings of much the same cost change places between the ends.
var kindsOnServer = map[string]string{"append-log": "close-flush slow-storage getattr-reopen"}

func TestTicketsGetTheirVerdictFromEitherEnd(t *testing.T) {
	for name, want := range tickets {
		t.Run(name, func(t *testing.T) {
			onClient := verdictOn(t, "@tickets/"+name)
			for side, v := range map[string]verdict{"client": onClient, "server": verdictOn(t, "--client 192.0.2.11 @tickets/"+name+".server")} {
				kinds := want.kinds
				if other, ok := kindsOnServer[name]; ok && side == "server" {
					kinds = other
				}
				if v.Bottleneck != want.bottleneck || v.kinds() != kinds {
					t.Errorf("on the %s: %s with %q, want %s with %q", side, v.Bottleneck, v.kinds(), want.bottleneck, kinds)
				}
				if words := v.words(); !regexp.MustCompile(want.says).MatchString(words) || want.never != "" && regexp.MustCompile(want.never).MatchString(words) {
					t.Errorf("on the %s: want %q and never %q in:\n%s", side, want.says, want.never, words)
				}
				// The server's capture cannot show the delay that varies beyond the least.
				if !within(v.Wait, onClient.Wait, 0.15*onClient.Wait) || !within(v.Budget["server"], onClient.Budget["server"], 0.1*onClient.Wait) {
					t.Errorf("the server's capture gives %v, and the client's %v", v.Budget, onClient.Budget)
				}
				if l := v.Links[0]; want.roundTrip > 0 && (*l.Vantage != side || !within(*l.RoundTrip*1e3, want.roundTrip, 1+0.05*want.roundTrip)) {
					t.Errorf("on the %s: a round trip of %v, captured at %s", side, *l.RoundTrip, *l.Vantage)
				}
			}
		})
	}
}

func TestEverySecondIsAccountedFor(t *testing.T) {
	names := sample.Names()
	for _, name := range sample.Tickets() {
		names = append(names, "tickets/"+name, "tickets/"+name+".server")
	}
	for _, name := range names {
		v := verdictOn(t, "@"+name)
		if !within(v.Budget.total(), v.Wait, 1e-6) {
			t.Errorf("%s: the budget %v does not add up to %v", name, v.Budget, v.Wait)
		}
		for _, run := range v.Runs {
			if !within(run.Budget.total(), run.Wait, 1e-6) {
				t.Errorf("%s: a run's budget %v does not add up to %v", name, run.Budget, run.Wait)
			}
		}
		found := 0.0
		for _, f := range v.Findings {
			found += f.Seconds
		}
		if v.Wait >= 1 && found < 0.75*v.Wait {
			t.Errorf("%s: the findings have %v of a wait of %v", name, found, v.Wait)
		}
		if calm := strings.Contains(v.Headline, "Nothing stands out"); calm != (v.Bottleneck == "none" && len(v.Findings) == 0) || calm && v.Wait > 0.5 {
			t.Errorf("%s: with a wait of %v, the headline is %q", name, v.Wait, v.Headline)
		}
	}
}

func TestTheServersCaptureNamesTheOtherClient(t *testing.T) {
	for name, want := range map[string]string{
		"noisy-neighbour": "Slow down the job on 192.0.2.12", "busy-directory": "192.0.2.12 changes the directory",
	} {
		if words := verdictOn(t, "@tickets/"+name+".server").words(); !strings.Contains(words, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, words)
		}
		if words := verdictOn(t, "@tickets/"+name).words(); strings.Contains(words, "192.0.2.12") {
			t.Errorf("%s names a client that its capture does not show:\n%s", name, words)
		}
	}
}

func TestARouteThatChangesIsFollowed(t *testing.T) {
	for _, name := range []string{"route-change", "route-change.server"} {
		if v := verdictOn(t, "@tickets/"+name); !within(v.Links[0].Longest, 0.040, 0.003) || v.Budget["server"] > 0.1*v.Wait {
			t.Errorf("%s: the round trip rises to %v, and the budget is %v", name, v.Links[0].Longest, v.Budget)
		}
	}
}

func TestLocksAreTheWaitForOtherClients(t *testing.T) {
	if v := verdictOn(t, "@locks"); v.Bottleneck != "other_clients" || !strings.Contains(v.Headline, "due to other clients") {
		t.Errorf("the bottleneck is %s: %s", v.Bottleneck, v.Headline)
	}
}

func TestWhatIfAgreesWithARerunAcrossAnotherRoundTrip(t *testing.T) {
	type prediction struct {
		Wait struct{ Before, After float64 }
	}
	for _, c := range []struct{ from, trip, rerun string }{
		{"far-copy", "4.3ms", "near-copy"}, {"far-copy.server", "4.3ms", "near-copy"},
		{"near-copy", "20.3ms", "far-copy"}, {"near-copy.server", "20.3ms", "far-copy"},
	} {
		p := decoded[prediction](t, succeed(t, "whatif --format json --round-trip "+c.trip+" @tickets/"+c.from))
		if rerun := verdictOn(t, "@tickets/"+c.rerun).Wait; !within(p.Wait.After, rerun, 0.25*rerun) {
			t.Errorf("%+v: predicts %v, and the re-run waited %v", c, p.Wait.After, rerun)
		}
	}
	after := func(flags string) float64 {
		return decoded[prediction](t, succeed(t, "whatif --format json @tickets/append-log "+flags)).Wait.After
	}
	if both := after("--mount nocto --round-trip 1ms"); both >= min(after("--mount nocto"), after("--round-trip 1ms")) || both <= 0 {
		t.Errorf("both changes together leave %v", both)
	}
}

func TestDiffBlamesTheRoundTripFromEitherEnd(t *testing.T) {
	for _, side := range []string{"", ".server"} {
		if text := succeed(t, "diff @tickets/near-copy"+side+" @tickets/far-copy"+side); !strings.Contains(text, "farther from the server") {
			t.Errorf("the comparison is:\n%s", text)
		}
	}
	if text := succeed(t, "diff @tickets/near-copy @tickets/slow-disk-copy"); !strings.Contains(text, "must reach the disk") {
		t.Errorf("the comparison is:\n%s", text)
	}
}

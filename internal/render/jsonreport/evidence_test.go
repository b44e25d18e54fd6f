package jsonreport

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

var evidenceOf = map[string]any{
	"close-flush": diagnose.CloseFlush{}, "sync-writes": diagnose.SyncWrites{}, "write-error": diagnose.WriteError{},
	"getattr-sweep": diagnose.GetAttrSweep{}, "getattr-reopen": diagnose.GetAttrReopen{}, "getattr-uncached": diagnose.GetAttrUncached{},
	"lookup-repeat": diagnose.LookupRepeat{}, "missing-names": diagnose.MissingNames{}, "cache-invalidation": diagnose.CacheInvalidation{},
	"lock-wait": diagnose.LockWait{}, "server-restart": diagnose.ServerRestart{}, "retransmits": diagnose.Retransmits{},
	"packet-loss": diagnose.PacketLoss{}, "stale-handle": diagnose.StaleHandle{}, "slow-server": diagnose.SlowServer{},
	"many-calls": diagnose.ManyCalls{}, "slow-storage": diagnose.SlowStorage{}, "call-per-entry": diagnose.CallPerEntry{}, "relisting": diagnose.Relisting{},
	"small-io": diagnose.SmallIO{}, "read-ahead": diagnose.ReadAhead{}, "link-full": diagnose.LinkFull{}, "tcp-window": diagnose.TCPWindow{},
	"slot-limit": diagnose.SlotLimit{}, "delayed-ack": diagnose.DelayedACK{},
	"server-stall": diagnose.Outage{}, "network-outage": diagnose.Outage{}, "mtu-black-hole": diagnose.Outage{},
	"mount-refused": diagnose.MountRefused{}, "access-denied": diagnose.AccessDenied{}, "failing-calls": diagnose.FailingCalls{},
	"state-recovery": diagnose.StateRecovery{}, "rewrite-loop": diagnose.RewriteLoop{}, "silly-rename": diagnose.SillyRename{},
}

// declared searches the source of package diagnose, so that nothing new can be left out of the golden files.
func declared(t *testing.T, pattern string) (matches [][]string) {
	t.Helper()
	paths, _ := filepath.Glob("../../analyze/diagnose/*.go")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(path, "_test.go") {
			matches = append(matches, regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1)...)
		}
	}
	return matches
}

// written returns one field of a finding's JSON.
func written(t *testing.T, d diagnose.Diagnosis, key string) json.RawMessage {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(appendValue(nil, findingJSON(report.Finding{Finding: diagnose.Finding{Diagnosis: d}})), &fields); err != nil {
		t.Fatal(err)
	}
	return fields[key]
}

func wantGolden(t *testing.T, name string, fields map[string]json.RawMessage) {
	t.Helper()
	var got strings.Builder
	encoder := json.NewEncoder(&got)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(fields); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s may gain lines, but scripts rely on those that it has (-want +got):\n%s", path, diff)
	}
}

// fill gives every field a value that shows its type: a time is 1.5 s, and a count is 7.
func fill(v reflect.Value) {
	address := netip.MustParseAddr("192.0.2.1")
	for _, value := range []any{int64(1_500_000_000), uint32(7), uint64(7), 0.5, event.StepCreate, true, "text", decode.NoSpc, address, event.Client{Addr: address}, diagnose.ToServer} {
		if reflect.TypeOf(value) == v.Type() {
			v.Set(reflect.ValueOf(value))
			return
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	default:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func TestEvidenceKeepsItsKeysAndTypes(t *testing.T) {
	all := map[string]json.RawMessage{}
	every := maps.Clone(evidenceOf)
	every[string(diagnose.ZeroWindow)] = diagnose.ShutWindow{} // This variant has evidence of its own.
	for kind := range every {
		evidence := reflect.New(reflect.TypeOf(every[kind])).Elem()
		fill(evidence)
		all[kind] = written(t, diagnose.Diagnosis{Evidence: evidence.Interface()}, "evidence")
	}
	wantGolden(t, "evidence.json", all)
}

func TestEveryKindHasItsEvidenceInTheGoldenFile(t *testing.T) {
	var kinds []string
	for _, match := range declared(t, `\{name: "(.+?)"`) {
		kinds = append(kinds, match[1])
	}
	slices.Sort(kinds)
	if diff := cmp.Diff(slices.Compact(kinds), slices.Sorted(maps.Keys(evidenceOf))); diff != "" {
		t.Errorf("the kinds differ (-registered +tested):\n%s", diff)
	}
}

func TestVariantsKeepTheirValues(t *testing.T) {
	all := map[string]json.RawMessage{}
	for _, match := range declared(t, `(\w+) +Variant = "(.+?)"`) {
		all[match[1]] = written(t, diagnose.Diagnosis{Variant: diagnose.Variant(match[2]), Evidence: struct{}{}}, "variant")
	}
	wantGolden(t, "variants.json", all)
}

func TestDirectionsKeepTheirValues(t *testing.T) {
	if got := fmt.Sprintln(diagnose.ToServer, diagnose.ToClient, diagnose.BothWays); got != "to-server to-client both\n" {
		t.Errorf("the directions are %s", got)
	}
}

func TestEvidenceHasTimesInSecondsAndNullForWhatIsAbsent(t *testing.T) {
	for _, c := range []struct {
		evidence any
		want     string
	}{
		{diagnose.SlowServer{Mean: 250_000_000, Longest: 3_000_000_000, RoundTrip: 1}, `{"mean_latency":0.25,"longest_latency":3.0,"round_trip":0.000000001,"loaded_by":null,"load_share":0}`},
		{diagnose.LookupRepeat{}, `{"mean_latency":0.0,"names_cached":false,"remedy":null}`},
		{diagnose.Retransmits{Delayed: 2}, `{"delayed_calls":2,"recall_calls":0,"delegate":null,"reconnected_calls":0}`},
		{diagnose.LockWait{}, `{"waits":0,"longest_wait":0.0,"denied_calls":0,"holders":[],"more_holders":false}`},
		{diagnose.MountRefused{}, `{"server":null,"failures":[]}`},
		{diagnose.SillyRename{Directory: "caf\xe9\""}, `{"directory":"caf\\xe9\"","name":null,"former_name":null,"open_on":null}`},
	} {
		if got := string(written(t, diagnose.Diagnosis{Evidence: c.evidence}, "evidence")); got != c.want {
			t.Errorf("%T is written as %s, want %s", c.evidence, got, c.want)
		}
	}
}

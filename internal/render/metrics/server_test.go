package metrics

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

var update = flag.Bool("update", false, "rewrite the golden list")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T) *Server {
	t.Helper()
	s, err := Listen("127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func analyse(t *testing.T, s *Server, name string, between func(*analyze.Moment)) *analyze.Result {
	t.Helper()
	job := pipeline.Job{Input: pipeline.Files([]string{sample.Path(t, name)}, nil)}
	job.Input.Stream = true
	r, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{
		Observers: []event.Observer{s.Observer},
		Between:   between,
	})
	must(t, err)
	return r
}

// publish updates a server, however recently that was last done.
func publish(s *Server, reading analyze.Reading) {
	s.published = time.Time{}
	s.Update(&analyze.Moment{Reading: reading})
}

// serve returns a server that shows a whole sample capture, with 7 packets dropped.
func serve(t *testing.T, name string) (*Server, *analyze.Result) {
	t.Helper()
	s := listen(t)
	r := analyse(t, s, name, s.Update)
	r.Capture.Dropped, r.Capture.DropsKnown = 7, true
	publish(s, r.Reading)
	return s, r
}

// page is the text of one scrape.
type page string

func fetch(t *testing.T, s *Server) page {
	t.Helper()
	response, err := http.Get("http://" + s.Addr() + "/metrics")
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, body)
	}
	return page(body)
}

// sum adds up the samples of a metric that have all the labels, each given as NAME=VALUE.
func (p page) sum(name string, labels ...string) (total float64) {
	for line := range strings.Lines(string(p)) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		parts := strings.FieldsFunc(strings.ReplaceAll(series, `"`, ""), func(r rune) bool { return strings.ContainsRune("{,}", r) })
		lacks := func(label string) bool { return !slices.Contains(parts, label) }
		if parts[0] == "nfssniff_"+name && !slices.ContainsFunc(labels, lacks) {
			n, _ := strconv.ParseFloat(value, 64)
			total += n
		}
	}
	return total
}

func (p page) expect(t *testing.T, want float64, name string, labels ...string) {
	t.Helper()
	if got := p.sum(name, labels...); math.Abs(got-want) > 1e-6 {
		t.Errorf("%s%v = %v, want %v", name, labels, got, want)
	}
}

func TestCountsAreTheKernels(t *testing.T) {
	for _, name := range []string{"untar-gnu", "disk-full", "du-all"} {
		t.Run(name, func(t *testing.T) {
			s, _ := serve(t, name)
			p := fetch(t, s)
			for _, c := range sample.Counts(t, name) {
				if c.Proc == "NULL" {
					continue // the mount helper pings too
				}
				labels := []string{"program=nfs", "version=3", "procedure=" + c.Proc}
				p.expect(t, float64(c.Ops), "calls_total", labels...)
				p.expect(t, float64(c.Ops), "call_duration_seconds_count", labels...)
				p.expect(t, float64(c.Errors), "call_errors_total", labels...)
			}
		})
	}
}

func TestFlushesAtCloseAreTheKernels(t *testing.T) {
	s, _ := serve(t, "untar-gnu")
	var want float64
	for _, rpc := range sample.Truth(t, "untar-gnu") {
		if rpc.Proc == "WRITE" || rpc.Proc == "COMMIT" {
			want++
		}
	}
	p := fetch(t, s)
	p.expect(t, want, "flush_calls_total", "cause=close")
	p.expect(t, p.sum("call_wait_seconds_total", "procedure=WRITE")+p.sum("call_wait_seconds_total", "procedure=COMMIT"), "flush_wait_seconds_total")
}

func TestFiguresAreTheReports(t *testing.T) {
	for _, name := range []string{"two-clients", "lossy", "server-restart", "v42-untar-du", "ipv6-nconnect-any"} {
		t.Run(name, func(t *testing.T) {
			s, r := serve(t, name)
			p := fetch(t, s)
			for _, row := range r.Summary.Procedures {
				labels := []string{"program=" + row.Program.String(), fmt.Sprint("version=", row.Version), "procedure=" + row.Proc.String()}
				p.expect(t, float64(row.Calls), "calls_total", labels...)
				p.expect(t, float64(row.Traffic), "message_bytes_total", labels...)
				p.expect(t, float64(row.Data), "data_bytes_total", labels...)
				p.expect(t, float64(row.Wait)/1e9, "call_wait_seconds_total", labels...)
			}
			for party := range event.Parties {
				p.expect(t, float64(r.Runs.Total.Budget[party])/1e9, "wait_seconds_total", "party="+party.String())
			}
			p.expect(t, float64(r.Selected), "calls_total")
			p.expect(t, float64(r.Summary.NFS.Resent), "resent_calls_total")
			p.expect(t, float64(r.Health.Packets), "capture_packets_total")
			p.expect(t, 7, "capture_dropped_packets_total")
		})
	}
}

func TestTheRoundTripIsTheLatest(t *testing.T) {
	for name, want := range map[string]float64{"tickets/far-copy": 0.020, "tickets/far-copy.server": 0.020, "tickets/route-change": 0.040} {
		s, _ := serve(t, name)
		if got := fetch(t, s).sum("round_trip_seconds"); got < want || got > want+0.002 {
			t.Errorf("%s: the round trip is %v, want %v", name, got, want)
		}
	}
}

func TestUpdatePublishesDuringTheAnalysis(t *testing.T) {
	s := listen(t)
	if p := fetch(t, s); strings.Contains(string(p), "nfssniff_capture_dropped") {
		t.Error("drops are shown before they are known")
	}
	var seen []float64
	analyse(t, s, "du-all", func(m *analyze.Moment) {
		s.published = s.published.Add(-publishInterval)
		s.Update(m)
		p := fetch(t, s)
		p.expect(t, float64(m.Health.Packets), "capture_packets_total")
		seen = append(seen, p.sum("revalidation_calls_total", "cause=expired"))
	})
	if !slices.IsSorted(seen) || slices.Max(seen) == 0 {
		t.Errorf("revalidations did not grow: %v", seen)
	}
}

// A line may be added to the golden list, but never changed or removed.
func TestNamesNeverChange(t *testing.T) {
	s, _ := serve(t, "disk-full")
	varying := regexp.MustCompile(`\b(` + strings.Join(labelNames[:], "|") + `)="[^"]*"`)
	manual, err := os.ReadFile("../../../docs/metrics.md")
	must(t, err)
	shapes := map[string]bool{}
	for line := range strings.Lines(string(fetch(t, s))) {
		if strings.HasPrefix(line, "nfssniff_") {
			shapes[varying.ReplaceAllString(strings.Fields(line)[0], "$1")+"\n"] = true
		} else if name, ok := strings.CutPrefix(line, "# TYPE nfssniff_"); ok {
			shapes[line] = true
			if name = "`nfssniff_" + strings.Fields(name)[0] + "`"; !strings.Contains(string(manual), name) {
				t.Errorf("docs/metrics.md lacks %s", name)
			}
		}
	}
	got := strings.Join(slices.Sorted(maps.Keys(shapes)), "")
	if *update {
		must(t, os.WriteFile(goldenList, []byte(got), 0o644))
	}
	want, err := os.ReadFile(goldenList)
	must(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("metrics changed (-want +got):\n%s", diff)
	}
}

const goldenList = "testdata/metrics.txt"

func TestBadAddress(t *testing.T) {
	busy := listen(t).Addr()
	causes := map[string]string{busy: "bind: "}
	for _, address := range []string{"", "9549", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "::1:9549", "http://127.0.0.1:9549"} {
		causes[address] = "give HOST:PORT"
	}
	for address, cause := range causes {
		_, err := Listen(address)
		if want := fmt.Sprintf("cannot serve metrics on %q: %s", address, cause); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCloseFreesTheAddress(t *testing.T) {
	first := listen(t)
	must(t, first.Close())
	second, err := Listen(first.Addr())
	must(t, err)
	must(t, second.Close())
}

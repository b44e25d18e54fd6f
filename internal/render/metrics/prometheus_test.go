package metrics

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestPrometheusScrapes(t *testing.T) {
	sample.Need(t, "prometheus")
	// Between them, these have reads, writes, flushes, revalidations, errors, a round trip and an outage.
	names := []string{"untar-gnu", "bulk", "du-all", "disk-full", "faults/dead-link"}
	var servers []*Server
	var targets []string
	var calls uint64
	for _, name := range names {
		s, r := serve(t, name)
		servers, targets = append(servers, s), append(targets, s.Addr())
		calls += r.Selected
	}
	p := startPrometheus(t, targets)
	p.awaitValue(t, "sum(nfssniff_calls_total)", calls)
	// A rate or a percentile needs counters that grow between two scrapes.
	for i, s := range servers {
		countAgain(t, s, names[i])
	}
	p.awaitValue(t, "sum(nfssniff_calls_total)", 2*calls)

	d := readDashboard(t)
	all, chosen := p.variableValues(t, d)
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			t.Run(panel.Title+"/"+target.RefID, func(t *testing.T) {
				p.expectData(t, fill(target.Expr, all), target.LegendFormat, !slices.Contains(quietPanels, panel.Title))
				p.expectData(t, fill(target.Expr, chosen), target.LegendFormat, false)
			})
		}
	}
}

// quietPanels may be zero throughout. The samples are over before the first scrape, and are whole and in good health.
var quietPanels = []string{
	"Outages that go on", "Calls resent or never answered", "Time spent reconnecting", "Packets", "Missed", "Unreadable", "Limits reached",
}

// countAgain adds a sample's calls to a server that has had them once.
func countAgain(t *testing.T, s *Server, name string) {
	t.Helper()
	job := pipeline.Job{Input: pipeline.Files([]string{sample.Path(t, name)}, nil)}
	same := func(event.Catalog, event.Clock) event.Sink { return s.counter }
	_, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{Observers: []event.Observer{same}})
	must(t, err)
	publish(s, s.collector.latest.Load().Reading)
}

// prometheusURL is that of a running Prometheus.
type prometheusURL string

// startPrometheus starts one that scrapes the targets until the test ends.
func startPrometheus(t *testing.T, targets []string) prometheusURL {
	t.Helper()
	directory := t.TempDir()
	config := filepath.Join(directory, "prometheus.yml")
	list, err := json.Marshal(targets)
	must(t, err)
	must(t, os.WriteFile(config, fmt.Appendf(nil,
		"scrape_configs: [{job_name: nfssniff, scrape_interval: 1s, static_configs: [{targets: %s}]}]\n", list), 0o644))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())

	command := exec.Command(sample.Need(t, "prometheus"), "--config.file="+config, "--log.level=warn",
		"--storage.tsdb.path="+filepath.Join(directory, "data"), "--web.listen-address="+address)
	command.Stderr = t.Output()
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait() // it reports the kill
	})
	return prometheusURL("http://" + address)
}

type series struct {
	Metric map[string]string
	Value  [2]any // a time, and a number in a string
}

func (p prometheusURL) query(expr string) ([]series, error) {
	response, err := http.PostForm(string(p)+"/api/v1/query", url.Values{"query": {expr}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct{ Result []series }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return answer.Data.Result, nil
}

// await repeats a query until check accepts its result. Queries fail until Prometheus
// is ready, and on a busy machine a scrape that times out leaves a gap.
func (p prometheusURL) await(t *testing.T, expr string, patience time.Duration, check func([]series) error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		result, err := p.query(expr)
		if err == nil {
			err = check(result)
		}
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: %v", expr, err)
		}
	}
}

func (p prometheusURL) awaitValue(t *testing.T, expr string, want uint64) {
	t.Helper()
	p.await(t, expr, time.Minute, func(result []series) error {
		if len(result) != 1 || result[0].Value[1] != strconv.FormatUint(want, 10) {
			return fmt.Errorf("got %v, want %d", result, want)
		}
		return nil
	})
}

// variableValues runs the variables' own queries. It returns what Grafana fills
// in for each when All is selected, and when its values are ticked one by one.
func (p prometheusURL) variableValues(t *testing.T, d *dashboard) (all, chosen map[string]string) {
	t.Helper()
	all = map[string]string{"__rate_interval": "5m"}
	chosen = maps.Clone(all)
	for _, v := range d.Templating.List {
		if v.Type != "query" {
			continue
		}
		match := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(v.Query)
		if match == nil {
			t.Fatalf("the query of $%s is %q", v.Name, v.Query)
		}
		// The range bridges a scrape that has timed out.
		result, err := p.query(fmt.Sprintf("count by (%s) (last_over_time(%s[5m]))", match[2], fill(match[1], chosen)))
		if err != nil || len(result) == 0 {
			t.Fatalf("$%s has no values: %v", v.Name, err)
		}
		var values []string
		for _, s := range result {
			values = append(values, strings.ReplaceAll(regexp.QuoteMeta(s.Metric[match[2]]), `\`, `\\`))
		}
		all[v.Name], chosen[v.Name] = v.AllValue, "("+strings.Join(values, "|")+")"
	}
	return all, chosen
}

// expectData wants a number, above zero if positive is set, and a legend that tells the series apart.
func (p prometheusURL) expectData(t *testing.T, expr, legend string, positive bool) {
	t.Helper()
	p.await(t, expr, 20*time.Second, func(result []series) error {
		found := false
		for _, s := range result {
			names := regexp.MustCompile(`\{\{(\w+)\}\}`).FindAllStringSubmatch(legend, -1)
			if len(names) != len(s.Metric) || slices.ContainsFunc(names, func(name []string) bool { return s.Metric[name[1]] == "" }) {
				return fmt.Errorf("the legend %q does not fit the labels %v", legend, s.Metric)
			}
			value, err := strconv.ParseFloat(fmt.Sprint(s.Value[1]), 64)
			found = found || err == nil && (value > 0 || value == 0 && !positive)
		}
		if !found {
			return fmt.Errorf("there is no data in %v", result)
		}
		return nil
	})
}

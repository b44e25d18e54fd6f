package metrics

import (
	"encoding/json"
	"image"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// dashboard is what the tests read of Grafana's JSON model.
type dashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query, AllValue string }
	}
	Panels []dashboardPanel
}

type dashboardPanel struct {
	ID                       int
	Type, Title, Description string
	GridPos                  struct{ X, Y, W, H int }
	Datasource               struct{ UID string }
	Panels                   []dashboardPanel // of a row that is folded
	Targets                  []struct {
		RefID, Expr, LegendFormat, Interval string
		Datasource                          struct{ UID string }
	}
}

func readDashboard(t *testing.T) *dashboard {
	t.Helper()
	text, err := os.ReadFile(packaging + "grafana/nfssniff.json")
	must(t, err)
	d := new(dashboard)
	must(t, json.Unmarshal(text, d))
	for _, row := range slices.Clone(d.Panels) {
		d.Panels = append(d.Panels, row.Panels...)
	}
	return d
}

// fill puts values in for variables. One with no value stays, so that its query fails or finds nothing.
func fill(expr string, values map[string]string) string {
	return os.Expand(expr, func(name string) string {
		if value, known := values[name]; known {
			return value
		}
		return "$" + name
	})
}

// inNoPanel gives the reason for each metric that the dashboard leaves out.
var inNoPanel = map[string]string{
	"nfssniff_capture_lost_bytes_total": "It rises only with nfssniff_capture_holes_total, whose panel counts events and not bytes.",
}

func TestEveryMetricIsInAPanel(t *testing.T) {
	shown := map[string]bool{}
	for _, panel := range readDashboard(t).Panels {
		for _, target := range panel.Targets {
			for _, name := range regexp.MustCompile(`nfssniff_\w+`).FindAllString(target.Expr, -1) {
				shown[strings.TrimSuffix(name, "_bucket")] = true
			}
		}
	}
	golden, err := os.ReadFile(goldenList)
	must(t, err)
	metrics := regexp.MustCompile(`# TYPE (\w+)`).FindAllStringSubmatch(string(golden), -1)
	for _, match := range metrics {
		if name := match[1]; shown[name] == (inNoPanel[name] != "") {
			t.Errorf("%s must be in a panel or have a reason in inNoPanel, and not both", name)
		}
	}
	if len(metrics) != len(shown)+len(inNoPanel) {
		t.Errorf("there are %d metrics, but %d in panels and %d left out", len(metrics), len(shown), len(inNoPanel))
	}
}

func TestEveryQueryObeysTheVariables(t *testing.T) {
	d := readDashboard(t)
	if first := d.Templating.List[0]; first.Name != "datasource" || first.Type != "datasource" || first.Query != "prometheus" {
		t.Errorf("the first variable is %+v", first)
	}
	ofCapture := regexp.MustCompile(`nfssniff_(capture_|evictions_|label_overflows_)`)
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			selector := `{instance=~"$instance", server=~"$server", client=~"$client"`
			if ofCapture.MatchString(target.Expr) {
				selector = `{instance=~"$instance"}`
			}
			if strings.Count(target.Expr, selector) != strings.Count(target.Expr, "nfssniff_") {
				t.Errorf("%s: a metric lacks %s in %s", panel.Title, selector, target.Expr)
			}
			if panel.Datasource.UID != "${datasource}" || target.Datasource != panel.Datasource {
				t.Errorf("%s has a fixed data source", panel.Title)
			}
			// Calls are counted up to 3 minutes late. Grafana's $__rate_interval is at least four minimum steps.
			if step, _ := time.ParseDuration(target.Interval); strings.Contains(target.Expr, "rate(") && 4*step < 5*time.Minute {
				t.Errorf("%s takes a rate over less than five minutes", panel.Title)
			}
		}
	}
}

func TestPanelsAreDescribedAndDoNotOverlap(t *testing.T) {
	const gridColumns = 24
	taken := map[int]image.Rectangle{}
	for _, panel := range readDashboard(t).Panels {
		if panel.Type != "row" && (panel.Description == "" || len(panel.Targets) == 0) {
			t.Errorf("%s lacks a description or a query", panel.Title)
		}
		at := panel.GridPos
		place := image.Rect(at.X, at.Y, at.X+at.W, at.Y+at.H)
		if place.Empty() || place.Max.X > gridColumns {
			t.Errorf("%s is at %v", panel.Title, place)
		}
		for id, other := range taken {
			if id == panel.ID || place.Overlaps(other) {
				t.Errorf("%s has the number or the place of panel %d", panel.Title, id)
			}
		}
		taken[panel.ID] = place
	}
}

package livetest

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const metricsAddress = "127.0.0.1:9549"

// stallMetric scrapes the host, and returns a metric's value for stalls, or -1 if it has none.
func (h *host) stallMetric(name string) float64 {
	h.tb.Helper()
	var conn net.Conn
	h.within(func() (err error) {
		conn, err = net.Dial("tcp", metricsAddress)
		return err
	})
	defer conn.Close()
	must(h.tb, conn.SetDeadline(time.Now().Add(patience)))
	_, err := io.WriteString(conn, "GET /metrics HTTP/1.0\r\n\r\n")
	must(h.tb, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(h.tb, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(h.tb, err)
	return numberIn(string(page), name+`\{client="`+clientAddress+`",kind="server-stall",server="`+serverAddress+`"\} (\S+)`)
}

// numberIn returns what the pattern's group matches, or -1.
func numberIn(text, pattern string) float64 {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		if n, err := strconv.ParseFloat(match[1], 64); err == nil {
			return n
		}
	}
	return -1
}

// stalls returns, for each server-stall in a report, whether it is still going.
func stalls(tb testing.TB, report string) (stillGoing []bool) {
	tb.Helper()
	var r struct {
		Findings []struct {
			Kind     string
			Evidence struct {
				StillGoing bool `json:"still_going"`
			}
		}
	}
	must(tb, json.Unmarshal([]byte(report), &r))
	for _, f := range r.Findings {
		if f.Kind == "server-stall" {
			stillGoing = append(stillGoing, f.Evidence.StillGoing)
		}
	}
	return stillGoing
}

func TestStallOfGaneshaComesAndGoes(t *testing.T) {
	client, server := newPair(t)
	g := server.serveGanesha()
	pid := g.pid()
	must(t, os.WriteFile(g.export+"/file", nil, 0o644))
	m := client.mount(serverAddress)
	watcher := client.live("--metrics", metricsAddress)
	saver, unfinished := client.live("-w", "/run/saved.pcapng"), client.live("-w", "/run/unfinished.pcapng")

	// The client looks the file up again and again, so that a call is open soon after the server stops.
	_, _, err := m.Lookup("file")
	must(t, err)
	beforeStop := time.Now()
	load, resumed := make(chan error, 1), make(chan struct{})
	go func() {
		for {
			if _, _, err := m.Lookup("file"); err != nil {
				load <- err
				return
			}
			select {
			case <-resumed:
				load <- nil
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()

	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	watcher.untilItSays("no recovery")
	if first := numberIn(watcher.stderr.String(), `server-stall: .* no recovery in the (\S+) s since`); first < 3 || first >= 5 {
		watcher.fail("did not tell of a stall of 3 to 5 s")
	}
	var gauge float64
	watcher.until("raising the gauge", func() bool {
		gauge = client.stallMetric("nfssniff_outage_seconds")
		return gauge > 0
	})
	if gauge < 3 || gauge > time.Since(beforeStop).Seconds() {
		t.Errorf("the gauge is %v after %v", gauge, time.Since(beforeStop))
	}

	// No packet has come since the stall began, so only the files' marks show how long it is.
	showsTheHang := func(file string) bool {
		found := stalls(t, client.run(nfssniff(t, "--format", "json", file)...))
		return len(found) == 1 && found[0]
	}
	saver.untilItSays("no recovery")
	saver.interrupt()
	if !showsTheHang("/run/saved.pcapng") {
		t.Error("the saved file does not show a stall that is still going")
	}
	unfinished.untilItSays("no recovery")
	unfinished.until("marking its file", func() bool { return showsTheHang("/run/unfinished.pcapng") })

	must(t, syscall.Kill(pid, syscall.SIGCONT))
	close(resumed)
	watcher.untilItSays("Over at")
	longest := time.Since(beforeStop).Seconds()
	must(t, <-load)
	const rounding = 0.05
	if length := numberIn(watcher.stderr.String(), `server-stall: Over at .* for (\S+) s`); length < gauge-rounding || length > longest+rounding {
		t.Errorf("want a length from %.2f to %.2f s in:\n%s", gauge, longest, &watcher.stderr)
	}
	watcher.until("counting the stall as over", func() bool {
		return client.stallMetric("nfssniff_outage_seconds") == 0 && client.stallMetric("nfssniff_outages_total") == 1
	})
	watcher.signal(os.Interrupt)
	if found := stalls(t, watcher.output()); len(found) != 1 || found[0] || strings.Count(watcher.stderr.String(), "server-stall") != 2 {
		watcher.fail("did not report one stall that is over, in two lines")
	}
	unfinished.interrupt()
	if client.tsharkCalls("/run/unfinished.pcapng")["LOOKUP"] == 0 {
		t.Error("tshark finds no LOOKUP in a file with marks")
	}
}

package top

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func second(n int64) int64 { return stormStart + n*int64(time.Second) }

// going is a stall of the server 192.0.2.1 between two seconds, as the model shows one that goes on.
func going(client event.HostID, from, to int64) event.Outage {
	o := event.Outage{Signs: exchange.NoReplies | exchange.Acknowledged, Ongoing: true, Untold: true}
	o.Span = event.Span{Client: client, Server: 1, Start: second(from), End: second(to), Until: second(to), Wait: second(to) - second(from)}
	o.Budget[event.Server] = o.Wait
	return o
}

func over(client event.HostID, from, to int64) event.Outage {
	o := going(client, from, to)
	o.Ongoing = false
	return o
}

func on(server event.HostID, o event.Outage) event.Outage {
	o.Server = server
	return o
}

func with(signs exchange.Signs, o event.Outage) event.Outage {
	o.Signs |= signs
	return o
}

func noneHeld(func(*event.Call, bool) bool) {}

func moment(catalog event.Catalog, outages ...event.Outage) *analyze.Moment {
	return &analyze.Moment{
		Reading: analyze.Reading{Origin: stormStart}, Catalog: catalog, Outages: outages,
		Recent: func() analyze.Recent { return analyze.Recent{Since: stormStart} }, Held: noneHeld,
	}
}

// timeOfDay depends on the zone.
var timeOfDay = regexp.MustCompile(`\d\d:\d\d:(\d\d)`)

func withSecondsOnly(text string) string { return timeOfDay.ReplaceAllString(text, "hh:mm:$1") }

func TestAnnouncerTellsOfOutages(t *testing.T) {
	const (
		hosts = " (client 192.0.2.11, server 192.0.2.1)"
		began = "server-stall: The server stopped answering at hh:mm:01, with no recovery in the 3.00 s since"
		ended = "server-stall: Over at hh:mm:09: the server stopped answering for 8.00 s, from hh:mm:01"
	)
	type outages = []event.Outage
	for name, c := range map[string]struct {
		updates []outages
		final   outages
		want    []string
	}{
		"begins and ends": {
			updates: []outages{nil, {going(11, 1, 4)}, {going(11, 1, 5)}, {over(11, 1, 9)}, {over(11, 1, 9)}, nil},
			final:   outages{over(11, 1, 9)},
			want:    []string{began + hosts, ended + hosts},
		},
		"several clients": {
			updates: []outages{
				{going(11, 1, 4), going(12, 1, 4)},
				{going(11, 1, 5), going(12, 1, 5), going(13, 2, 5)},
				{over(11, 1, 8), going(12, 1, 8), over(13, 2, 8)},
				{over(11, 1, 8), over(12, 1, 9), over(13, 2, 8)},
			},
			want: []string{began + ", which affects 2 clients (server 192.0.2.1)", ended + ", which affects 3 clients (server 192.0.2.1)"},
		},
		"two servers": {
			updates: []outages{{going(11, 1, 4), on(2, going(11, 1, 4))}, {over(11, 1, 9), on(2, going(11, 1, 9))}},
			want:    []string{began + hosts, began + " (client 192.0.2.11, server 192.0.2.2)", ended + hosts},
		},
		"taken back": {
			updates: []outages{{going(11, 1, 4)}, nil, nil},
			want:    []string{began + hosts, "server-stall: That was no outage after all (server 192.0.2.1)"},
		},
		"of another kind after all": {
			updates: []outages{{going(11, 1, 4)}, {with(exchange.ProbesIgnored, going(11, 1, 7))}},
			want:    []string{began + hosts, "network-outage: The network or a host went down at hh:mm:01, with no recovery in the 6.00 s since" + hosts},
		},
		"between two updates": {
			updates: []outages{nil, {over(11, 1, 9)}, {over(11, 1, 9)}},
			want:    []string{ended + hosts},
		},
		"again while the first is news": {
			updates: []outages{{over(11, 1, 9)}, {over(11, 1, 9), going(11, 20, 23)}, {over(11, 1, 9), over(11, 20, 25)}},
			want: []string{
				ended + hosts, strings.Replace(began, ":01", ":20", 1) + hosts,
				"server-stall: Over at hh:mm:25: the server stopped answering for 5.00 s, from hh:mm:20" + hosts,
			},
		},
		"ends with the input":   {updates: []outages{{going(11, 1, 4)}}, final: outages{over(11, 1, 9)}, want: []string{began + hosts, ended + hosts}},
		"outlasts the input":    {updates: []outages{{going(11, 1, 4)}}, final: outages{going(11, 1, 9)}, want: []string{began + hosts}},
		"known only at the end": {final: outages{going(11, 1, 4)}, want: []string{began + hosts}},
		"a mere new connection": {updates: []outages{{{Span: over(11, 1, 2).Span, Signs: exchange.Disconnected}}}},
	} {
		var got []string
		a, catalog := NewAnnouncer(func(line string) { got = append(got, withSecondsOnly(line)) }), new(stage)
		for _, present := range c.updates {
			m := moment(catalog, present...)
			m.Recent = func() analyze.Recent { return analyze.Recent{Going: diagnose.Present(present, catalog)} } // These must not be said again.
			a.pace.next = time.Time{}
			a.Update(m)
		}
		a.Finish(diagnose.Present(c.final, catalog))
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// expect checks the screen at 80x24 after some keys.
func (s storm) expect(t *testing.T, keys string, shows, hides []string) {
	t.Helper()
	m := open(s.Board, Options{}, 80, 24)
	press(m, keys)
	frame := withSecondsOnly(m.View().Content)
	for _, pattern := range shows {
		if !regexp.MustCompile(pattern).MatchString(frame) {
			t.Errorf("no %q in\n%s", pattern, frame)
		}
	}
	for _, text := range hides {
		if strings.Contains(frame, text) {
			t.Errorf("%q in\n%s", text, frame)
		}
	}
}

func TestScreenShowsAnOutageFromBeginningToEnd(t *testing.T) {
	s := newStorm(1)
	s.pace.every = time.Hour // The beginning and the end do not wait for their turn.
	s.advance(second(1))
	s.call(0, second(1))
	s.Update(moment(s.stage))
	s.expect(t, "", []string{"No findings"}, []string{"#", "stopped"})

	o := going(11, 2, 14)
	o.Calls, o.HeldUp = 1, []event.HeldUp{{Call: event.Call{File: s.files[0]}, Path: "/export/file0"}}
	s.advance(second(14))
	s.Update(moment(s.stage, o))
	const bar, lane = `Wait in 60 s  ▓+ .*▓ server 12\.0 s`, `file0 +12\.0 s +1  [^#]######[^#]`
	s.expect(t, "", []string{
		`drops unknown\n! The server stopped answering at hh:mm:02, with no recovery in the 12\.0 s since\n  \(client 192\.0\.2\.11, server 192\.0\.2\.1\)\n`,
		bar, lane, "# outage",
	}, []string{"No findings", "OUTAGE"})
	s.expect(t, "f", []string{"OUTAGE", `1\. The server stopped answering`, "Likely"}, []string{"No findings"})
	s.expect(t, "Enter", []string{"OUTAGE"}, nil)

	o.Ongoing = false
	s.Update(moment(s.stage, o))
	const news = `\nOver at hh:mm:14: the server stopped answering for 12\.0 s, from hh:mm:02\n\(client`
	s.expect(t, "", []string{news, bar, lane}, []string{"No findings", "no recovery"})
	s.expect(t, "f", []string{`1\. The server stopped answering for`}, []string{"OUTAGE"})

	o.Untold = false // It must not count twice once the board has been told.
	s.Outage(&o)
	m := moment(s.stage, o)
	m.Recent = func() analyze.Recent { return analyze.Recent{Going: diagnose.Present(m.Outages, s.stage)} }
	s.publish(m)
	s.expect(t, "", []string{news, bar, lane}, []string{"1. The server"})
	s.expect(t, "f", []string{`1\. The server stopped answering for`}, []string{"2. The server"})
}

func TestOutageLongerThanTheWindowFillsIt(t *testing.T) {
	s := newStorm(1)
	s.advance(second(600) - 1)
	s.publish(moment(s.stage, going(11, 0, 600)))
	s.expect(t, "", []string{`▓ server (60\.0 s|1m)`, `mostly +#{30}\n`}, []string{"Waiting for NFS calls"})
}

func TestOutagesThatDoNotFitAreCounted(t *testing.T) {
	s := newStorm(1)
	s.advance(second(9))
	outages := []event.Outage{over(11, 0, 3)}
	for server := range event.HostID(5) {
		outages = append(outages, on(server+1, going(11, 5, 9)))
	}
	s.publish(moment(s.stage, outages...))
	s.expect(t, "", []string{`server 192\.0\.2\.2\)\n  \+3 more`}, []string{"Over at"})
	for _, options := range []Options{{Color: true}, {ASCII: true}} {
		for _, size := range [][2]int{{1, 1}, {7, 3}, {20, 9}, {39, 19}, {80, 24}, {200, 50}} {
			for _, keys := range []string{"", "f"} {
				m := open(s.Board, options, size[0], size[1])
				press(m, keys)
				checkFrame(t, m.frame.Lines, options, size[0], size[1])
			}
		}
	}
}

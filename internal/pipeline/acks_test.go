package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// Each case is one call of a wiretest.Script, which a client at 192.0.2.11 repeats.
func TestACKsAndWindowsNameTheirHost(t *testing.T) {
	for name, test := range map[string]struct{ call, want string }{
		"a call waits for an ACK":  {"c1000+ 41ms s c1000 1ms s200", "delayed-ack calls 192.0.2.11 40ms"},
		"a reply waits for an ACK": {"c200 1ms s1000+ 40ms c 1ms s1000", "delayed-ack replies 192.0.2.1 40ms"},
		"the ACK comes at once":    {"c1000+ 1ms s 40ms c1000 1ms s200", ""},
		"the ACK ends no pause":    {"c2000 41ms s s200", ""},

		"the server shuts its window": {"c1000+ 1ms s,win=0 40ms s c1000 1ms s200", "slow-server zero-window 192.0.2.1"},
		"the server nearly does":      {"c1000+ 1ms s,win=9000 40ms s c1000 1ms s200", ""},
		"the client shuts its window": {"c200 1ms s1000+ c,win=0 40ms c 1ms s1000", "tcp-window zero-window 192.0.2.11"},
		"the client nearly does":      {"c200 1ms s1000+ c,win=9000 40ms c 1ms s1000", ""},
	} {
		t.Run(name, func(t *testing.T) {
			script := "c,syn 1ms s,syn c " + strings.Repeat(test.call+" 10us ", 30)
			r, text, err := reportOn(t, wiretest.Source(wiretest.Script(script, wiretest.Origin{})))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range r.Findings {
				switch e := f.Evidence.(type) {
				case diagnose.DelayedACK:
					got = append(got, fmt.Sprintf("%s %s %v %dms", f.Kind, f.Variant, e.Sender, e.Pause/1e6))
				case diagnose.ShutWindow:
					got = append(got, fmt.Sprintf("%s %s %v", f.Kind, f.Variant, e.Host))
				}
			}
			if strings.Join(got, ", ") != test.want {
				t.Errorf("got %q, want %q, in\n%s", got, test.want, text)
			}
		})
	}
}

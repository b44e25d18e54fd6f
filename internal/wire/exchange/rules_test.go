package exchange

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// rule is a wiretest.Script and some figures of its last reply. Both may hold choices such as
// {a|b}, which are taken in step: the case that the rule decides, and then its near misses.
type rule struct{ name, script, want string }

// These begin a script with a handshake and one call, as captured at each place on a path of 10 ms.
const (
	onClient = "c,syn 10ms s,syn c c200 10ms s200 c "
	onServer = "c,syn s,syn 10ms c c200 s200 10ms c "
	between  = "c,syn 6ms s,syn 4ms c c200 6ms s200 4ms c "
)

var choice = regexp.MustCompile(`\{[^}]*\}`)

// origins make each kind of number wrap in the course of a script.
var origins = []wiretest.Origin{
	{Seq: 1_000_000},
	{Seq: 1<<32 - 300, Clock: uint32(1<<32 - wiretest.Start/1e6%(1<<32) - 23)}, // The timestamps wrap after 23 ms.
	{Seq: 1<<32 - 1300, Clock: 1<<31 + 2},                                      // Arrival less timestamp changes its sign.
	{Seq: 1<<31 - 300},
}

func checkRules(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			for i := range strings.Count(choice.FindString(r.script), "|") + 1 {
				pick := func(choices string) string { return strings.Split(choices[1:len(choices)-1], "|")[i] }
				checkScript(t, choice.ReplaceAllStringFunc(r.script, pick), choice.ReplaceAllStringFunc(r.want, pick))
			}
		})
	}
}

func checkScript(t *testing.T, script, want string) {
	t.Helper()
	for _, origin := range origins {
		r := track(t, wiretest.Script(script, origin))
		replies := r.replies()
		if len(replies) == 0 {
			t.Fatalf("%s\ngives no reply, but %q", script, r.story())
		}
		all := figures(replies[len(replies)-1], &r.health)
		var got []string
		for figure := range strings.FieldsSeq(want) {
			name, _, _ := strings.Cut(figure, "=")
			got = append(got, fmt.Sprint(name, "=", all[name]))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\nfrom %+v\ngot  %s\nwant %s", script, origin, got, want)
			return
		}
	}
}

func (r *result) replies() (replies []Message) {
	for _, m := range r.Messages {
		if m.Kind == Reply {
			replies = append(replies, m)
		}
	}
	return replies
}

func duration(m Micros) time.Duration { return time.Duration(m.Nanos()) }

func figures(m Message, h *Health) map[string]any {
	p, tcp := m.Passage, m.Passage.TCP
	distance := func(d Distance) string {
		return fmt.Sprint(duration(d.Trip), ":", [...]string{"unmeasured", "delayed", "answers", "prompt"}[d.Basis])
	}
	shut := map[Flags]string{0: "none", CallerShut: "client", CalleeShut: "server", CallerShut | CalleeShut: "both"}
	return map[string]any{
		"client": distance(p.Caller), "server": distance(p.Callee), "young": p.Callee.Young, "held": duration(p.Held),
		"paused": duration(tcp.Paused), "heldACK": duration(tcp.HeldACK), "inReply": m.Flags&ReplyHeld != 0,
		"moving": duration(tcp.Moving), "loaded": duration(tcp.Loaded), "window": tcp.Window,
		"repair": duration(tcp.Repair), "resent": tcp.Resent, "needless": tcp.Needless,
		"shut": shut[m.Flags&(CallerShut|CalleeShut)], "zeroWindows": h.ZeroWindows,
	}
}

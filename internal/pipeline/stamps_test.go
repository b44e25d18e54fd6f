package pipeline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestStampsOutOfLineAreShownAndAddNoTime(t *testing.T) {
	for want, moves := range map[string]map[int]time.Duration{
		"1 wrong timestamp or backward step of the clock: no duration in this report includes the jump":         {0: -time.Hour},
		"2 wrong timestamps or backward steps of the clock: no duration in this report includes the jump Mount": {45: 3 * time.Minute, 83: -30 * time.Second},
		"no sign of gaps 1 wrong timestamp":                                            {46: -20 * time.Millisecond},
		"1 backward step of the clock, under a second":                                 {46: -8 * time.Millisecond},
		"no duration in this report includes the jump, except for 1 of under a second": {46: -8 * time.Millisecond, 85: 2 * time.Second},
	} {
		packets := steadyWork()
		for i, by := range moves {
			packets[i].Time += int64(by)
		}
		r, text, err := reportOn(t, wiretest.Source(packets))
		if err != nil {
			t.Fatal(err)
		}
		const waitAtMost = 80 * 2 * time.Millisecond
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) || r.Origin != wiretest.Start || r.Runs.Total.Wait > int64(waitAtMost) {
			t.Errorf("want %q:\n%s", want, text)
		}
	}
}

package filter

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // The tests must not need the system's zones.

	"github.com/nfssniff/nfssniff/internal/event"
)

const shown = "2006-01-02 15:04:05.999999999 MST"

// In 2026, Berlin's clocks skip from 02:00 to 03:00 on March 29, and go back from 03:00 to 02:00 on October 25.
var berlin = zone("Europe/Berlin")

func zone(name string) *time.Location {
	z, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return z
}

func inBerlin(t *testing.T, text string) int64 {
	t.Helper()
	at, err := time.ParseInLocation(shown, text, berlin)
	if err != nil {
		t.Fatal(err)
	}
	return at.UnixNano()
}

func periodOf(t *testing.T, from, to string, local *time.Location) *period {
	t.Helper()
	var p parser
	parsed := parsePeriod(&p, from, to, local)
	if p.err != nil {
		t.Fatal(p.err)
	}
	return &parsed
}

func TestFormsOfATime(t *testing.T) {
	origin := inBerlin(t, "2026-12-25 02:40:00 CET")
	for want, texts := range map[string][]string{
		"2026-12-25 03:00:00 CET": {"03:00", "3:00", " 03:00 ", "3:00 am", "3am", "Dec 25 3 AM", "2026-12-25 03:00", "2026-12-25T03:00", "2026/12/25 03:00", "02:00Z", "02:00 UTC", "04:00 CEST"},
		"2026-12-25 15:00:00 CET": {"15:00", "3:00 PM", "3:00pm"},
		"2026-12-25 00:00:00 CET": {"2026-12-25", "Dec 25"},
		"2026-12-25 03:00:15 CET": {
			"03:00:15", "03:00:15 CET", "2026-12-25 03:00:15 CET", "2026-12-25T02:00:15Z", "2026-12-24T21:00:15-05:00", "2026-12-25T03:00:15+0100",
			"2026-12-25 05:00:15 +03", "2026-12-25 02:00:15+00", "Dec 25 03:00:15", "Fri Dec 25 03:00:15 CET 2026", "Fri Dec 25 03:00:15 AM CET 2026",
			"[Fri Dec 25 03:00:15 2026]", "Fri 2026-12-25 03:00:15 CET", "Fri, 25 Dec 2026 02:00:15 GMT", "@1798164015",
		},
		"2026-12-25 03:00:15.475 CET": {"03:00:15.475", "2026-12-25 03:00:15,475", "2026-12-25 02:00:15.475 UTC", "Dec 25, 2026 03:00:15.475000000 CET", "@1798164015.475"},
		"2027-01-02 03:00:00 CET":     {"Jan  2 03:00:00"},
		"2026-12-24 03:00:00 CET":     {"Dec 24 03:00"},
		"2028-02-29 03:00:00 CET":     {"Feb 29 03:00"},
	} {
		for _, text := range texts {
			if got := periodOf(t, text, "", berlin).in(origin).begin.In(berlin).Format(shown); got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestPrintedTimesAreReadBackInEveryKindOfZone(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Dublin", "Europe/Moscow", "America/Chicago", "America/Sao_Paulo", "Asia/Shanghai", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Guam", "Pacific/Kiritimati"} {
		local := zone(name)
		// The steps are short enough to meet each hour that is repeated.
		for at := time.Date(2026, 1, 1, 0, 0, 15, 0, local); at.Year() == 2026; at = at.Add(29 * time.Minute) {
			if _, change := at.Add(-2 * time.Hour).ZoneBounds(); change.Sub(at).Abs() > 2*time.Hour && at.YearDay() != 180 {
				continue
			}
			for _, layout := range []string{"15:04:05", "15:04:05 MST", "2006-01-02 15:04:05 MST"} {
				text := at.Format(layout)
				if got := periodOf(t, text, "", local).in(at.Add(-10 * time.Minute).UnixNano()).begin; !got.Equal(at) {
					t.Fatalf("in %s, %q is %s, want %s", name, text, got, at)
				}
			}
		}
	}
}

func TestATimeTakesItsDateFromTheCapture(t *testing.T) {
	for _, c := range []struct{ why, origin, from, to, begin, end string }{
		{"over midnight", "2026-12-24 23:00:00 CET", "23:50", "00:10", "2026-12-24 23:50:00 CET", "2026-12-25 00:10:00 CET"},
		{"begun after midnight", "2026-12-25 00:05:00 CET", "23:50", "00:10", "2026-12-24 23:50:00 CET", "2026-12-25 00:10:00 CET"},
		{"next morning", "2026-12-24 09:00:00 CET", "03:00", "", "2026-12-25 03:00:00 CET", ""},
		{"up to next morning", "2026-12-24 09:00:00 CET", "", "03:00", "", "2026-12-25 03:00:00 CET"},
		{"an hour before", "2026-12-25 04:00:00 CET", "03:00", "", "2026-12-25 03:00:00 CET", ""},
		{"over an hour before", "2026-12-25 04:00:01 CET", "03:00", "", "2026-12-26 03:00:00 CET", ""},
		{"just before midnight", "2026-12-25 00:05:00 CET", "", "23:50", "", "2026-12-24 23:50:00 CET"},
		{"a period that goes on", "2026-12-25 12:00:00 CET", "09:00", "17:00", "2026-12-25 09:00:00 CET", "2026-12-25 17:00:00 CET"},
		{"a period that is over", "2026-12-25 03:20:00 CET", "03:00", "03:10", "2026-12-26 03:00:00 CET", "2026-12-26 03:10:00 CET"},
		{"the date of --from", "2026-12-20 12:00:00 CET", "2026-12-25 23:50", "00:10", "2026-12-25 23:50:00 CET", "2026-12-26 00:10:00 CET"},
		{"the date of --to", "2026-12-20 12:00:00 CET", "23:50", "2026-12-26 00:10", "2026-12-25 23:50:00 CET", "2026-12-26 00:10:00 CET"},
		{"after a duration", "2026-12-20 12:00:00 CET", "48h", "13:00", "", "2026-12-22 13:00:00 CET"},
		{"a whole day", "2026-12-20 12:00:00 CET", "2026-12-25", "2026-12-25", "2026-12-25 00:00:00 CET", "2026-12-25 23:59:59.999999999 CET"},
		{"a short night", "2026-03-28 22:00:00 CET", "01:00", "04:00", "2026-03-29 01:00:00 CET", "2026-03-29 04:00:00 CEST"},
		{"skipped", "2026-03-28 22:00:00 CET", "02:30", "", "2026-03-29 03:00:00 CEST", ""},
		{"just before the skip", "2026-03-29 03:10:00 CEST", "01:50", "", "2026-03-29 01:50:00 CET", ""},
		{"repeated", "2026-10-24 22:00:00 CEST", "02:30", "", "2026-10-25 02:30:00 CEST", ""},
		{"repeated, with its zone", "2026-10-24 22:00:00 CEST", "02:30 CET", "", "2026-10-25 02:30:00 CET", ""},
		{"soon repeated", "2026-10-25 02:55:00 CEST", "02:05", "", "2026-10-25 02:05:00 CET", ""},
		{"repeated later", "2026-10-25 02:20:00 CEST", "02:00", "", "2026-10-25 02:00:00 CEST", ""},
		{"begun in the repeat", "2026-10-25 02:01:00 CET", "02:50", "", "2026-10-25 02:50:00 CET", ""},
		{"begun in the repeat, dated", "2026-10-25 02:01:00 CET", "2026-10-25 02:20", "2026-10-25 02:30", "2026-10-25 02:20:00 CET", "2026-10-25 02:30:00 CET"},
		{"across the repeat", "2026-10-24 22:00:00 CEST", "2026-10-25 02:50", "2026-10-25 02:10", "2026-10-25 02:50:00 CEST", "2026-10-25 02:10:00 CET"},
	} {
		p := periodOf(t, c.from, c.to, berlin)
		d := p.in(inBerlin(t, c.origin))
		for _, pair := range []struct {
			got  time.Time
			want string
		}{{d.begin, c.begin}, {d.end, c.end}} {
			if got := pair.got.In(berlin).Format(shown); pair.want != "" && got != pair.want {
				t.Errorf("%s: got %s, want %s", c.why, got, pair.want)
			}
		}
		if p.backwards() {
			t.Errorf("%s: the period is refused", c.why)
		}
	}
}

func TestAPeriodSelectsByThePacketsOwnStamp(t *testing.T) {
	d := periodOf(t, "23:50", "00:10", berlin).in(inBerlin(t, "2026-12-24 23:00:00 CET"))
	for stamp, want := range map[string]bool{
		"2026-12-24 23:49:59.9 CET": false, "2026-12-24 23:50:00 CET": true, "2026-12-25 00:10:00 CET": true,
		"2026-12-25 00:10:00.1 CET": false, "2026-12-25 23:55:00 CET": false,
	} {
		const shift = int64(time.Hour)
		if got := d.selects(&event.Span{Start: inBerlin(t, stamp) + shift, Shift: shift}, 0); got != want {
			t.Errorf("%s is selected: %v", stamp, got)
		}
	}
}

func TestWarningsOfTimes(t *testing.T) {
	short := [2]string{"2026-12-25 03:00:15 CET", "2026-12-25 03:09:30 CET"}
	days := [2]string{"2026-12-24 12:00:00 CET", "2026-12-27 12:00:00 CET"}
	autumn := [2]string{"2026-10-25 01:00:00 CEST", "2026-10-25 04:00:00 CET"}
	for _, c := range []struct {
		capture        [2]string
		from, to, want string
	}{
		{short, "", "", ""},
		{short, "1h", "2h", ""},
		{short, "03:00", "03:10", ""},
		{short, "02:59", "", "--from 02:59 is 2026-12-25 02:59:00 CET, which is outside the capture"},
		{short, "03:10", "", "--from 03:10 is 2026-12-25 03:10:00 CET, which is outside the capture"},
		{short, "", "03:00", "--to 03:00 is 2026-12-25 03:00:00 CET, which is outside the capture"},
		{short, "", "01:00", "--to 01:00 is 2026-12-26 01:00:00 CET, which is outside the capture"},
		{short, "2026-12-25T03:05:00Z", "", "--from 2026-12-25T03:05:00Z is 2026-12-25 04:05:00 CET, which is outside the capture"},
		{days, "03:00", "", "--from 03:00 is taken as 2026-12-25 03:00:00 CET, not 2026-12-26 03:00:00 CET"},
		{days, "2026-12-25 03:00", "03:10", ""},
		{days, "03:00", "2026-12-25 03:10", ""},
		{autumn, "2026-10-25 02:30", "", "--from '2026-10-25 02:30' is taken as 2026-10-25 02:30:00 CEST, not 2026-10-25 02:30:00 CET"},
		{autumn, "02:30 CEST", "", ""},
	} {
		if c.want != "" {
			c.want += "; the capture covers " + c.capture[0] + " to " + c.capture[1]
		}
		if got := periodOf(t, c.from, c.to, berlin).warning(inBerlin(t, c.capture[0]), inBerlin(t, c.capture[1])); got != c.want {
			t.Errorf("from %q to %q:\n got %q\nwant %q", c.from, c.to, got, c.want)
		}
	}
}

func TestBadTimes(t *testing.T) {
	for text, want := range map[string]string{
		"noon": "such as 03:00", "3:0": "such as 03:00", "123:00": "such as 03:00", " ": "such as 03:00", "@": "such as 03:00", "@99999999999": "such as 03:00",
		"24:00": "from 00:00 to", "03:60": "from 00:00 to", "13:00 PM": "from 00:00 to",
		"2026-02-30 03:00": "a date that exists", "01/02/2026 03:00": "a date that exists", "03:00 2026": "a date that exists",
		"03:00 EST": "EST is not this machine's time zone", "03:00 +99": "+99 is not",
	} {
		if _, err := parseClockTime(text, berlin, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzPeriod(f *testing.F) {
	f.Add("23:50", "00:10", int64(1798164015e9))
	f.Add("Fri Dec 25 03:00:15 AM CET 2026", "Feb 29", int64(0))
	f.Add("2026-03-29 02:30", "@1798164015.475", int64(-1))
	f.Add("12.5s", "2026-10-25T02:30:00+01:00", int64(1792888200e9))
	f.Fuzz(func(t *testing.T, from, to string, origin int64) {
		var parser parser
		p := parsePeriod(&parser, from, to, berlin)
		if parser.err != nil || p.backwards() {
			return
		}
		d := p.in(origin)
		p.warning(origin, origin)
		if p.from.onClock() && p.to.onClock() && (p.from.clock.has == noDate || p.to.clock.has == noDate) {
			if length := d.end.Sub(d.begin); length < 0 || length > day+2*time.Hour {
				t.Errorf("%q to %q lasts %s", from, to, length)
			}
		}
	})
}

package filter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

// datePart is how much of its date a clock time has.
type datePart uint8

const (
	noDate datePart = iota
	noYear          // as syslog writes it
	wholeDate
)

// clockTime is what a clock reads, which is not yet an instant: it may lack a date, and
// a local clock reads the same twice when it is put back.
type clockTime struct {
	face time.Time // The reading is kept as if it were in UTC.
	has  datePart
	zone *time.Location
}

var (
	// clockText has a date, a time, AM or PM, a zone, and the year where date(1) puts it. Only the time is needed.
	clockText = regexp.MustCompile(`^(?:(.+?)[T ])??(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?([A-Z]{1,5}|[+-]\d\d(?::?\d\d)?)?( \d{4})?$`)
	weekday   = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN),? `)
	wholeHour = regexp.MustCompile(`(^| )(\d\d?) ?([AP]M)\b`)
	epochText = regexp.MustCompile(`^@\d+(\.\d+)?$`)

	// None has both the day and the month as numbers before the year, since countries differ on their order.
	dateLayouts = []string{"2006-01-02", "2006/01/02", "Jan 2 2006", "Jan 2, 2006", "2 Jan 2006"}

	errNoTime = errors.New("want a time since the first packet, such as 12.5s, or a local time, such as 03:00, 03:00:15 or '2026-12-25 03:00'")
)

// parseClockTime reads a time as people type it, and as logs and nfssniff itself write it.
// A date alone is that day's first instant, or its last if endOfDay is set.
func parseClockTime(text string, local *time.Location, endOfDay bool) (clockTime, error) {
	if instant, ok := parseInstant(text); ok {
		return clockTime{instant.UTC(), wholeDate, time.UTC}, nil
	}
	text = strings.Trim(strings.ToUpper(strings.Join(strings.Fields(text), " ")), "[]")
	text = wholeHour.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1$2:00$3")
	if date, has, ok := parseDate(text); ok && has != noDate {
		if endOfDay {
			date = date.Add(day - time.Nanosecond)
		}
		return clockTime{date, has, local}, nil
	}
	match := clockText.FindStringSubmatch(text)
	if match == nil {
		return clockTime{}, errNoTime
	}
	date, has, ok := parseDate(match[1] + match[5])
	if !ok {
		return clockTime{}, errors.New("want a date that exists, such as 2026-12-25 or Dec 25, before the time")
	}
	hour, ok := parseAny(match[2]+match[3], "15:04", "15:04:05", "3:04PM", "3:04:05PM")
	if !ok {
		return clockTime{}, errors.New("want a time of day from 00:00 to 23:59:59")
	}
	c := clockTime{face: onDateOf(date, hour), has: has}
	season := time.Now() // It serves only to learn what the local zone's abbreviations stand for.
	if has == wholeDate {
		season = c.face
	}
	var err error
	c.zone, err = parseZone(match[4], local, season)
	return c, err
}

// parseInstant reads RFC 3339, and seconds since 1970 after an @.
func parseInstant(text string) (time.Time, bool) {
	if epochText.MatchString(text) {
		since, ok := parseDuration(text[1:])
		return time.Unix(0, int64(since)), ok
	}
	return parseAny(text, time.RFC3339Nano)
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseDate(text string) (date time.Time, has datePart, ok bool) {
	if text == "" {
		return date, noDate, true
	}
	date, ok = parseAny(text, dateLayouts...)
	if ok {
		return date, wholeDate, true
	}
	date, ok = parseAny(text, "Jan 2")
	return date, noYear, ok
}

// parseZone takes no abbreviation but those of the local zone, since one such as CST or IST stands for several.
// The time package would take one that it does not know for UTC.
func parseZone(name string, local *time.Location, season time.Time) (*time.Location, error) {
	switch name {
	case "":
		return local, nil
	case "Z", "UTC", "GMT":
		return time.UTC, nil
	}
	if t, ok := parseAny(name, "-07:00", "-0700", "-07"); ok {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	for _, months := range []int{0, -3, 3, -6} { // Summer time and winter time each last over three months.
		if known, offset := season.AddDate(0, months, 0).In(local).Zone(); strings.EqualFold(known, name) {
			return time.FixedZone(name, offset), nil
		}
	}
	return nil, fmt.Errorf("%s is not this machine's time zone; write UTC or an offset such as +01:00, or set TZ", name)
}

// onDateOf returns the time of day of hour on the date of date, as if in UTC.
func onDateOf(date, hour time.Time) time.Time {
	return time.Date(date.Year(), date.Month(), date.Day(), hour.Hour(), hour.Minute(), hour.Second(), hour.Nanosecond(), time.UTC)
}

// around returns the instants at which the clock reads c, in order, and at least one. Without
// a date they are those of the days around near, and without a year those of the nearest year.
func (c *clockTime) around(near time.Time) (instants []time.Time) {
	switch c.has {
	case noYear:
		return c.instantsOf(c.inYearNearest(near))
	case wholeDate:
		return c.instantsOf(c.face)
	}
	today := onDateOf(near.In(c.zone), c.face)
	for days := -1; days <= 1; days++ {
		instants = append(instants, c.instantsOf(today.AddDate(0, 0, days))...)
	}
	return instants
}

func (c *clockTime) inYearNearest(near time.Time) time.Time {
	const leapYears = 4 // Feb 29 is never further away than this.
	var faces []time.Time
	for year := near.Year() - leapYears; year <= near.Year()+leapYears; year++ {
		if face := c.face.AddDate(year-c.face.Year(), 0, 0); face.Day() == c.face.Day() {
			faces = append(faces, face)
		}
	}
	return slices.MinFunc(faces, func(a, b time.Time) int { return cmp.Compare(a.Sub(near).Abs(), b.Sub(near).Abs()) })
}

// instantsOf returns two instants for a reading in the hour that the clock repeats. For
// one in the hour that it skips, it returns the instant at which it jumps past that.
func (c *clockTime) instantsOf(face time.Time) (instants []time.Time) {
	var instant time.Time
	for _, side := range []time.Duration{-day, day} { // No zone is a day from UTC, so these have the offsets before and after.
		offset := offsetOf(face.Add(side).In(c.zone))
		instant = face.Add(-offset).In(c.zone)
		if offsetOf(instant) == offset && !slices.ContainsFunc(instants, instant.Equal) {
			instants = append(instants, instant)
		}
	}
	if len(instants) == 0 {
		_, jump := instant.ZoneBounds()
		return []time.Time{jump}
	}
	return instants
}

func offsetOf(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// next returns the first instant from t on at which the clock reads c, or the last before t if there is none.
func (c *clockTime) next(t time.Time) time.Time {
	instants := c.around(t)
	i, _ := slices.BinarySearchFunc(instants, t, time.Time.Compare)
	return instants[min(i, len(instants)-1)]
}

// previous returns the last instant up to t at which the clock reads c, or the first after t if there is none.
func (c *clockTime) previous(t time.Time) time.Time {
	instants := c.around(t)
	i, _ := slices.BinarySearchFunc(instants, t.Add(time.Nanosecond), time.Time.Compare)
	return instants[max(i-1, 0)]
}

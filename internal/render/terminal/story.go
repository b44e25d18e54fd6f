package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// storyteller writes one file's story. Its times count from origin.
type storyteller struct {
	*screen
	origin int64
}

// storyRow is one line of a story's table.
type storyRow struct {
	time, took, frame string
	what              text

	inFlush, opens, closes bool   // where the row is in a flush
	remark                 string // on the flush
}

func (s storyteller) story(story *summary.Story) {
	f := story.File
	facts := units.Plural(f.Calls, "call") + ", " + units.Duration(f.Wait) + " of wait"
	if f.Namesakes > 1 {
		facts = report.CountNamesakes(f) + " with this path, " + facts
	}
	if f.Written > 0 {
		facts += ", " + units.Bytes(f.Written) + " written"
	}
	if f.Read > 0 {
		facts += ", " + units.Bytes(f.Read) + " read"
	}
	s.flow([][]text{{{s.clean(report.LabelledPath(f.Path)), strong}}, {{s: facts}}})
	s.namingCommands([]summary.File{f})
	s.gap()
	s.storyLanes(story)
	s.gap()

	rows := []storyRow{{time: "TIME", took: "TOOK", frame: "FRAME", what: text{"WHAT", strong}}}
	for _, scene := range story.Scenes {
		rows = append(rows, s.sceneRows(scene, story.Clients > 1)...)
	}
	s.storyTable(rows)
	if story.CallsLeftOut > 0 {
		s.note(fmt.Sprintf("%s and %s more (to see them, narrow the time with --from and --to)", s.ellipsis, units.Plural(story.CallsLeftOut, "call")))
	}
	s.gap()
}

func (s storyteller) storyLanes(story *summary.Story) {
	const laneLabel = 11
	label := func(name string) []text { return []text{{s: padRight(name, laneLabel)}} }
	p := painter{screen: s.screen}
	draw := func(name string, from, to int64) {
		p.axis = axis{s.origin, from, to, max(s.Width-laneLabel, 1)}
		if !p.isInstant() {
			s.line(spaces(laneLabel), text{p.ruler(), faint})
		}
		s.line(append(label(name), p.letters(story.Lane, true)...)...)
	}
	if story.Zoomed {
		draw("all calls", story.First, story.Last)
		s.gap()
		draw("zoomed in", story.From, story.To)
	} else {
		draw("calls", story.From, story.To)
	}
	if story.Peak > 1 {
		bars := ""
		for _, calls := range story.InFlight(p.columns) {
			if calls == 0 {
				bars += " "
			} else {
				bars += s.height(float64(calls) / float64(story.Peak))
			}
		}
		s.line(append(label("in flight"), text{s: bars})...)
		s.flow(append(p.legend(), s.fullBar(fmt.Sprintf("%d calls in flight at once", story.Peak)), []text{{p.scale(), faint}}))
		return
	}
	s.flow(append(p.legend(), []text{{p.scale(), faint}}))
}

func (s storyteller) sceneRows(scene summary.Scene, nameClient bool) []storyRow {
	clock := func(t int64) string { return strconv.FormatFloat(units.Seconds(t-s.origin), 'f', 3, 64) }
	aside := func(what string) []storyRow {
		return []storyRow{{time: clock(scene.From), took: units.Duration(scene.To - scene.From), what: text{what, faint}}}
	}
	switch scene.Kind {
	case summary.Pause:
		return aside("nothing sent")
	case summary.Buffering:
		return aside("nothing sent: the client is probably buffering")
	case summary.Abridged:
		return aside(fmt.Sprintf("%s %s left out (to see them, narrow the time with --from and --to)", s.ellipsis, units.Plural(scene.Calls, "call")))
	case summary.LikeCalls, summary.Flushing:
	}
	var rows []storyRow
	for _, r := range scene.Rows {
		what := s.describe(r, scene.Cause)
		if nameClient {
			what = report.ClientName(scene.Client) + " " + what
		}
		rows = append(rows, storyRow{
			time: clock(r.From), took: units.OrDash(r.Timed > 0, units.Duration(r.Took)),
			frame: strconv.FormatUint(r.Frame, 10), what: text{what, inkOf(r.Glyph)},
		})
	}
	if scene.Kind == summary.Flushing {
		markFlush(rows, scene)
	}
	return rows
}

func markFlush(rows []storyRow, scene summary.Scene) {
	for i := range rows {
		rows[i].inFlush = true
	}
	first, last := &rows[0], &rows[len(rows)-1]
	if scene.LastFlush && scene.Cause == event.Close && scene.ClosesSeen == 0 {
		last.remark = "not written again"
	}
	first.opens, last.closes, first.remark = true, true, flushName(scene)
	if scene.ClosesSeen > 0 {
		first.remark += " (CLOSE seen)"
	}
}

func flushName(scene summary.Scene) string {
	name := "flush"
	if scene.Flushes > 1 {
		name = "flushes"
	}
	switch scene.Cause {
	case event.Close:
		name += " at close"
	case event.Sync:
		name = "synchronous " + name
	default:
		name = "background " + name
	}
	if scene.Flushes > 1 {
		name = units.Count(scene.Flushes) + " " + name
	}
	return name
}

var getAttrReasons = [event.Causes]string{
	event.Expired:     "cache expired",
	event.Open:        "check at open",
	event.Uncached:    "caching is off",
	event.Invalidated: "after the client's own change or read",
}

func (s storyteller) describe(r summary.Row, cause event.Cause) string {
	name := r.Proc.String()
	if r.Calls > 1 {
		name += " " + s.times + units.Count(r.Calls)
	}
	facts := []string{name}
	add := func(yes bool, fact string) {
		if yes {
			facts = append(facts, fact)
		}
	}
	add(r.Status == decode.NoReply, "no reply")
	add(r.Glyph == summary.Outage, "held up by an outage")
	add(r.Status.Failed() || r.Status == decode.Encrypted, r.StatusName)
	add(r.Status == decode.Jukebox, "told to try later")
	add(r.Status == decode.Grace, "the server is recovering from a restart")
	add(r.Holder.Addr.IsValid() && r.Glyph == summary.LockRefused, "held by "+report.ClientName(r.Holder))
	add(r.Holder.Addr.IsValid() && r.Glyph != summary.LockRefused, "delegated to "+report.ClientName(r.Holder))
	add(r.Kind == decode.KindOpen && r.Flags&decode.Creates != 0, "create")
	add(r.Delegated > 0, "got a delegation")
	add(r.Kind == decode.KindRecall, "the server wants the delegation back")
	add(r.Resent > 0, units.Count(r.Resent)+" resent")
	add(r.Kind == decode.KindWrite && r.Flags&decode.Stable != 0, "stable")
	add(r.Kind == decode.KindWrite && r.Flags&decode.Stable == 0, "unstable")
	add(r.Calls > 1 && r.Size > 0, callSize(r.Size)+" each")
	add(r.Bytes > 0, "bytes "+units.Count(r.Offset)+" to "+units.Count(r.EndOffset))
	add(r.Entries > 0, units.Plural(r.Entries, "entry"))
	add(r.Flags&decode.SetsSize != 0, "sets the size")
	add(r.Flags&decode.SetsTimes != 0, "sets the times")
	add(getAttrReasons[cause] != "" && r.Guessed == 0, getAttrReasons[cause])
	add(getAttrReasons[cause] != "" && r.Guessed > 0, getAttrReasons[cause]+" (a guess)")
	add(r.Calls == 1 && r.Age > 0, "attributes were "+units.Duration(r.Age)+" old")
	add((r.Kind == decode.KindGetAttr || r.Kind == decode.KindOpen) && r.Unchanged == r.Calls, "unchanged")
	add(r.Changed > 0, "changed by another client")
	return strings.Join(facts, ", ")
}

// callSize is exact, so that it can be held against wsize and rsize.
func callSize(bytes uint32) string {
	if bytes%1024 == 0 {
		return units.Count(bytes/1024) + " KiB"
	}
	return units.Count(bytes) + " B"
}

// storyTable writes the rows. On a screen too narrow for brackets, a flush's
// remark goes below its row.
func (s storyteller) storyTable(rows []storyRow) {
	const narrowestWhat = 24
	var time, took, frame, what, remark int
	for _, r := range rows {
		time, took, frame = max(time, len(r.time)), max(took, len(r.took)), max(frame, len(r.frame))
		if r.inFlush {
			what, remark = max(what, width(r.what.s)), max(remark, width(r.remark))
		}
	}
	left := time + took + frame + 6
	room := s.Width - left - remark - 4
	for i, r := range rows {
		figures := text{s: padLeft(r.time, time) + padLeft(r.took, took+2) + padLeft(r.frame, frame+2) + "  "}
		if i == 0 {
			figures.ink = strong
		}
		if r.inFlush && room >= narrowestWhat {
			s.bracketed(figures, r, min(what, room))
			continue
		}
		indent := left
		if s.Width-left < narrowestWhat && i > 0 { // The words go below the figures.
			s.line(figures)
			indent = time + 2
			figures = spaces(indent)
		}
		s.prose(figures, r.what.s, r.what.ink)
		s.prose(spaces(indent+2), r.remark, faint)
	}
}

// bracketed writes a row of a flush, with its part of the flush's bracket.
func (s storyteller) bracketed(figures text, r storyRow, room int) {
	lines := Wrap(r.what.s, room)
	for i, words := range lines {
		opens, closes := r.opens && i == 0, r.closes && i == len(lines)-1
		side := s.middle
		switch {
		case opens && closes:
			side = s.alone + " " + r.remark
		case opens:
			side = s.top + " " + r.remark
		case closes && r.opens:
			side = s.bottom
		case closes:
			side = s.bottom + " " + r.remark
		}
		s.line(figures, text{padRight(words, room+2), r.what.ink}, text{s: side})
		figures = spaces(width(figures.s))
	}
}

package terminal

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// cutAfter splits s after as many whole characters as fit in room columns.
func cutAfter(s string, room int) (head, tail string) {
	tail, state := s, -1
	for tail != "" {
		_, rest, w, next := uniseg.FirstGraphemeClusterInString(tail, state)
		room -= w
		if room < 0 {
			break
		}
		tail, state = rest, next
	}
	return s[:len(s)-len(tail)], tail
}

// keepStart shortens t to room columns by dropping its end.
func (s *screen) keepStart(t string, room int) string {
	if width(t) <= room {
		return t
	}
	if room < width(s.ellipsis) {
		return ""
	}
	head, _ := cutAfter(t, room-width(s.ellipsis))
	return head + s.ellipsis
}

// shorten fits a path in room columns. It drops the first directories or, if even
// the last name is too long, that name's middle.
func (s *screen) shorten(path string, room int) string {
	name := path[strings.LastIndex(strings.TrimSuffix(path, "/"), "/")+1:]
	switch {
	case width(path) <= room:
		return path
	case width(s.ellipsis+"/"+name) <= room:
		tail := s.keepEnd(path, room)
		return s.ellipsis + tail[max(strings.Index(tail, "/"), len(s.ellipsis)):]
	case width(name) <= room:
		return name
	}
	head, tail := cutAfter(name, room/3)
	return head + s.keepEnd(tail, room-width(head))
}

// keepEnd shortens t to room columns by dropping its start.
func (s *screen) keepEnd(t string, room int) string {
	excess := width(t) - room
	if excess <= 0 {
		return t
	}
	for drop := excess + width(s.ellipsis); ; drop++ {
		if _, tail := cutAfter(t, drop); tail == "" || width(s.ellipsis+tail) <= room {
			return s.ellipsis + tail
		}
	}
}

var unitWords = []string{"s", "ms", "B", "KB", "MB", "GB", "TB"}

// words splits a sentence at spaces, but keeps a figure with its unit.
func words(sentence string) []string {
	var list []string
	for word := range strings.SplitSeq(sentence, " ") {
		if len(list) > 0 && slices.Contains(unitWords, strings.TrimRight(word, ".,;:)")) {
			list[len(list)-1] += " " + word
		} else {
			list = append(list, word)
		}
	}
	return list
}

// wrap breaks a sentence into rows of at most room columns.
func wrap(sentence string, room int) []string {
	var rows []string
	row := ""
	for _, word := range words(sentence) {
		switch {
		case row == "":
			row = word
		case width(row+" "+word) <= room:
			row += " " + word
		default:
			rows, row = append(rows, row), word
		}
		for width(row) > room {
			head, tail := cutAfter(row, room)
			if head == "" {
				break
			}
			rows, row = append(rows, head), tail
		}
	}
	if row != "" {
		rows = append(rows, row)
	}
	return rows
}

func padLeft(s string, n int) string  { return spaces(n-width(s)).s + s }
func padRight(s string, n int) string { return s + spaces(n-width(s)).s }

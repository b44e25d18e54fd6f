package terminal

import (
	"regexp"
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

// dropDirectories fits a path in room columns by leaving out directories in its middle, and its
// first one only if need be. If even the last name is too long, it returns the path and false.
func (s *screen) dropDirectories(path string, room int) (short string, fits bool) {
	if width(path) <= room {
		return path, true
	}
	parts := strings.SplitAfter(strings.TrimSuffix(path, "/"), "/")
	first := 1
	if parts[0] == "/" {
		first = min(2, len(parts))
	}
	for _, kept := range []int{first, 0} {
		head := strings.Join(parts[:kept], "") + s.ellipsis + "/"
		for from := kept + 1; from < len(parts); from++ {
			if short := head + path[len(strings.Join(parts[:from], "")):]; width(short) <= room {
				return short, true
			}
		}
	}
	return path, false
}

// shorten fits a path in room columns. It drops directories or, if that is not enough, the middle of the last name.
func (s *screen) shorten(path string, room int) string {
	if short, fits := s.dropDirectories(path, room); fits {
		return short
	}
	name := lastName(path)
	if width(name) <= room {
		return name
	}
	head, tail := cutAfter(name, room/3)
	return head + s.keepEnd(tail, room-width(head))
}

// lastName keeps the slash that ends a directory's name.
func lastName(path string) string {
	return path[strings.LastIndex(strings.TrimSuffix(path, "/"), "/")+1:]
}

// placeName puts the name of a row in a cell of room columns or, if it is too long for that, on a line above the row.
func (s *screen) placeName(name string, isPath bool, room int) (above, cell string) {
	switch short, fits := s.dropDirectories(name, room); {
	case !isPath && width(name) > room:
		return name, ""
	case !fits:
		return s.shorten(name, max(s.Width-len(selected), 1)), ""
	default:
		return "", short
	}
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

// words splits a sentence at spaces, but keeps a figure with its unit, and a closing percentage with its word.
func words(sentence string) []string {
	var list []string
	for word := range strings.SplitSeq(sentence, " ") {
		closing := strings.HasSuffix(word, "%") && strings.HasSuffix(sentence, " "+word)
		if len(list) > 0 && (closing || slices.Contains(unitWords, strings.TrimRight(word, ".,;:)"))) {
			list[len(list)-1] += " " + word
		} else {
			list = append(list, word)
		}
	}
	return list
}

// Wrap breaks a sentence into rows of at most room columns.
func Wrap(sentence string, room int) []string {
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
			head, tail := breakWord(row, room)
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

// lastJoint matches up to the last slash of a path or underscore of a setting, or the last comma between mount options.
var lastJoint = regexp.MustCompile(`^(.+[/_]).|^(.+,)[a-z]`)

// breakWord splits a word that is longer than a row, at a joint if it has one.
func breakWord(word string, room int) (head, tail string) {
	head, tail = cutAfter(word, room)
	if joint := lastJoint.FindStringSubmatch(head); joint != nil {
		head = joint[1] + joint[2]
		tail = word[len(head):]
	}
	return head, tail
}

func padLeft(s string, n int) string  { return spaces(n-width(s)).s + s }
func padRight(s string, n int) string { return s + spaces(n-width(s)).s }

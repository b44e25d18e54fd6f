package mount

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// listed is a mount as some program lists it, with nothing checked yet.
type listed struct {
	source, dir, fstype, options string
	line                         int
	bare                         bool // It is only options, and they may not be all.
	fromStats                    bool // It is from mountstats, where the kernel leaves out the address.
	mayBeCut                     bool // It is in the order of findmnt, which cuts its lines to fit a terminal.
}

var (
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	// grepPrefix is the file's name and the line's number, as grep puts them before a line.
	grepPrefix = regexp.MustCompile(`^(/\S*?(fstab|mtab|mounts|mountinfo):)?(\d+:)?`)
	// sourceForm is host:/export, where an IPv6 address has brackets.
	sourceForm = regexp.MustCompile(`^(\[[^\]]+\]|[\pL\pN_.-]+):(/([^/].*)?)$`)
	// column is a field of findmnt --pairs.
	column = regexp.MustCompile(`^[A-Z_-]+="(.*)"$`)
)

// scan finds the NFS mounts in a text, and the lines that have only options and no address.
func scan(text string) (found, stray []listed, err error) {
	lines := lineBreak.Split(strings.TrimPrefix(text, "\ufeff"), -1)
	var heading *listed // a mount whose options are on a later line
	for i, line := range lines {
		words := wordsOf(line)
		if len(words) == 0 {
			continue
		}
		l, kind := recognize(words)
		l.line = i + 1
		if kind == flagsLine && heading != nil {
			heading.options, heading.fromStats = l.options, l.fromStats
			l = *heading
		}
		switch kind {
		case severalMounts:
			return nil, nil, fmt.Errorf("line %d has several mounts; keep the line breaks, with quotes as in \"$(grep nfs /proc/mounts)\"", l.line)
		case headingLine:
			if heading != nil {
				return nil, nil, noOptions(heading)
			}
			heading = &l
		case mountLine, flagsLine:
			found, heading = append(found, l), nil
		case optionsLine:
			stray = append(stray, l)
		default:
		}
	}
	if heading != nil {
		return nil, nil, noOptions(heading)
	}
	return found, stray, nil
}

func noOptions(l *listed) error {
	return fmt.Errorf("line %d names the mount %q, but its options do not follow", l.line, l.source)
}

// wordsOf returns the fields of a line up to any comment. A list that has spaces after its commas stays one field.
func wordsOf(line string) (words []string) {
	line = strings.TrimSpace(line)
	line = line[len(grepPrefix.FindString(line)):]
	for _, word := range splitUnquoted(line, unicode.IsSpace) {
		word = column.ReplaceAllString(word, "$1")
		switch last := len(words) - 1; {
		case strings.HasPrefix(word, "#"):
			return words
		case last >= 0 && (strings.HasSuffix(words[last], ",") || strings.HasPrefix(word, ",")):
			words[last] += word
		default:
			words = append(words, word)
		}
	}
	return words
}

type lineKind uint8

const (
	otherLine     lineKind = iota // another file system, a table's heading, or the command that was typed
	mountLine                     // a whole mount
	headingLine                   // a mount whose options follow, as in nfsstat -m and mountstats
	flagsLine                     // those options
	optionsLine                   // options alone
	severalMounts                 // lines that a shell has joined
)

// recognize tells what a line is by the fields that it has, since findmnt can put them in any order.
func recognize(words []string) (listed, lineKind) {
	if words[0] == "Flags:" || words[0] == "opts:" {
		return listed{options: strings.Join(words[1:], ","), fromStats: words[0] == "opts:"}, flagsLine
	}
	var l listed
	source := slices.IndexFunc(words, sourceForm.MatchString)
	if source >= 0 {
		l.source = words[source]
		if slices.ContainsFunc(words[source+1:], sourceForm.MatchString) {
			return l, severalMounts
		}
	}
	if on := slices.Index(words, "on"); source == 0 && on > 0 { // mount does not escape spaces.
		l.source = strings.Join(words[:on], " ")
	}
	dir := dirOf(words, &l)
	fstype := slices.IndexFunc(words, func(word string) bool { return word == "nfs" || word == "nfs4" })
	if fstype >= 0 {
		l.fstype = words[fstype]
	}
	l.options = optionsOf(words, source, fstype)
	l.mayBeCut = dir == 0
	list := splitOptions(l.options)
	switch {
	case source > 0 && (words[source-1] == "from" || words[0] == "device"):
		if words[0] == "device" && fstype < 0 {
			return l, otherLine
		}
		return l, headingLine
	case source >= 0 && (fstype >= 0 || words[0] == "mount" || slices.Contains(list, "nfs") || strings.HasPrefix(valueOf(list, "fstype"), "nfs")),
		fstype > 0 && l.options != "",
		valueOf(list, "addr") != "" && (valueOf(list, "retrans") != "" || len(words) == 1): // CIFS has an address too.
		return l, mountLine
	case source >= 0 && len(words) == 2 && dir < 0:
		return l, mountLine
	case source >= 0, dir >= 0, words[0] == "$", strings.HasSuffix(words[0], ":"), slices.Contains(words, "OPTIONS"):
		return l, otherLine
	}
	return listed{options: strings.Trim(strings.Join(words, ","), "()")}, optionsLine
}

// dirOf sets where a line's mount is mounted, and returns the index of that field, or -1.
func dirOf(words []string, l *listed) int {
	// findmnt draws a tree before the directory.
	const branches = "│├└─|`-"
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, branches), "/") })
	if at < 0 {
		return at
	}
	if at == 3 && slices.Contains(words[at+1:], "-") { // mountinfo has the root of the mount first.
		at++
	}
	l.dir = strings.TrimLeft(words[at], branches)
	if end := slices.Index(words, "type"); at > 0 && words[at-1] == "on" && end > at {
		l.dir = strings.Join(words[at:end], " ")
	}
	l.dir = linux.Unescape(l.dir)
	if strings.Trim(strings.Join(words[:at], ""), branches) == "" {
		return 0
	}
	return at
}

// optionsOf returns a line's list of options, given the indexes of its source and its type, or -1 for none.
func optionsOf(words []string, source, fstype int) string {
	var lists []string
	for i, word := range words {
		word = strings.TrimPrefix(strings.Trim(word, "()"), "-") // The dash is that of an automounter's map.
		switch {
		case i == source, i == fstype, strings.HasPrefix(word, "/"):
		case strings.ContainsAny(word, ",="),
			i > 0 && (i-1 == fstype || words[i-1] == "-o" || i-1 == source && len(words) == 2) && !strings.HasPrefix(words[i], "-"):
			lists = append(lists, word)
		}
	}
	return strings.Join(lists, ",")
}

// splitSource returns the host and the clean path of a source. findmnt adds the directory of a bind mount in brackets.
func splitSource(source string) (host, export string) {
	parts := sourceForm.FindStringSubmatch(source)
	if parts == nil {
		return "", ""
	}
	export = parts[2]
	if at := strings.Index(export, "[/"); at >= 0 && strings.HasSuffix(export, "]") {
		export = export[:at]
	}
	return parts[1], path.Clean(linux.Unescape(export))
}

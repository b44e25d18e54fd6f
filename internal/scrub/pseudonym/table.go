package pseudonym

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// The table is text, which docs/scrub.md describes. Its last line shows that it is whole.
const (
	firstWords = "nfssniff key "
	firstLine  = firstWords + "1"
	lastLine   = "end"
	preface    = `# Keep this file to yourself: it translates a scrubbed capture back.
# Each line has a kind of value, a pseudonym, and what that stands for.`

	// maxLine has room for two of the longest texts in a record, with every byte escaped.
	maxLine = 16 << 20
)

var laterVersion = regexp.MustCompile(`^` + firstWords + `\d+$`)

// Write writes the key with its table.
func (k *Key) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%s\nsecret %x\n", firstLine, preface, k.secret)
	for _, v := range slices.SortedFunc(maps.Keys(k.pseudonyms), func(a, b value) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.text, b.text)) }) {
		fmt.Fprintf(out, "%s %q %q\n", v.kind, v.kind.show(k.pseudonyms[v]), v.kind.show(v.text))
	}
	fmt.Fprintln(out, lastLine)
	return out.Flush()
}

// show spells a value as a report does.
func (of kind) show(text string) string {
	switch of {
	case ofHandle:
		return hex.EncodeToString([]byte(text))
	case ofAddress:
		address, _ := netip.AddrFromSlice([]byte(text)) // Only addresses are entered.
		return address.String()
	default:
		return text
	}
}

// parse undoes show. It returns "" if the text is no such value.
func (of kind) parse(text string) string {
	switch of {
	case ofName, ofContainer:
		return text
	case ofID:
		if _, isID := parseID(text); isID {
			return text
		}
	case ofHandle:
		if handle, err := hex.DecodeString(text); err == nil {
			return string(handle)
		}
	case ofAddress:
		address, _ := netip.ParseAddr(text) // An invalid one has no bytes.
		return string(address.AsSlice())
	default:
	}
	return ""
}

var errNoKey = fmt.Errorf("it is not a key, which is UTF-8 text that begins with %q", firstLine)

// Read reads what Write wrote, so that a further capture gets the same pseudonyms. An editor may have added space and comments.
func Read(r io.Reader) (*Key, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	var table reader
	for lines.Scan() {
		if err := table.take(lines.Text()); err != nil {
			return nil, err
		}
	}
	switch err := lines.Err(); {
	case err != nil && !errors.Is(err, bufio.ErrTooLong):
		return nil, err
	case !table.begun:
		return nil, errNoKey
	case err != nil:
		return nil, fmt.Errorf("line %d is too long", table.number+1)
	case !table.ended:
		return nil, errors.New("it is cut short")
	}
	return table.key, nil
}

// reader takes a table line by line.
type reader struct {
	key          *Key // nil until the secret has come
	number       int
	begun, ended bool
}

func (r *reader) take(line string) error {
	r.number++
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	switch {
	case line == "" || line[0] == '#':
	case !r.begun && line == firstLine:
		r.begun = true
	case !r.begun && laterVersion.MatchString(line):
		return errors.New("it is a key of a later version of nfssniff")
	case !r.begun:
		return errNoKey
	case r.key == nil:
		secret, err := hex.DecodeString(strings.TrimSpace(strings.TrimPrefix(line, "secret")))
		if err != nil || len(secret) != secretSize {
			return fmt.Errorf("line %d should have the secret", r.number)
		}
		r.key = withSecret(secret)
	case line == lastLine && !r.ended:
		r.ended = true
	case r.ended || !r.key.readEntry(line):
		return fmt.Errorf("line %d is damaged", r.number)
	}
	return nil
}

func (k *Key) readEntry(line string) bool {
	var of kind
	var pseudonym, original, more string
	if n, _ := fmt.Sscanf(line, "%s %q %q %s", &of, &pseudonym, &original, &more); n != 3 {
		return false
	}
	pseudonym, original = of.parse(pseudonym), of.parse(original)
	_, known := k.pseudonyms[value{of, original}]
	if original == "" || len(pseudonym) != len(original) || known || k.taken[value{of, pseudonym}] {
		return false
	}
	k.enter(of, original, pseudonym)
	return true
}

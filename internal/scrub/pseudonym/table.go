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
	"slices"
	"strconv"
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
	case ofName:
		return text
	case ofID:
		if _, err := strconv.ParseUint(text, 10, 32); err == nil {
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

// Read reads what Write wrote, so that a further capture gets the same pseudonyms.
func Read(r io.Reader) (*Key, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	lines.Scan()
	switch first := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); {
	case strings.HasPrefix(first, firstWords) && first != firstLine:
		return nil, errors.New("it is a key of a later version of nfssniff")
	case first != firstLine:
		return nil, cmp.Or(lines.Err(), fmt.Errorf("it is not a key, which is UTF-8 text that begins with %q", firstLine))
	}
	var k *Key
	ended := false
	for number := 2; lines.Scan(); number++ {
		switch line := strings.TrimSpace(lines.Text()); {
		case line == "" || line[0] == '#':
		case k == nil:
			secret, err := hex.DecodeString(strings.TrimPrefix(line, "secret "))
			if err != nil || len(secret) != secretSize {
				return nil, fmt.Errorf("line %d should have the secret", number)
			}
			k = withSecret(secret)
		case line == lastLine && !ended:
			ended = true
		case ended || !k.readEntry(line):
			return nil, fmt.Errorf("line %d is damaged", number)
		}
	}
	if !ended || lines.Err() != nil {
		return nil, cmp.Or(lines.Err(), errors.New("it is cut short"))
	}
	return k, nil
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

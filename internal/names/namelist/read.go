package namelist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nfssniff/nfssniff/internal/system/oserror"
)

// A list is refused if it has a longer line, or if there are more lists.
const (
	maxLine  = 1 << 20
	maxLists = math.MaxUint8
)

// Source is a list's file, and what the user said that it describes.
type Source struct {
	Path    string
	server  netip.Addr
	fsid    uint64
	hasFSID bool
}

// ParseSource reads FILE, ADDRESS=FILE or ADDRESS,FSID=FILE. Any other text
// with an equals sign is a file's name.
func ParseSource(text string) Source {
	binding, path, bound := strings.Cut(text, "=")
	address, fsidText, hasFSID := strings.Cut(binding, ",")
	server, addressErr := parseAddr(address)
	fsid, fsidErr := strconv.ParseUint(fsidText, 0, 64)
	if !bound || addressErr != nil || hasFSID && fsidErr != nil {
		return Source{Path: text}
	}
	return Source{path, server, fsid, hasFSID}
}

func parseAddr(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return addr.Unmap().WithZone(""), err
}

// Load reads the lists.
func Load(sources []Source) ([]*List, error) {
	if len(sources) > maxLists {
		return nil, fmt.Errorf("more than %d lists of names", maxLists)
	}
	var lists []*List
	for _, source := range sources {
		list, err := load(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Path, oserror.Cause(err))
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func load(source Source) (*List, error) {
	file, err := os.Open(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(source, file)
}

func read(source Source, r io.Reader) (*List, error) {
	b := &builder{List: &List{source: source, seed: maphash.MakeSeed()}}
	in := newLines(r)
	var err error
	switch {
	case !in.next():
		err = errors.New("the list of names is empty")
	case bytes.HasPrefix(bytes.TrimSpace(in.text), []byte(magic)):
		err = b.readHandles(in)
	default:
		err = b.readInodes(in)
	}
	switch {
	case errors.Is(in.scanner.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is too long: %s", in.number+1, wantedForms)
	case in.scanner.Err() != nil:
		return nil, in.scanner.Err()
	case err != nil:
		return nil, err
	}
	if source.server.IsValid() {
		b.servers = []netip.Addr{source.server}
	}
	b.finish()
	return b.List, nil
}

// lines yields the lines that are not blank, whatever saved them.
type lines struct {
	scanner *bufio.Scanner
	text    []byte
	number  int
	unended bool // the last line had no line break
}

func newLines(r io.Reader) *lines {
	in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	start, _ := in.Peek(in.Size()) // The scanner meets any error again.
	end := byte('\n')
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0 {
		end = '\r'
	}
	l := &lines{scanner: bufio.NewScanner(in)}
	l.scanner.Buffer(nil, maxLine)
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, end); i >= 0 {
			return i + 1, data[:i], nil
		}
		if !atEOF || len(data) == 0 {
			return 0, nil, nil
		}
		l.unended = len(bytes.TrimSpace(data)) > 0
		return len(data), data, nil
	})
	return l
}

func (l *lines) next() bool {
	for l.scanner.Scan() {
		l.number++
		l.text = bytes.TrimRight(l.scanner.Bytes(), "\r")
		if len(bytes.TrimSpace(l.text)) > 0 {
			return true
		}
	}
	return false
}

// cutField splits a line at the spaces or tabs after its first word.
func cutField(line []byte) (field, rest []byte) {
	line = bytes.TrimLeft(line, " \t")
	end := bytes.IndexAny(line, " \t")
	if end < 0 {
		return line, nil
	}
	return line[:end], bytes.TrimLeft(line[end:], " \t")
}

package namelist

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"strconv"
)

const (
	magic     = "nfssniff-names"
	version   = 1
	maxHandle = 128 // NFSv4's; those of NFSv3 are at most half of it
)

// Writer writes a list of handles and paths.
type Writer struct {
	out   *bufio.Writer
	line  []byte
	files int
}

// NewWriter begins the list of a server that has these addresses.
func NewWriter(w io.Writer, servers []netip.Addr) *Writer {
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, "%s %d\n", magic, version)
	for _, server := range servers {
		fmt.Fprintf(out, "server %s\n", server.Unmap().WithZone(""))
	}
	return &Writer{out: out}
}

// Add writes one file. The inode number is 0 if it is unknown.
func (w *Writer) Add(handle []byte, inode uint64, path string) error {
	w.line = fmt.Appendf(w.line[:0], "file %x %d ", handle, inode)
	for _, c := range []byte(path) {
		if c <= ' ' || c == '%' || c > '~' {
			w.line = fmt.Appendf(w.line, "%%%02X", c)
		} else {
			w.line = append(w.line, c)
		}
	}
	w.line = append(w.line, '\n')
	w.files++
	_, err := w.out.Write(w.line)
	return err
}

// Finish writes the line that shows the list to be whole.
func (w *Writer) Finish() error {
	fmt.Fprintf(w.out, "end %d\n", w.files)
	return w.out.Flush()
}

func (b *builder) readHandles(in *lines) error {
	b.byHandles = true
	_, rest := cutField(bytes.TrimSpace(in.text))
	if given, err := strconv.Atoi(string(rest)); err != nil || given < 1 {
		return fmt.Errorf("line %d: want %q", in.number, fmt.Sprint(magic, " ", version))
	} else if given > version {
		return fmt.Errorf("the list is of version %d, and this nfssniff reads up to version %d; upgrade nfssniff", given, version)
	}
	files := 0
	for in.next() {
		var err error
		switch word, rest := cutField(bytes.TrimSpace(in.text)); string(word) {
		case "server":
			var server netip.Addr
			server, err = parseAddr(string(rest))
			b.servers = append(b.servers, server)
		case "file":
			files++
			err = b.readFile(rest)
		case "end":
			return checkEnd(in, string(rest), files)
		default:
			if word[0] != '#' {
				err = errors.New("want server, file or end as its first word")
			}
		}
		if err != nil && !in.unended {
			return fmt.Errorf("line %d: %w", in.number, err)
		}
	}
	return fmt.Errorf("the list is cut short after line %d; run 'nfssniff names' again", in.number)
}

func (b *builder) readFile(fields []byte) error {
	hexHandle, rest := cutField(fields)
	number, escaped := cutField(rest)
	var room [maxHandle]byte
	handle, handleErr := hex.AppendDecode(room[:0], hexHandle)
	inode, inodeErr := strconv.ParseUint(string(number), 10, 64)
	path, pathErr := url.PathUnescape(string(escaped))
	if handleErr != nil || inodeErr != nil || pathErr != nil || len(handle) > maxHandle || path == "" {
		return errors.New("want 'file HANDLE INODE PATH'")
	}
	return b.add([]byte(path), handle, inode)
}

func checkEnd(in *lines, count string, files int) error {
	if count != strconv.Itoa(files) {
		return fmt.Errorf("line %d: want 'end %d', so the list is cut short or was edited", in.number, files)
	}
	if in.next() {
		return fmt.Errorf("line %d: text after the end of the list; give each list its own --names", in.number)
	}
	return nil
}

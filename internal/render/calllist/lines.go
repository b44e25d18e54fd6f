package calllist

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/format/units"
)

// flushBytes is how much is gathered for one write.
const flushBytes = 64 << 10

// lines is the Writer of every format that has a line for each row.
type lines struct {
	out       io.Writer
	header    []byte // held back until there is a row or the end, as a bad input has neither
	buf       []byte
	appendRow func(dst []byte, row *Row) []byte
}

func (l *lines) Write(row *Row) error {
	l.addHeader()
	l.buf = l.appendRow(l.buf, row)
	if len(l.buf) < flushBytes {
		return nil
	}
	return l.Flush()
}

func (l *lines) Flush() error {
	if len(l.buf) == 0 {
		return nil
	}
	_, err := l.out.Write(l.buf)
	l.buf = l.buf[:0]
	return err
}

func (l *lines) End() error {
	l.addHeader()
	return l.Flush()
}

func (l *lines) addHeader() {
	if l.header != nil {
		l.buf, l.header = l.header, nil
	}
}

// appendSeconds writes nanoseconds exactly, which a float64 cannot do for a
// date: with six decimals if that is enough, and otherwise nine.
func appendSeconds(dst []byte, nanos int64) []byte {
	if nanos%1000 == 0 {
		return units.AppendDecimal(dst, nanos/1000, 1e6)
	}
	return units.AppendDecimal(dst, nanos, 1e9)
}

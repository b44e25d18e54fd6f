package render

import (
	"bufio"
	"io"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// TimelineJSON writes one object a line, for each file that had a call. There
// may be millions, so it appends each by hand.
func TimelineJSON(w io.Writer, r *pipeline.Result) error {
	out := bufio.NewWriterSize(w, 1<<16)
	var line jsonLine
	for h := range r.Summary.Histories {
		line = line[:0].history(h)
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// jsonLine is JSON under construction. Its methods take a key with its punctuation.
type jsonLine []byte

func (l jsonLine) raw(s string) jsonLine { return append(l, s...) }

func (l jsonLine) count(key string, n uint64) jsonLine { return strconv.AppendUint(l.raw(key), n, 10) }

// seconds keeps every nanosecond, which a float64 since the epoch would not.
func (l jsonLine) seconds(key string, nanos int64) jsonLine {
	l = l.raw(key)
	size := uint64(nanos)
	if nanos < 0 {
		l, size = l.raw("-"), -size
	}
	l = l.count("", size/1e9)
	point := len(l)
	l = l.count("", size%1e9+1e9)
	l[point] = '.'
	for len(l) > point+2 && l[len(l)-1] == '0' {
		l = l[:len(l)-1]
	}
	return l
}

func (l jsonLine) history(h *summary.History) jsonLine {
	if l = l.raw(`{"path":`); len(h.Path) > 0 {
		l = safe.AppendJSON(l, h.Path)
	} else {
		l = l.raw("null")
	}
	if h.Server.IsValid() {
		l = append(h.Server.AppendTo(l.raw(`,"server":"`)), '"')
	} else {
		l = l.raw(`,"server":null`)
	}
	if h.Inode != 0 {
		l = l.count(`,"inode":`, h.Inode)
	} else {
		l = l.raw(`,"inode":null`)
	}
	l = strconv.AppendBool(l.raw(`,"directory":`), h.IsDir)
	l = l.seconds(`,"wait":`, h.Wait).count(`,"calls":`, h.Calls).
		count(`,"read_bytes":`, h.Read).count(`,"written_bytes":`, h.Written).
		count(`,"getattrs":{"expired":`, uint64(h.GetAttrs.Expired)).count(`,"open":`, uint64(h.GetAttrs.Open)).
		count(`,"uncached":`, uint64(h.GetAttrs.Uncached)).count(`,"other":`, uint64(h.GetAttrs.Other)).
		raw(`},"flushes":[`)
	for i := range h.Flushes {
		if i > 0 {
			l = l.raw(",")
		}
		l = l.flush(&h.Flushes[i])
	}
	return l.count(`],"flushes_left_out":`, uint64(h.FlushesLeftOut)).count(`,"folded_files":`, h.Folded).raw("}\n")
}

func (l jsonLine) flush(f *summary.Flush) jsonLine {
	if cause := f.Cause.String(); cause != "" {
		l = l.raw(`{"cause":"`).raw(cause).raw(`"`)
	} else {
		l = l.raw(`{"cause":null`)
	}
	l = strconv.AppendBool(l.raw(`,"close_seen":`), f.CloseSeen)
	return l.seconds(`,"time":`, f.Time).seconds(`,"seconds":`, f.Took).
		count(`,"writes":`, uint64(f.Writes)).count(`,"commits":`, uint64(f.Commits)).
		count(`,"bytes":`, f.Bytes).count(`,"frame":`, f.Frame).raw("}")
}

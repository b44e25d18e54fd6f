package jsonreport

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Timeline writes one object a line, for each file that had a call.
func Timeline(w io.Writer, r *report.Report) error {
	var line []byte
	for h := range r.Summary.Histories {
		line = append(appendValue(line[:0], object{
			{"path", orNull(len(h.Path) > 0, h.Path)}, {"server", h.Server}, {"inode", orNull(h.Inode != 0, h.Inode)},
			{"directory", h.IsDir}, {"wait", seconds(h.Wait)}, {"calls", h.Calls}, {"read_bytes", h.Read}, {"written_bytes", h.Written},
			{"getattrs", getAttrsJSON(h.GetAttrs)}, {"flushes", each(h.Flushes, flushJSON)},
			{"flushes_left_out", h.FlushesLeftOut}, {"folded_files", h.Folded},
		}), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func getAttrsJSON(g summary.GetAttrs) object {
	return object{{"expired", g.Expired}, {"open", g.Open}, {"uncached", g.Uncached}, {"invalidated", g.Invalidated}, {"other", g.Other}}
}

func flushJSON(f summary.Flush) object {
	return object{
		{"cause", orNull(f.Cause != event.NoCause, f.Cause.String())}, {"close_seen", f.CloseSeen},
		{"time", seconds(f.Time)}, {"seconds", seconds(f.Took)},
		{"writes", f.Writes}, {"commits", f.Commits}, {"bytes", f.Bytes}, {"frame", f.Frame},
	}
}

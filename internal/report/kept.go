package report

import (
	"fmt"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/recorder"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// KeptHeading is the lines above the report on a kept capture. They give what the live analysis
// found, since it may have needed more than the kept minutes for that.
func KeptHeading(k recorder.Kept) []string {
	lines := []string{fmt.Sprintf("%s has the packets from %s to %s. They were kept because of:",
		k.Path, time.Unix(0, k.From).Format(time.DateTime), logTime(k.To))}
	for _, news := range k.News {
		lines = append(lines, "  "+news)
	}
	if k.MoreNews > 0 {
		lines = append(lines, "  and "+units.Count(k.MoreNews)+" more")
	}
	if k.Late {
		lines = append(lines, "The start of the fault had already been overwritten. A larger -C or -W would have kept it.")
	}
	if k.Failed {
		lines = append(lines, "The capture ends early, since the rest could not be written. The disk may have been full.")
	} else if k.Full {
		lines = append(lines, "The capture ends early, since one fault may take only half of --keep.")
	}
	for i, line := range lines {
		lines[i] = safe.Text(line)
	}
	return lines
}

// Recording says where a recorder writes, and how much.
func Recording(r *recorder.Recorder, o *recorder.Options) (lines []string) {
	if o.Files == 0 {
		lines = append(lines, fmt.Sprintf("saving to %s in files of up to %s; without -W, none is ever deleted", r.Pattern(), units.Bytes(o.FileSize)))
	} else {
		lines = append(lines, fmt.Sprintf("saving to %s, keeping the latest %s of up to %s each", r.Pattern(), units.Plural(o.Files, "file"), units.Bytes(o.FileSize)))
	}
	if o.Keep > 0 {
		lines = append(lines, fmt.Sprintf("the minutes around each fault go to %s, up to %s in all", r.Folder(), units.Bytes(o.Keep)))
	}
	if size := o.FileSize*int64(o.Files) + o.Keep; size > r.Room() {
		lines = append(lines, fmt.Sprintf("warning: that is %s, and the disk has room for only %s; lower -C, -W or --keep", units.Bytes(size), units.Bytes(r.Room())))
	}
	return lines
}

// Recorded says what a recorder has left behind.
func Recorded(r *recorder.Recorder, c recorder.Counts) (lines []string) {
	deleted := func(n int) string {
		if n == 0 {
			return ""
		}
		return ", and deleted " + units.Plural(n, "old file") + " to make room"
	}
	if c.Made > 0 {
		lines = append(lines, "wrote "+units.Plural(c.Made, "file")+" as "+r.Pattern()+deleted(c.Deleted))
	}
	if c.Kept > 0 {
		lines = append(lines, "kept "+units.Plural(c.Kept, "capture")+" of faults, with reports, in "+r.Folder()+deleted(c.Evicted))
	}
	return lines
}

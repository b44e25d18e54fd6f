package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/recorder"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/render/top"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

const (
	// With one file, the ring would be empty each time that it turned. The other bound is dumpcap's.
	leastRingFiles, mostRingFiles = 2, 100_000
	keptReportWidth               = 100
)

// recording is the flight recorder of live: its flags, and then the recorder with the alarm that tells it of faults.
type recording struct {
	fileSize, keep byteSize
	files          number

	job      pipeline.Job // for the reports on kept files
	keeping  func(path string)
	recorder *recorder.Recorder // nil without -C
	alarm    *top.Announcer
	shift    int64 // from the packets' times to those of the analysis
}

func (r *recording) addFlags(flags *pflag.FlagSet) {
	r.files = number{least: leastRingFiles, most: mostRingFiles}
	flags.VarP(&r.fileSize, "file-size", "C", "with -w, begin a new file at this size, such as 2G; a bare number is in millions of bytes, as in tcpdump")
	flags.VarP(&r.files, "file-count", "W", "with -C, keep only this many files, by deleting the oldest")
	flags.Var(&r.keep, "keep", "with -C, the disk space for the minutes around faults, which are saved apart; 0 saves none (default -C times -W)")
}

// check also sets the default of --keep. isOther says that the path is there, and is no regular file.
func (r *recording) check(changed func(string) bool, path string, isOther bool) error {
	switch {
	case !changed("file-size") && (changed("file-count") || changed("keep")):
		return errors.New("-W and --keep need -C, the size of each file, as in: -C 100 -W 10")
	case !changed("file-size"):
		return nil
	case r.fileSize < recorder.MinFileSize:
		return fmt.Errorf("-C: want at least %s", units.Bytes(recorder.MinFileSize))
	case r.keep != 0 && r.keep < recorder.MinKeep:
		return fmt.Errorf("--keep: want 0, or at least %s", units.Bytes(recorder.MinKeep))
	case isOther || os.IsPathSeparator(path[len(path)-1]):
		return fmt.Errorf("with -C, the files are named after that of -w, and %s is not a file; give a name such as /var/tmp/nfs.pcapng", path)
	case !changed("keep") && r.files.value > 0:
		r.keep = max(r.fileSize*byteSize(r.files.value), recorder.MinKeep)
	}
	return nil
}

func (l *liveOptions) openRecorder(source capture.Source, owner *privilege.Account, alert func(error)) (savefile.Saver, error) {
	r := &l.recording
	o := recorder.Options{
		Path: l.write, FileSize: int64(r.fileSize), Files: r.files.value, Keep: int64(r.keep), Account: owner,
		Spare: func(path string) bool { return output.IsInput(path, l.read, l.stdin) },
		Stats: source.Stats, Report: l.reportOnKept, Keeping: r.keeping, Failed: alert,
	}
	if l.capturing() {
		o.Account = privilege.Successor(owner)
	}
	var err error
	r.recorder, err = recorder.Open(o)
	if err != nil {
		return nil, err
	}
	r.alarm = top.NewAlarm(func(f *diagnose.Finding, line string) {
		r.recorder.Keep(recorder.Fault{Kind: f.Kind, From: f.From - r.shift, To: f.To - r.shift, News: line})
	})
	for _, line := range report.Recording(r.recorder, &o) {
		l.say("%s", line)
	}
	if l.noContents && !savefile.IsCompressed(l.write) {
		l.say("zeros take the place of the contents; to save their room, end the name of -w in .zst")
	}
	return r.recorder, nil
}

// update tells the recorder of faults.
func (r *recording) update(m *analyze.Moment) {
	if r.recorder == nil || r.keep == 0 {
		return
	}
	r.shift = m.Health.Shift
	r.alarm.Update(m)
	if r.alarm.InOutage() {
		r.recorder.Prolong(m.Now - r.shift)
	}
}

// finish tells it of those that only the end of the capture has shown.
func (r *recording) finish(result *analyze.Result) {
	if r.recorder != nil {
		r.shift = result.Health.Shift
		r.alarm.Finish(result.Findings)
	}
}

// endRecording waits for the last reports, and says what has been saved.
func (l *liveOptions) endRecording() {
	if r := l.recording.recorder; r != nil {
		for _, line := range report.Recorded(r, r.End()) {
			l.say("%s", line)
		}
	}
}

// reportOnKept writes to memory, which cannot fail. The report is on the whole file, whatever the filter.
func (l *liveOptions) reportOnKept(w io.Writer, kept recorder.Kept, packets *io.SectionReader) {
	_, _ = fmt.Fprintf(w, "%s\n\n", strings.Join(report.KeptHeading(kept), "\n"))
	job := l.recording.job
	job.Input, job.LocalPaths, job.Filter = pipeline.Section(kept.Path, packets), true, filter.Filter{}
	result, err := pipeline.Report(context.Background(), job, pipeline.ReportOptions{View: l.view()})
	switch {
	case err != nil:
		_, _ = fmt.Fprintln(w, safe.Text(err.Error()))
	case !result.Empty():
		_ = terminal.Report(w, report.New(result), terminal.Style{Width: keptReportWidth, ASCII: l.ascii})
	}
}

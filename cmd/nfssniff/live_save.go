package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/ring"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/names/namelist"
	"github.com/nfssniff/nfssniff/internal/scrub"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

func (l *liveOptions) checkWrite() error {
	for _, name := range []string{"no-contents", "file-size", "file-count", "keep"} {
		if flag := l.command.Flags().Lookup(name); flag != nil && flag.Changed && l.write == "" {
			return fmt.Errorf("%s is about the saved packets, so it needs -w and a file name", flagName(flag))
		}
	}
	switch {
	case !l.command.Flags().Changed("write"):
		return nil
	case l.write == "":
		return errors.New("-w: want a file name")
	case l.write == "-" || output.IsStream(l.write, l.stdout):
		return errors.New("-w needs a file of its own, as standard output is for the report")
	case output.IsInput(l.write, l.read, l.stdin):
		return fmt.Errorf("-w %s would overwrite the capture", l.write)
	case slices.ContainsFunc(l.names, func(list string) bool { return output.SamePlace(l.write, namelist.ParseSource(list).Path) }):
		return fmt.Errorf("-w %s would overwrite the list of names", l.write)
	case output.SamePlace(l.write, l.output):
		return fmt.Errorf("-w and -o both name %s", l.write)
	}
	info, err := os.Stat(l.write)
	return l.recording.check(l.command.Flags().Changed, l.write, err == nil && !info.Mode().IsRegular())
}

// save puts the file or the ring of -w behind the feed.
func (l *liveOptions) save(in *feed, owner *privilege.Account, alert func(error)) error {
	open := in.Open
	source, err := open(new(capture.Progress)) // A missing capture must not cost an old file.
	if err != nil {
		return err
	}
	saver, err := l.openSaver(source, owner, alert)
	if err != nil {
		return errors.Join(err, source.Close())
	}
	sink := savefile.Pace(saver, source.Stats)
	if l.noContents {
		sink = scrub.New(scrub.Options{Live: in.Stream}, sink)
	}
	saving := false
	in.Open = func(progress *capture.Progress) (capture.Source, error) {
		if saving { // --file reads a file twice.
			return open(progress)
		}
		saving = true
		return savefile.Tee(source, sink, saver), nil
	}
	return nil
}

func (l *liveOptions) openSaver(source capture.Source, owner *privilege.Account, alert func(error)) (savefile.Saver, error) {
	if l.recording.fileSize > 0 {
		return l.openRecorder(source, owner, alert)
	}
	file, err := savefile.Create(l.write, owner)
	if err != nil {
		return nil, err
	}
	file.Failed = alert
	if l.noContents {
		file.Declare(scrub.Link)
	} else if l.capturing() {
		file.Declare(ring.Link)
	}
	return file, nil
}

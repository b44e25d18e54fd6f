package main

import (
	"errors"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/ring"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// openOutputs opens the files of -o and -w. The second is emptied, so it comes last.
func (l *liveOptions) openOutputs(in *feed, watch *watch) (target *output.Target, err error) {
	owner := privilege.SudoUser(l.getenv)
	if privilege.IsRoot() && (l.capturing() || owner != nil) {
		target, err = output.OpenHeld(l.output, l.stdout, owner.Give)
	} else {
		target, err = output.Open(l.output, l.stdout)
	}
	if err != nil || l.write == "" {
		return target, err
	}
	if err := l.save(in, owner, watch); err != nil {
		target.Discard()
		return nil, err
	}
	return target, nil
}

// save puts the file of -w behind the feed.
func (l *liveOptions) save(in *feed, owner *privilege.Account, watch *watch) error {
	open := in.Open
	source, err := open(new(capture.Progress)) // A missing capture must not cost an old file.
	if err != nil {
		return err
	}
	file, err := savefile.Create(l.write, owner)
	if err != nil {
		return errors.Join(err, source.Close())
	}
	file.Failed = watch.alert
	if l.capturing() {
		file.Declare(ring.Link)
	}
	saving := false
	in.Open = func(progress *capture.Progress) (capture.Source, error) {
		if saving { // --file reads a file twice.
			return open(progress)
		}
		saving = true
		return file.Tee(source), nil
	}
	return nil
}

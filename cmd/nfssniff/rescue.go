package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// rescueOnceStopped keeps a result that cannot be made again. Ctrl-C ends a whole pipeline, so the reader in
// "| tee FILE" is gone before the result is written. When ssh drops, standard error has gone too.
func (o *options) rescueOnceStopped(ctx context.Context, target *output.Target) {
	interrupt.OutliveReaders()
	target.Rescue = func() io.Writer {
		if ctx.Err() == nil {
			return nil
		}
		if _, err := fmt.Fprintln(o.stderr, "nfssniff: the output's reader has gone, so the result follows here"); err == nil {
			return o.stderr
		}
		return o.rescueFile()
	}
}

// rescueFile makes a private file in the working directory, or else among the temporary files.
// It stays open until the process ends.
func (o *options) rescueFile() io.Writer {
	extension := o.outputFormat()
	if extension == formatText {
		extension = "txt"
	}
	for _, directory := range []string{".", os.TempDir()} {
		if file, err := os.CreateTemp(directory, "nfssniff-"+time.Now().Format("20060102-150405")+"-*."+extension); err == nil {
			return file
		}
	}
	return o.stderr // Writing there fails, so the exit status shows the loss.
}

package walk

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/vmware/go-nfs-client/nfs"
)

const (
	procGetAttr = 1
	procReadDir = 16

	statusBusy status = 10008 // NFS3ERR_JUKEBOX
	busyTries         = 4
	busyPause         = 250 * time.Millisecond

	maxHandle = 64
	// pageBytes is the size of reply that a listing asks for.
	pageBytes = 32 << 10
)

func validHandle(handle []byte) bool { return len(handle) > 0 && len(handle) <= maxHandle }

// position is where the reading of a directory goes on.
type position struct {
	Handle           []byte
	Cookie, Verifier uint64
}

// ask makes one NFS call and decodes the start of its results. A refusal is a status.
func (x *Export) ask(ctx context.Context, procedure uint32, args any, results ...any) (io.Reader, error) {
	for try := 1; ; try++ {
		if err := x.limiter.Wait(ctx); err != nil {
			return nil, err
		}
		reply, err := x.files.call(ctx, procedure, args)
		if err != nil {
			return nil, err
		}
		var code uint32
		switch err := x.files.read(reply, &code); {
		case err != nil:
			return nil, err
		case code == nfs.NFS3Ok:
			return reply, x.files.read(reply, results...)
		case status(code) != statusBusy || try == busyTries:
			return nil, status(code)
		}
		select {
		case <-ctx.Done():
		case <-time.After(busyPause * time.Duration(try)):
		}
	}
}

// readPage returns the next entries of a directory, and moves the position past them.
func (x *Export) readPage(ctx context.Context, at *position) (entries []nfs.EntryPlus, end bool, err error) {
	reply, err := x.askForPage(ctx, at)
	for err == nil {
		var more bool
		err = x.files.read(reply, &more)
		if err != nil {
			break
		}
		if !more {
			err = x.files.read(reply, &end)
			break
		}
		var e nfs.EntryPlus
		if x.plainOnly {
			err = x.files.read(reply, &e.FileId, &e.FileName, &e.Cookie)
		} else {
			err = x.files.read(reply, &e)
		}
		entries, at.Cookie = append(entries, e), e.Cookie
	}
	return entries, end, err
}

func (x *Export) askForPage(ctx context.Context, at *position) (io.Reader, error) {
	if !x.plainOnly {
		reply, err := x.ask(ctx, nfs.NFSProc3ReadDirPlus, struct {
			At                 position
			DirCount, MaxCount uint32
		}{*at, pageBytes, pageBytes}, new(nfs.PostOpAttr), &at.Verifier)
		if !errors.Is(err, status(nfs.NFS3ErrNotSupp)) && !errors.Is(err, errNoProcedure) {
			return reply, err
		}
		x.plainOnly = true
	}
	return x.ask(ctx, procReadDir, struct {
		At    position
		Count uint32
	}{*at, pageBytes}, new(nfs.PostOpAttr), &at.Verifier)
}

// complete asks for the handle and attributes that a listing left out.
func (x *Export) complete(ctx context.Context, dir []byte, e *nfs.EntryPlus) (err error) {
	if !validHandle(e.Handle.FH) {
		_, err = x.ask(ctx, nfs.NFSProc3Lookup, nfs.Diropargs3{FH: dir, Filename: e.FileName}, &e.Handle.FH, &e.Attr)
		if err == nil && !validHandle(e.Handle.FH) {
			err = status(nfs.NFS3ErrBadHandle)
		}
	}
	if err == nil && !e.Attr.IsSet {
		_, err = x.ask(ctx, procGetAttr, e.Handle.FH, &e.Attr.Attr)
	}
	return err
}

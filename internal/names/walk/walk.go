package walk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/go-nfs-client/nfs"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Reasons to skip that are not a server's refusal.
var (
	errEndless = skip{errors.New("the server's listing of it never ends")}
	errDeep    = skip{errors.New("it is nested too deeply")}
	errName    = skip{errors.New("that is not a file's name")}
)

type skip struct{ error }

// Visit is told of each file, after the directory that it is in.
type Visit func(handle []byte, inode uint64, path string) error

// Skipped counts what could not be read.
type Skipped struct {
	Count int
	First error
}

// Stats are the counts of a walk.
type Stats struct {
	Names       int
	Directories Skipped
	Files       Skipped
}

type identity struct{ fsid, inode uint64 }

type directory struct {
	handle []byte
	path   string
	identity
}

type walker struct {
	*Export
	visit   Visit
	stats   Stats
	entered map[string]bool // by handle
	above   []identity      // a server may have many handles for one directory
}

// Walk visits every file that it can reach. It follows no symbolic link, and
// enters no directory twice.
func (x *Export) Walk(ctx context.Context, visit Visit) (Stats, error) {
	w := walker{Export: x, visit: visit, entered: map[string]bool{}}
	var attr nfs.Fattr
	_, err := x.ask(ctx, procGetAttr, x.root, &attr)
	if err == nil {
		err = w.emit(x.root, attr.Fileid, x.options.Export)
	}
	if err == nil {
		err = w.enter(ctx, directory{x.root, x.options.Export, identity{attr.FSID, attr.Fileid}})
	}
	if errors.Is(err, errEndless) {
		err = w.stats.Directories.tolerate(x.options.Export, err)
	}
	refusal, refused := errors.AsType[status](err)
	if refused && refusal.denied() {
		err = fmt.Errorf("uid %d may not read it: %w; try sudo, or --uid and --gid", x.options.UID, err)
	}
	x.broken = err != nil && !refused
	return w.stats, err
}

func (w *walker) emit(handle []byte, inode uint64, path string) error {
	w.stats.Names++
	return w.visit(handle, inode, path)
}

// tolerate counts an error that concerns one path only, and returns any other.
func (s *Skipped) tolerate(path string, err error) error {
	if !errors.As(err, new(status)) && !errors.As(err, new(skip)) {
		return err
	}
	s.Count++
	if s.First == nil {
		s.First = fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (w *walker) enter(ctx context.Context, dir directory) error {
	if w.entered[string(dir.handle)] || dir.inode != 0 && slices.Contains(w.above, dir.identity) {
		return nil
	}
	if len(w.above) >= tree.MaxDepth {
		return errDeep
	}
	w.entered[string(dir.handle)] = true
	below, listErr := w.list(ctx, dir)
	if err := new(Skipped).tolerate(dir.path, listErr); err != nil {
		return err
	}
	w.above = append(w.above, dir.identity)
	for _, next := range below {
		if err := w.stats.Directories.tolerate(next.path, w.enter(ctx, next)); err != nil {
			return err
		}
	}
	w.above = w.above[:len(w.above)-1]
	return listErr
}

// list visits a directory's entries, and returns the directories among them.
func (w *walker) list(ctx context.Context, dir directory) (below []directory, _ error) {
	at := position{Handle: dir.handle}
	asked := map[uint64]bool{}
	for !asked[at.Cookie] {
		asked[at.Cookie] = true
		entries, end, err := w.readPage(ctx, &at)
		if err != nil {
			return below, err
		}
		for i := range entries {
			below, err = w.take(ctx, dir, &entries[i], below)
			if err != nil {
				return below, err
			}
		}
		if end {
			return below, nil
		}
	}
	return below, errEndless
}

// take visits one entry, and adds it to below if it is a directory.
func (w *walker) take(ctx context.Context, dir directory, e *nfs.EntryPlus, below []directory) ([]directory, error) {
	if e.FileName == "." || e.FileName == ".." {
		return below, nil
	}
	path := strings.TrimSuffix(dir.path, "/") + "/" + e.FileName
	if e.FileName == "" || strings.Contains(e.FileName, "/") {
		return below, w.stats.Files.tolerate(path, errName)
	}
	if err := w.complete(ctx, dir.handle, e); err != nil {
		return below, w.stats.Files.tolerate(path, err)
	}
	attr := &e.Attr.Attr
	if attr.Type == nfs.NF3Dir {
		below = append(below, directory{e.Handle.FH, path, identity{attr.FSID, attr.Fileid}})
	}
	return below, w.emit(e.Handle.FH, attr.Fileid, path)
}

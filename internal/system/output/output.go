// Package output opens the place where a result goes.
package output

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/nfssniff/nfssniff/internal/system/oserror"
)

// Target is standard output, a device, a pipe, or a file that changes only once
// the result is whole. End it with Commit or Discard.
type Target struct {
	out  io.Writer
	name string   // for messages
	file *os.File // if it is ours to close

	// If file is temporary, it takes the place of path. It may have no name until Commit.
	path, temporary string

	// Rescue, if set, is called if a pipe's reader or a terminal has gone before the first byte.
	// It returns where the result goes instead, or nil.
	Rescue func() io.Writer
	begun  bool
}

// Open prepares to write to path. "" and "-" mean stdout.
func Open(path string, stdout io.Writer) (*Target, error) { return open(path, stdout, 0o777) }

// OpenPrivate is Open for a file that only its owner may read, from its creation on, whatever its permissions were.
func OpenPrivate(path string) (*Target, error) { return open(path, io.Discard, 0o600) }

// open gives a file no permissions but those that are allowed.
func open(path string, stdout io.Writer, allowed fs.FileMode) (*Target, error) {
	info, err := os.Stat(path)
	if path == "" || path == "-" || err == nil && isFile(stdout, info) {
		return &Target{out: stdout, name: "standard output"}, nil
	}
	t := &Target{name: path}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = t.createBeside(followLinks(path), 0o666&allowed)
	case err == nil && info.Mode().IsRegular():
		err = t.replace(path, info.Mode().Perm()&allowed)
	case err == nil:
		t.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		t.Discard()
		return nil, t.describe(err)
	}
	t.out = t.file
	return t, nil
}

// replace keeps the file's permissions, and any symbolic link to it.
func (t *Target) replace(path string, perm fs.FileMode) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	// A rename would replace even a file that is read-only.
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(old.Close(), t.createBeside(path, perm)); err != nil {
		return err
	}
	_ = t.file.Chmod(perm) // This undoes the umask, where the file system has permissions.
	return nil
}

var tryUnnamed = createUnnamed // tests take it away

func (t *Target) createBeside(path string, perm fs.FileMode) (err error) {
	t.path = path
	t.file = tryUnnamed(filepath.Dir(path), perm)
	if t.file == nil {
		t.temporary = nameBeside(path)
		t.file, err = os.OpenFile(t.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	}
	return err
}

func nameBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".nfssniff-"+rand.Text())
}

func (t *Target) Write(p []byte) (int, error) {
	n, err := t.out.Write(p)
	first := !t.begun && n == 0
	t.begun = true
	if first && t.Rescue != nil && (errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.EIO)) {
		if spare := t.Rescue(); spare != nil {
			t.out = rescued{spare}
			return t.Write(p)
		}
	}
	return n, t.describe(err)
}

// rescued is the last place for a result. So EPIPE there does not mean that a reader had all that it wanted.
type rescued struct{ io.Writer }

func (r rescued) Write(p []byte) (int, error) {
	n, err := r.Writer.Write(p)
	if err != nil {
		return n, errors.New("its reader has gone")
	}
	return n, nil
}

// Replaces reports whether nothing shows at the target until Commit.
func (t *Target) Replaces() bool {
	_, isHeld := t.out.(*held)
	return isHeld || t.path != ""
}

// Commit ends a whole result.
func (t *Target) Commit() error {
	if t.file == nil {
		return nil
	}
	var err error
	if t.path != "" {
		err = t.file.Sync()
		if err == nil && t.temporary == "" {
			t.temporary = nameBeside(t.path)
			err = giveName(t.file, t.temporary)
		}
	} else if h, ok := t.out.(*held); ok {
		err = h.writeOver(t.file)
	}
	if err == nil {
		err = t.file.Close()
	}
	if err == nil && t.path != "" {
		err = os.Rename(t.temporary, t.path)
	}
	if err == nil {
		t.file = nil
	}
	return t.describe(err)
}

// Discard leaves a file as it was. After Commit has succeeded, it does nothing.
func (t *Target) Discard() {
	if t.file == nil {
		return
	}
	_ = t.file.Close() // The error that led here is the one to report.
	if t.temporary != "" {
		_ = os.Remove(t.temporary)
	} else if h, ok := t.out.(*held); ok && h.created {
		_ = os.Remove(t.file.Name())
	}
	t.file = nil
}

// describe names the target in an error, in place of its temporary file.
func (t *Target) describe(err error) error {
	if err == nil {
		return nil
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", t.name, oserror.Cause(err))
}

// held is a result on its way to a file that is already open.
type held struct {
	bytes.Buffer
	created bool
}

// OpenHeld is Open for a process that is about to lose the right to rename
// files. It opens the file itself now, and Commit writes the whole result into
// it. If the file is new, it is passed to created.
func OpenHeld(path string, stdout io.Writer, created func(*os.File)) (*Target, error) {
	info, err := os.Stat(path)
	if path == "" || path == "-" || err == nil && (!info.Mode().IsRegular() || isFile(stdout, info)) {
		return Open(path, stdout)
	}
	h := &held{created: errors.Is(err, fs.ErrNotExist)}
	t := &Target{name: path, out: h}
	flags := os.O_WRONLY
	if h.created {
		flags |= os.O_CREATE | os.O_EXCL
	}
	t.file, err = os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, t.describe(err)
	}
	if h.created {
		created(t.file)
	}
	return t, nil
}

// writeOver first writes the part that needs new space, so a full disk shows
// while the old contents are still whole.
func (h *held) writeOver(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	result := h.Bytes()
	overlap := min(info.Size(), int64(len(result)))
	_, err = file.WriteAt(result[overlap:], overlap)
	if err == nil {
		err = file.Sync() // NFS reports a full disk only now.
	}
	if err != nil {
		_ = file.Truncate(info.Size()) // The error that led here is the one to report.
		return err
	}
	if _, err := file.WriteAt(result[:overlap], 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(result)))
}

// Package savefile keeps a copy of a capture as pcapng.
package savefile

import (
	"fmt"
	"io"
	"os"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/system/oserror"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// Private is the mode of a saved capture, which holds the contents of files.
const Private = 0o600

// BatchSize keeps the writes few, and what a crash would lose small.
const BatchSize = 256 << 10

// File is a Saver that writes one capture. After a failure it takes no more packets.
type File struct {
	// Failed, if set, is told at once of the failure that ends the saving.
	Failed func(error)

	out     io.Writer
	comment string
	encoder *Encoder
	begun   bool
	err     error
}

// NewFile returns a file that is written to out, and compressed if its name says so. Its header has the comment.
func NewFile(name, comment string, out io.Writer) *File {
	return &File{out: out, comment: comment, encoder: NewEncoder(name)}
}

// Create empties or makes a file that only its owner can read. A device or a pipe is left as it is.
// The file grows only by whole blocks, so that it can be read at any time. owner may be nil.
func Create(path string, owner *privilege.Account) (*File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, Private)
	if err != nil {
		return nil, Describe(path, err)
	}
	if err := claim(file, owner); err != nil {
		_ = file.Close() // Nothing was written.
		return nil, Describe(path, err)
	}
	return NewFile(path, "", &Whole{File: file}), nil
}

func claim(file *os.File, owner *privilege.Account) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Mode().Perm() != Private {
		if err := file.Chmod(Private); err != nil {
			return fmt.Errorf("it cannot be made private: %w", oserror.Cause(err))
		}
	}
	// A link must not hand over a file that the user never named.
	if named, err := os.Lstat(file.Name()); err == nil && os.SameFile(named, info) {
		owner.Give(file)
	}
	return file.Truncate(0)
}

// Describe says that a file cannot be written, and why. For nil it returns nil.
func Describe(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, oserror.Cause(err))
}

// Whole is a new file that takes each write wholly or not at all.
type Whole struct {
	File *os.File
	Size int64
}

// Write implements io.Writer.
func (w *Whole) Write(b []byte) (int, error) {
	n, err := w.File.Write(b)
	return n, w.grow(int64(n), err)
}

// Copy adds the next n bytes of another file.
func (w *Whole) Copy(from *os.File, n int64) error { return w.grow(io.CopyN(w.File, from, n)) }

func (w *Whole) grow(n int64, err error) error {
	if err != nil {
		_ = w.File.Truncate(w.Size) // This takes off a part of a block, unless the file is a device.
		_, _ = w.File.Seek(w.Size, io.SeekStart)
		return Describe(w.File.Name(), err)
	}
	w.Size += n
	return nil
}

// Close implements io.Closer.
func (w *Whole) Close() error { return Describe(w.File.Name(), w.File.Close()) }

// Declare writes the header for a link type, so that the file is a capture even
// before its first packet.
func (f *File) Declare(link uint32) {
	f.encoder.Declare(link)
	f.Flush(0)
}

// Add implements Saver.
func (f *File) Add(p *capture.Packet) {
	if f.err != nil {
		return
	}
	f.encoder.Add(p, nil)
	if f.encoder.Pending() >= BatchSize {
		f.Flush(p.Time)
	}
}

// Mark implements Saver.
func (f *File) Mark(stats capture.Stats, now int64) {
	if f.err == nil {
		f.encoder.Mark(stats, now)
	}
}

// Flush implements Saver.
func (f *File) Flush(int64) {
	if f.encoder.Links() > 0 {
		f.write()
	}
}

func (f *File) write() {
	if !f.begun {
		f.begun = true
		f.put(f.encoder.Header(f.comment, 1))
	}
	f.put(f.encoder.Take())
}

func (f *File) put(b []byte) {
	if f.err == nil && len(b) > 0 {
		_, err := f.out.Write(b)
		f.check(err)
	}
}

// Close implements Saver. It closes only a file of Create.
func (f *File) Close() {
	f.write()
	if file, ours := f.out.(*Whole); ours {
		f.check(file.Close())
	}
}

// Err returns the failure that has ended the saving, or nil.
func (f *File) Err() error { return f.err }

// Trouble implements Saver.
func (f *File) Trouble() error {
	if f.err == nil {
		return nil
	}
	return fmt.Errorf("%w; later packets are analysed but not saved", f.err)
}

func (f *File) check(err error) {
	if err == nil || f.err != nil {
		return
	}
	f.err = err
	if f.Failed != nil {
		f.Failed(f.Trouble())
	}
}

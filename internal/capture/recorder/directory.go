package recorder

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

const privateFolder = 0o700

// directory is where the recorder makes its files. It deletes only those that have its label.
// It stays open, since an account may be able to write to it and yet not to reach it.
type directory struct {
	root    *os.Root
	account *privilege.Account
	spare   func(path string) bool
}

// label is at the start of each file. It has the file's own name, so that a copy or a renamed file is the user's.
func label(name string) string {
	return "nfssniff made this file as " + filepath.Base(name) + ", and may delete it to make room. Rename it to keep it."
}

// openDirectory opens a directory. If the account could not write to that, it opens a folder of the account's own inside it.
func openDirectory(path, folder string, o *Options) (*directory, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, savefile.Describe("in "+path, err)
	}
	d := &directory{root: root, account: o.Account, spare: o.Spare}
	if !d.isWritable() {
		if err := d.enter(folder); err != nil {
			d.close()
			return nil, err
		}
	}
	trial := temporaryName(".") // This is the time to learn that it is read-only.
	file, err := d.create(trial, nil)
	if err != nil {
		d.close()
		return nil, savefile.Describe("in "+d.path("."), rootCause(err))
	}
	_, _ = file.Close(), d.root.Remove(trial) // It is empty.
	return d, nil
}

func (d *directory) isWritable() bool {
	info, err := d.root.Stat(".")
	return err != nil || d.account.CanWrite(info) // If it cannot be looked at, writing will say why.
}

func (d *directory) enter(folder string) error {
	if err := d.mkdir(folder); err != nil {
		return err
	}
	inner, err := d.root.OpenRoot(folder)
	if err != nil {
		return savefile.Describe("in "+d.path(folder), err)
	}
	d.close()
	d.root = inner
	if !d.isWritable() {
		return fmt.Errorf("cannot write in %s as user %d, which nfssniff becomes once it is capturing", d.path("."), d.account.UID)
	}
	return nil
}

// mkdir leaves a folder that is there as it is.
func (d *directory) mkdir(folder string) error {
	err := d.root.Mkdir(folder, privateFolder)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil && d.account != nil {
		_ = d.root.Lchown(folder, d.account.UID, d.account.GID) // The file system may have no owners.
	}
	return savefile.Describe(d.path(folder), err)
}

func (d *directory) close() { _ = d.root.Close() } // Its files are closed singly.

func (d *directory) path(name string) string { return filepath.Join(d.root.Name(), name) }

// create makes a file with a header, or else leaves none. It never opens one that is there.
func (d *directory) create(name string, header []byte) (*savefile.Whole, error) {
	file, err := d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, savefile.Private)
	if err != nil {
		return nil, savefile.Describe(d.path(name), err)
	}
	d.account.Give(file)
	whole := &savefile.Whole{File: file}
	if _, err := whole.Write(header); err != nil {
		_, _ = file.Close(), d.root.Remove(name) // The first failure is the one to tell.
		return nil, err
	}
	return whole, nil
}

func temporaryName(folder string) string { return filepath.Join(folder, ".nfssniff-"+rand.Text()) }

// replace writes a file under another name first, so that it is never seen in part.
func (d *directory) replace(name string, contents []byte) error {
	temporary := temporaryName(filepath.Dir(name))
	file, err := d.create(temporary, contents)
	if err != nil {
		return savefile.Describe(d.path(name), rootCause(err))
	}
	err = file.Close()
	if err == nil {
		err = savefile.Describe(d.path(name), d.root.Rename(temporary, name))
	}
	_ = d.root.Remove(temporary) // After a rename it has gone.
	return err
}

func (d *directory) open(name string) (*os.File, error) {
	file, err := d.root.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", d.path(name), rootCause(err))
	}
	return file, nil
}

func (d *directory) has(name string) bool {
	_, err := d.root.Lstat(name)
	return err == nil
}

// isOurs reports whether a file is one that a recorder made under this name.
func (d *directory) isOurs(name string) bool {
	if info, err := d.root.Lstat(name); err != nil || !info.Mode().IsRegular() || d.spare(d.path(name)) {
		return false
	}
	file, err := d.open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return savefile.HasComment(name, file, label(name))
}

// remove reports whether it deleted the file. One that the user has moved or replaced is no failure.
func (d *directory) remove(name string) (bool, error) {
	if !d.isOurs(name) {
		return false, nil
	}
	if err := d.root.Remove(name); err != nil {
		return false, fmt.Errorf("cannot delete %s: %w", d.path(name), rootCause(err))
	}
	return true, nil
}

// found is a file of an earlier run.
type found struct {
	name string
	part string // what the pattern's group matched
	size int64
}

// find lists our files in a folder whose names match a pattern, by name.
func (d *directory) find(folder string, pattern *regexp.Regexp) (all []found) {
	entries, _ := fs.ReadDir(d.root.FS(), folder) // What cannot be listed is left alone.
	for _, entry := range entries {
		name, parts := filepath.Join(folder, entry.Name()), pattern.FindStringSubmatch(entry.Name())
		if parts == nil || !d.isOurs(name) {
			continue
		}
		if info, err := d.root.Lstat(name); err == nil {
			all = append(all, found{name, parts[1], info.Size()})
		}
	}
	return all
}

package tree

import (
	"bytes"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// maxSillyDirs and maxSillyNames bound the directories with such names, and the names kept of each.
	maxSillyDirs  = 1 << 12
	maxSillyNames = 8
)

// SillyName is the name that a client gives a file which is removed while it is open (nfs_sillyrename in fs/nfs/unlink.c).
type SillyName struct {
	Name   string
	Former string       // "" if only a listing has shown the name
	Client event.HostID // that renamed it, or 0
}

// isSilly knows the names of Linux, the BSDs and Solaris: ".nfs", and then hexadecimal digits and dots.
func isSilly(name []byte) bool {
	const fewestDigits = 3
	return len(name) >= len(".nfs")+fewestDigits && string(name[:4]) == ".nfs" && len(bytes.Trim(name[4:], "0123456789abcdefABCDEF.")) == 0
}

// NoteSilly remembers a name in dir if it is a silly one.
func (t *Tree) NoteSilly(dir event.FileID, name, former []byte, client event.HostID) {
	if !isSilly(name) {
		return
	}
	if t.silly == nil || len(t.silly) >= maxSillyDirs {
		t.silly = map[event.FileID][]SillyName{}
	}
	names := t.silly[dir]
	if !slices.ContainsFunc(names, func(s SillyName) bool { return s.Name == string(name) }) {
		t.silly[dir] = append(names[max(len(names)+1-maxSillyNames, 0):], SillyName{string(name), string(former), client})
	}
}

func (t *Tree) forgetSilly(dir event.FileID, name []byte) {
	if !isSilly(name) {
		return
	}
	if names := slices.DeleteFunc(t.silly[dir], func(s SillyName) bool { return s.Name == string(name) }); len(names) > 0 {
		t.silly[dir] = names
	} else {
		delete(t.silly, dir)
	}
}

// Silly returns the oldest such name that is still in dir.
func (t *Tree) Silly(dir event.FileID) (name SillyName, found bool) {
	if names := t.silly[dir]; len(names) > 0 {
		return names[0], true
	}
	return name, false
}

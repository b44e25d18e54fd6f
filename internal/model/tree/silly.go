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

// IsSilly knows the names of Linux, the BSDs and Solaris: ".nfs", and then hexadecimal digits and dots.
func IsSilly(name []byte) bool {
	const fewestDigits = 3
	return len(name) >= len(".nfs")+fewestDigits && string(name[:4]) == ".nfs" && len(bytes.Trim(name[4:], "0123456789abcdefABCDEF.")) == 0
}

// SillyNames holds those of each directory.
type SillyNames map[event.FileID][]SillyName

// Note remembers a name in dir if it is a silly one.
func (s *SillyNames) Note(dir event.FileID, name, former []byte, client event.HostID) {
	if !IsSilly(name) {
		return
	}
	if *s == nil || len(*s) >= maxSillyDirs {
		*s = SillyNames{}
	}
	names := (*s)[dir]
	if !slices.ContainsFunc(names, func(n SillyName) bool { return n.Name == string(name) }) {
		(*s)[dir] = append(names[max(len(names)+1-maxSillyNames, 0):], SillyName{string(name), string(former), client})
	}
}

func (s *SillyNames) forget(dir event.FileID, name []byte) {
	if !IsSilly(name) {
		return
	}
	if names := slices.DeleteFunc((*s)[dir], func(n SillyName) bool { return n.Name == string(name) }); len(names) > 0 {
		(*s)[dir] = names
	} else {
		delete(*s, dir)
	}
}

// Oldest returns the oldest such name that is still in dir.
func (s *SillyNames) Oldest(dir event.FileID) (name SillyName, found bool) {
	if names := (*s)[dir]; len(names) > 0 {
		return names[0], true
	}
	return name, false
}

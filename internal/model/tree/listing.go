package tree

import (
	"bytes"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Listed is one path in a Listing. The zero value is none.
type Listed struct {
	List uint8 // from 1
	Row  uint32
}

// ListedFile is what a Listing says of one path.
type ListedFile struct {
	Parent   Listed
	Name     []byte // the whole path, if there is no parent
	Inode    uint64
	HasFiles bool
}

// Listing supplies names that come from elsewhere than the wire.
type Listing interface {
	// ByHandle is asked when a file is first seen.
	ByHandle(server event.HostID, handle []byte) Listed
	// ByAttributes is asked when a file that ByHandle did not know is first described.
	ByAttributes(server event.HostID, handle []byte, attr *decode.Attr) Listed
	File(Listed) ListedFile
	// Compared is told whether the wire gave a file the name that a list did.
	Compared(list uint8, same bool)
}

type listedDir struct {
	Listed
	server event.HostID
}

// listing ties a Listing to the tree. A listed directory that the wire has not
// shown is a stand-in with no handle. Listed names are never in byName, so they
// change no cause and no count.
type listing struct {
	Listing
	tree *Tree
	dirs map[listedDir]event.FileID
	keys map[event.FileID]listedDir
}

// UseListing names files from l until the wire names them. Call it before Intern.
func (t *Tree) UseListing(l Listing) {
	t.listing = &listing{l, t, map[listedDir]event.FileID{}, map[event.FileID]listedDir{}}
}

// adopt gives a file from the wire its listed name, and the files listed in it.
func (s *listing) adopt(id event.FileID, entry Listed) {
	if entry.List == 0 {
		return
	}
	f, listed := s.tree.file(id), s.File(entry)
	f.looked = true
	if listed.HasFiles {
		s.becomeDir(id, listedDir{entry, f.server})
	}
	if f.link == 0 {
		s.linkListed(id, entry.List, listed)
	} else if l := s.tree.links.At(f.link); l.dir != 0 && listed.Parent.List != 0 {
		s.Compared(entry.List, bytes.Equal(s.tree.text.Get(l.name), listed.Name))
	}
}

// becomeDir makes id the file behind a listed directory. A stand-in that came
// first stays as an unseen step between id and the files already linked to it.
func (s *listing) becomeDir(id event.FileID, key listedDir) {
	if old := s.dirs[key]; old != 0 {
		standIn := s.tree.file(old)
		if standIn.handle != 0 || s.tree.wouldCycle(id, old) {
			return
		}
		if standIn.link != 0 {
			s.tree.dropLink(standIn.link)
		}
		s.tree.links.At(s.tree.addLink(id, []byte("."), old, true)).gone = true
		standIn.merged = true
		delete(s.keys, old)
	}
	s.dirs[key], s.keys[id] = id, key
}

func (s *listing) linkListed(id event.FileID, list uint8, listed ListedFile) {
	var dir event.FileID
	if listed.Parent.List != 0 {
		dir = s.dirFor(listedDir{listed.Parent, s.tree.file(id).server})
		if s.tree.file(dir).depth >= MaxDepth || s.tree.wouldCycle(dir, id) {
			s.tree.Refused++
			return
		}
		s.tree.file(dir).kind = decode.Directory
	}
	l := s.tree.links.At(s.tree.addLink(dir, listed.Name, id, true))
	l.gone, l.list = true, list
}

// dirFor returns the file behind a listed directory, or else a new stand-in.
func (s *listing) dirFor(key listedDir) event.FileID {
	if id := s.dirs[key]; id != 0 {
		return id
	}
	row, f := s.tree.files.New()
	id, listed := event.FileID(row), s.File(key.Listed)
	s.tree.serial++
	f.serial, f.server, f.inode = s.tree.serial, key.server, listed.Inode
	s.becomeDir(id, key)
	s.linkListed(id, key.List, listed)
	return id
}

// yield drops a file's listed name for one from the wire, unless that
// would only trade a whole path for a part of it.
func (s *listing) yield(f *file, dir event.FileID, name []byte) {
	l := s.tree.links.At(f.link)
	differs := l.dir != 0 && !bytes.Equal(s.tree.text.Get(l.name), name)
	if l.dir != 0 {
		s.Compared(l.list, !differs)
	}
	if differs || s.tree.Named(dir) {
		s.tree.dropLink(f.link)
	}
}

func (s *listing) forget(id event.FileID) {
	if key, ok := s.keys[id]; ok {
		delete(s.dirs, key)
		delete(s.keys, id)
	}
}

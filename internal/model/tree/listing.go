package tree

import (
	"bytes"

	"github.com/nfssniff/nfssniff/decode"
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
	ByHandle(server uint32, handle []byte) Listed
	// ByAttributes is asked when a file that ByHandle did not know is first described.
	ByAttributes(server uint32, handle []byte, attr *decode.Attr) Listed
	File(Listed) ListedFile
	// Compared is told whether the wire gave a file the name that a list did.
	Compared(list uint8, same bool)
}

type listedDir struct {
	Listed
	server uint32
}

// listing ties a Listing to the tree. A listed directory that the wire has not
// shown is a stand-in with no handle. Listed names are never in byName, so they
// change no cause and no count.
type listing struct {
	Listing
	dirs map[listedDir]FileID
	keys map[FileID]listedDir
}

// UseListing names files from l until the wire names them. Call it before Intern.
func (t *Tree) UseListing(l Listing) {
	t.listing = &listing{l, map[listedDir]FileID{}, map[FileID]listedDir{}}
}

// adopt gives a file from the wire its listed name, and the files listed in it.
func (t *Tree) adopt(id FileID, entry Listed) {
	if entry.List == 0 {
		return
	}
	f, listed := t.file(id), t.listing.File(entry)
	f.looked = true
	if listed.HasFiles {
		t.becomeDir(id, listedDir{entry, f.server})
	}
	if f.link == 0 {
		t.linkListed(id, entry.List, listed)
	} else if l := t.links.At(f.link); l.dir != 0 && listed.Parent.List != 0 {
		t.listing.Compared(entry.List, bytes.Equal(t.text.Get(l.name), listed.Name))
	}
}

// becomeDir makes id the file behind a listed directory. A stand-in that came
// first stays as an unseen step between id and the files already linked to it.
func (t *Tree) becomeDir(id FileID, key listedDir) {
	if old := t.listing.dirs[key]; old != 0 {
		standIn := t.file(old)
		if standIn.handle != 0 || t.wouldCycle(id, old) {
			return
		}
		if standIn.link != 0 {
			t.dropLink(standIn.link)
		}
		t.links.At(t.addLink(id, []byte("."), old, true)).gone = true
		standIn.merged = true
		delete(t.listing.keys, old)
	}
	t.listing.dirs[key], t.listing.keys[id] = id, key
}

func (t *Tree) linkListed(id FileID, list uint8, listed ListedFile) {
	var dir FileID
	if listed.Parent.List != 0 {
		dir = t.dirFor(listedDir{listed.Parent, t.file(id).server})
		if t.file(dir).depth >= MaxDepth || t.wouldCycle(dir, id) {
			t.Refused++
			return
		}
		t.file(dir).kind = decode.Directory
	}
	l := t.links.At(t.addLink(dir, listed.Name, id, true))
	l.gone, l.list = true, list
}

// dirFor returns the file behind a listed directory, or else a new stand-in.
func (t *Tree) dirFor(key listedDir) FileID {
	if id := t.listing.dirs[key]; id != 0 {
		return id
	}
	row, f := t.files.New()
	id, listed := FileID(row), t.listing.File(key.Listed)
	t.serial++
	f.serial, f.server, f.inode = t.serial, key.server, listed.Inode
	t.becomeDir(id, key)
	t.linkListed(id, key.List, listed)
	return id
}

// yieldListed drops a file's listed name for one from the wire, unless that
// would only trade a whole path for a part of it.
func (t *Tree) yieldListed(f *file, dir FileID, name []byte) {
	l := t.links.At(f.link)
	differs := l.dir != 0 && !bytes.Equal(t.text.Get(l.name), name)
	if l.dir != 0 {
		t.listing.Compared(l.list, !differs)
	}
	if differs || t.Named(dir) {
		t.dropLink(f.link)
	}
}

func (l *listing) forget(id FileID) {
	if key, ok := l.keys[id]; ok {
		delete(l.dirs, key)
		delete(l.keys, id)
	}
}

// Package tree gives each file handle a small number, and remembers the names
// and attributes that the wire showed for it.
package tree

import (
	"bytes"
	"hash/maphash"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/table"
)

// FileID is a small number for one handle of one server. Zero is no file.
type FileID uint32

// Volume is a small number for one file system of one server. Zero is unknown.
type Volume uint16

type file struct {
	serial   uint64 // 0 if the row is free
	inode    uint64
	handle   table.Ref
	server   uint32
	link     uint32 // the name that it goes by; its other names follow in a list
	children uint32 // links that have it as their directory
	volume   Volume
	depth    uint16 // when it was named
	kind     decode.FileType
	renamed  bool // it has an entry in Tree.former
	looked   bool // the listing has nothing more to say of it
	merged   bool // it stood in for its parent: see becomeDir
}

type volumeKey struct {
	server uint32
	fsid   uint64
}

// Tree holds the files of every server.
type Tree struct {
	files    table.Pool[file]
	links    table.Pool[link]
	byHandle table.Index
	byName   table.Index
	text     table.Strings
	seed     maphash.Seed
	serial   uint64

	volumes    map[volumeKey]Volume
	lastKey    volumeKey
	lastVolume Volume

	former  map[FileID][]formerName
	renames []FileID // the keys of former, once for each name, oldest first

	listing *listing // nil unless there are lists of names

	// Clock orders renames against calls: see AppendPathAt.
	Clock uint64
	// Refused counts names that were ignored because they would have made a
	// cycle, or passed MaxDepth or MaxLinks.
	Refused uint64
}

// New returns an empty tree.
func New() *Tree {
	return &Tree{seed: maphash.MakeSeed(), volumes: map[volumeKey]Volume{}, former: map[FileID][]formerName{}}
}

func (t *Tree) file(id FileID) *file { return t.files.At(uint32(id)) }

func (t *Tree) hash(owner uint32, text []byte) uint32 {
	return uint32(maphash.Bytes(t.seed, text)) + owner*0x9e3779b1
}

// Intern returns the number of a server's handle, or 0 for an empty handle.
func (t *Tree) Intern(server uint32, handle []byte) FileID {
	if len(handle) == 0 {
		return 0
	}
	return t.InternHashed(t.hash(server, handle), server, handle)
}

// Is reports whether id is the number of a server's handle.
func (t *Tree) Is(id FileID, server uint32, handle []byte) bool {
	f := t.file(id)
	return f.server == server && bytes.Equal(t.text.Get(f.handle), handle)
}

// InternHashed is Intern for a handle that is not empty, with the result of PrefetchIndex.
func (t *Tree) InternHashed(hash, server uint32, handle []byte) FileID {
	id := t.byHandle.Find(hash, func(row uint32) bool { return t.Is(FileID(row), server, handle) })
	if id == 0 {
		var f *file
		id, f = t.files.New()
		t.serial++
		f.serial, f.server, f.handle = t.serial, server, t.text.Add(handle)
		t.byHandle.Add(hash, id)
		if t.listing != nil {
			t.adopt(FileID(id), t.listing.ByHandle(server, handle))
		}
	}
	return FileID(id)
}

// Describe records the attributes that a reply gave.
func (t *Tree) Describe(id FileID, attr *decode.Attr) {
	f := t.file(id)
	if attr.Type != 0 {
		f.kind = attr.Type
	}
	if attr.FileID != 0 {
		f.inode = attr.FileID
	}
	if f.volume == 0 && attr.Type != 0 {
		f.volume = t.volume(volumeKey{f.server, attr.FSID})
	}
	if t.listing != nil && !f.looked && attr.Type != 0 && attr.FileID != 0 {
		f.looked = true
		t.adopt(id, t.listing.ByAttributes(f.server, t.text.Get(f.handle), attr))
	}
}

func (t *Tree) volume(key volumeKey) Volume {
	if key != t.lastKey || t.lastVolume == 0 {
		v, ok := t.volumes[key]
		if !ok && len(t.volumes) < int(^Volume(0)) {
			v = Volume(len(t.volumes) + 1)
			t.volumes[key] = v
		}
		t.lastKey, t.lastVolume = key, v
	}
	return t.lastVolume
}

// Forget frees a leaf, so that its number can be used again.
func (t *Tree) Forget(id FileID) {
	f := t.file(id)
	for f.link != 0 {
		t.dropLink(f.link)
	}
	if t.listing != nil {
		t.listing.forget(id)
	}
	t.byHandle.Remove(t.hash(f.server, t.text.Get(f.handle)), uint32(id))
	t.text.Free(f.handle)
	t.files.Free(uint32(id))
}

// Len is the number of files held.
func (t *Tree) Len() int { return t.files.Live() }

// Last is the highest number that a file has had.
func (t *Tree) Last() FileID { return FileID(t.files.Last()) }

// Live reports whether the number is in use.
func (t *Tree) Live(id FileID) bool { return t.file(id).serial != 0 }

// IsLeaf reports whether no known name is inside the file.
func (t *Tree) IsLeaf(id FileID) bool { return t.file(id).children == 0 }

// IsDir reports whether the file is known to be a directory.
func (t *Tree) IsDir(id FileID) bool { return t.file(id).kind == decode.Directory }

// Inode returns the file's inode number, or 0.
func (t *Tree) Inode(id FileID) uint64 { return t.file(id).inode }

// Server returns the number that Intern was given.
func (t *Tree) Server(id FileID) uint32 { return t.file(id).server }

// Volume returns the file's file system.
func (t *Tree) Volume(id FileID) Volume { return t.file(id).volume }

// Handle returns the file's handle, which is valid until the file is forgotten.
func (t *Tree) Handle(id FileID) []byte { return t.text.Get(t.file(id).handle) }

// Serial is never used twice, and is the same for the same file in a second
// read of the same input.
func (t *Tree) Serial(id FileID) uint64 { return t.file(id).serial }

// Name is a directory entry's name that a caller keeps in the tree's store.
type Name table.Ref

// Keep stores a name until it is released.
func (t *Tree) Keep(name []byte) Name { return Name(t.text.Add(name)) }

// Text returns a kept name.
func (t *Tree) Text(n Name) []byte { return t.text.Get(table.Ref(n)) }

// Release frees a kept name.
func (t *Tree) Release(n Name) { t.text.Free(table.Ref(n)) }

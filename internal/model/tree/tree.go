// Package tree gives each file handle a small number, and remembers the names
// and attributes that the wire showed for it.
package tree

import (
	"bytes"
	"hash/maphash"
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

type file struct {
	serial   uint64 // 0 if the row is free
	inode    uint64
	handle   table.Ref
	server   event.HostID
	link     uint32 // the name that it goes by; its other names follow in a list
	children uint32 // links that have it as their directory
	volume   Volume
	depth    uint16 // when it was named
	kind     decode.FileType
	renamed  bool // It has former names.
	looked   bool // The listing has no more to say of it.
	merged   bool // It stood in for its parent: see becomeDir.
}

// Tree holds the files of every server.
type Tree struct {
	files    table.Pool[file]
	links    table.Pool[link]
	byHandle table.Index
	byName   table.Index
	text     table.Strings
	serial   uint64

	Servers Servers
	volumes volumes
	former  formerNames
	Silly   SillyNames
	listing *listing // nil unless there are lists of names

	entries [entriesAtOnce]hashedEntry // see LearnListing

	// Refused counts names that were ignored because they would have made a
	// cycle, or passed MaxDepth or MaxLinks.
	Refused uint64
}

// New returns an empty tree.
func New() *Tree {
	t := &Tree{volumes: volumes{byKey: map[volumeKey]Volume{}}}
	t.former = formerNames{tree: t, byFile: map[event.FileID][]formerName{}}
	t.Servers.tree = t
	return t
}

// seed keeps hostile handles and names from being made to collide.
var seed = maphash.MakeSeed()

// hashOf hashes a server's handle, or a name in a directory.
func hashOf[Owner ~uint32](owner Owner, text []byte) uint32 {
	return uint32(maphash.Bytes(seed, text)) + uint32(owner)*0x9e3779b1
}

func (t *Tree) file(id event.FileID) *file { return t.files.At(uint32(id)) }

// Intern returns the number of a server's handle, or 0 for an empty handle.
func (t *Tree) Intern(server event.HostID, handle []byte) event.FileID {
	if len(handle) == 0 {
		return 0
	}
	server = t.Servers.Home(server)
	return t.intern(hashOf(server, handle), server, handle)
}

// InternAfter is Intern, given the file that the client used last. Programs visit files in the order
// listed, which is that of their numbers, so trying the next one spares a large index its cache miss.
func (t *Tree) InternAfter(latest event.FileID, server event.HostID, handle []byte) event.FileID {
	id := latest + 1
	if !t.is(id, t.Servers.Home(server), handle) {
		id = t.Intern(server, handle)
	}
	table.Prefetch(t.file(id + 2))
	t.text.Prefetch(t.file(id + 1).handle)
	return id
}

func (t *Tree) is(id event.FileID, server event.HostID, handle []byte) bool {
	f := t.file(id)
	return f.handle != 0 && f.server == server && bytes.Equal(t.text.Get(f.handle), handle)
}

func (t *Tree) intern(hash uint32, server event.HostID, handle []byte) event.FileID {
	row := t.byHandle.Find(hash, func(row uint32) bool { return t.is(event.FileID(row), server, handle) })
	if row != 0 {
		return event.FileID(row)
	}
	row, f := t.files.New()
	t.serial++
	f.serial, f.server, f.handle = t.serial, server, t.text.Add(handle)
	t.byHandle.Add(hash, row)
	if t.listing != nil {
		t.listing.adopt(event.FileID(row), t.listing.ByHandle(server, handle))
	}
	return event.FileID(row)
}

// Describe records the attributes that a reply gave.
func (t *Tree) Describe(id event.FileID, attr *decode.Attr) {
	f := t.file(id)
	if attr.Type != 0 {
		f.kind = attr.Type
	}
	if attr.FileID != 0 {
		f.inode = attr.FileID
	}
	if f.volume == 0 && attr.Type != 0 {
		f.volume = t.volumes.number(volumeKey{f.server, attr.FSID})
	}
	if t.listing != nil && !f.looked && attr.Type != 0 && attr.FileID != 0 {
		f.looked = true
		t.listing.adopt(id, t.listing.ByAttributes(f.server, t.text.Get(f.handle), attr))
	}
}

// Forget frees a leaf, so that its number can be used again.
func (t *Tree) Forget(id event.FileID) {
	f := t.file(id)
	for f.link != 0 {
		t.dropLink(f.link)
	}
	if t.listing != nil {
		t.listing.forget(id)
	}
	delete(t.Silly, id)
	t.byHandle.Remove(hashOf(f.server, t.text.Get(f.handle)), uint32(id))
	t.text.Free(f.handle)
	t.files.Free(uint32(id))
}

// Last is the highest number that a file has had.
func (t *Tree) Last() event.FileID { return event.FileID(t.files.Last()) }

// IsLeaf reports whether no known name is inside the file.
func (t *Tree) IsLeaf(id event.FileID) bool { return t.file(id).children == 0 }

// IsDir reports whether the file is known to be a directory.
func (t *Tree) IsDir(id event.FileID) bool { return t.file(id).kind == decode.Directory }

// Inode returns the file's inode number, or 0.
func (t *Tree) Inode(id event.FileID) uint64 { return t.file(id).inode }

// Server returns the server that the handle belongs to.
func (t *Tree) Server(id event.FileID) event.HostID { return t.Servers.Home(t.file(id).server) }

// Volume returns the file's file system.
func (t *Tree) Volume(id event.FileID) Volume { return t.file(id).volume }

// Serial is never used twice, and is the same for the same file in a second
// read of the same input.
func (t *Tree) Serial(id event.FileID) uint64 { return t.file(id).serial }

// Len is the number of files held.
func (t *Tree) Len() int { return t.files.Live() }

// Volume is a small number for one file system of one server. Zero is unknown.
type Volume uint16

// Differs reports whether two file systems are known not to be one.
func (v Volume) Differs(other Volume) bool { return v != other && v != 0 && other != 0 }

type volumeKey struct {
	server event.HostID
	fsid   uint64
}

// volumes numbers the file systems.
type volumes struct {
	byKey   map[volumeKey]Volume
	fsids   []uint64 // that of Volume n is at n-1
	lastKey volumeKey
	last    Volume // It spares most look-ups in byKey.
}

func (v *volumes) number(key volumeKey) Volume {
	if key != v.lastKey || v.last == 0 {
		if v.byKey[key] == 0 && len(v.byKey) < math.MaxUint16 {
			v.fsids = append(v.fsids, key.fsid)
			v.byKey[key] = Volume(len(v.fsids))
		}
		v.lastKey, v.last = key, v.byKey[key]
	}
	return v.last
}

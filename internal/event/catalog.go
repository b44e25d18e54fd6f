package event

import (
	"cmp"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
)

// Catalog explains the numbers in events, and can change nothing. It grows as the
// model learns, so ask it on the model's goroutine, or while the model rests.
type Catalog interface {
	Files
	// Host returns a host's address, which is invalid for host 0.
	Host(id HostID) netip.Addr
	// Client tells a client from the others at its address.
	Client(id HostID) Client
	// ClientAddresses and ServerAddresses return all that a host is known by in that role, the main one first.
	ClientAddresses(id HostID) []netip.Addr
	ServerAddresses(id HostID) []netip.Addr
	// Exports returns the mounts in the order seen.
	Exports() []Export
	// ExportOf returns the export that a file is in, as far as that is known.
	ExportOf(id FileID) Share
	// MountPoints returns the mounts that a client has told of, if the capture was taken on one.
	MountPoints() []MountPoint
	// OnServer returns the files with the server's paths, where the catalog's own may be below those mount points.
	OnServer() Files
	// Aliases returns what a file's path on its server is below each mount point that has it.
	Aliases(id FileID, path []byte) [][]byte
	// View returns the client and the file that a view joins.
	View(id ViewID) (HostID, FileID)
	// Operations returns a list of operations, which never changes. List 0 is nil.
	Operations(list OpList) []decode.Proc
}

// Files is the part of a Catalog that knows the files. Names and paths are the
// bytes from the wire, so escape them before they are shown.
type Files interface {
	// Last is the highest number that a file has had.
	Last() FileID
	// Serial is 0 for a number that is not in use. Otherwise it is never used twice,
	// and is the same for the same file in a second read of the same input.
	Serial(id FileID) uint64
	Server(id FileID) HostID
	// Inode is 0 if the file's inode number is unknown.
	Inode(id FileID) uint64
	IsDir(id FileID) bool
	// Parent returns the directory of the name that the file goes by, or 0.
	Parent(id FileID) FileID
	// Name returns the last part of the file's path, or all of it for an export's
	// root. It is empty if no name is known.
	Name(id FileID) []byte
	// Current reports whether that name still leads to the file, as far as the wire shows.
	// That holds for at most one of the files that go by one name in one directory.
	Current(id FileID) bool
	// Named reports whether the file's whole path is known.
	Named(id FileID) bool
	// Path returns the file's latest path. A partial one begins with "<inode 812>",
	// or with the handle if the inode number is unknown too.
	Path(id FileID) string
	// AppendPath appends what Path returns.
	AppendPath(dst []byte, id FileID) []byte
	// AppendPathAt appends the path that the file had when the call with this Seq
	// was sent, or else the first one that was learned after that.
	AppendPathAt(dst []byte, id FileID, seq uint64) []byte
	// RenamedAt returns a seq for each of the file's former names that is remembered, the oldest first.
	RenamedAt(id FileID) []uint64
}

// Client is a client as reports name it.
type Client struct {
	Addr netip.Addr // its main one, which is invalid for the hosts past the limit on hosts
	// Name is its machine name with any odd byte as %XX, and ends in #2 if it is the second at its address with that. It may be empty.
	Name   string
	Shared bool // Other clients have its address.
	// Doubtful says that it may be several hosts that the wire does not tell apart, each with caches of its own.
	Doubtful bool
}

// Prefix is what goes before the address to tell the client from others there, as in node7@192.0.2.11.
func (c Client) Prefix() string {
	if !c.Shared || c.Name == "" {
		return ""
	}
	return c.Name + "@"
}

func (c Client) String() string { return c.Prefix() + c.Addr.String() }

// Compare orders clients by address and name.
func (c Client) Compare(d Client) int {
	return cmp.Or(c.Addr.Compare(d.Addr), cmp.Compare(c.Name, d.Name))
}

// Export is a directory that a client was seen to mount.
type Export struct {
	Client, Server HostID
	Path           string
}

// Share is the part of a server that some files are in: an export or, failing that, a file system.
type Share struct {
	Server netip.Addr
	Path   string // of the export, or ""
	FSID   uint64 // if HasFSID
	// HasFSID says that only the file system is known.
	HasFSID bool
}

// MountPoint is where a client has mounted an export.
type MountPoint struct{ Export, Dir string }

// OpList is a small number for the operations of a COMPOUND. Zero is no list.
type OpList uint16

// AppendPath appends the path that the call's file had when the call was sent.
func (c *Call) AppendPath(dst []byte, files Files) []byte {
	switch {
	case c.Entry == "":
		return files.AppendPathAt(dst, c.File, c.Seq)
	case c.Kind == decode.KindMount:
		return append(dst, c.Entry...)
	case c.Dir == 0:
		return Join(append(dst, "<unknown>"...), c.Entry)
	}
	return Join(files.AppendPathAt(dst, c.Dir, c.Seq), c.Entry)
}

// Join appends a name to the path of its directory.
func Join[Name string | []byte](dir []byte, name Name) []byte {
	if len(dir) == 0 || dir[len(dir)-1] != '/' {
		dir = append(dir, '/')
	}
	return append(dir, name...)
}

// Losses counts what the model could not read, or gave up to stay within its limits.
type Losses struct {
	FoldedFiles   uint64 // cold files that were folded into their directories
	FoldedRemoved uint64 // removed files that were folded, since costlier ones are kept
	DecidedEarly  uint64 // calls released without full hindsight, because too many were held back
	RefusedNames  uint64 // names that made a cycle, or passed the limit on depth or links
	HostOverflow  uint64 // calls of the hosts past the limit, which share one nameless host
	Undecoded     uint64 // calls whose arguments or results were cut or malformed
	UnknownOps    uint64 // those of them that have an unknown NFSv4 operation
	UnreadNotes   uint64 // see note.Reader
	MaxFiles      int    // the limit behind FoldedFiles
}

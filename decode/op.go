package decode

// Kind is what an operation does, whatever the protocol version calls it.
type Kind uint8

// The kinds of operation. Later releases may add more.
const (
	KindOther    Kind = iota // none of the below, such as NFSv4's PUTFH
	KindSession              // pings, leases, sessions, port look-ups, FSINFO: no work on a file
	KindMount                // Name is an export's path, and Result its root
	KindGetAttr              // reads the attributes of Handle
	KindSetAttr              // changes the attributes of Handle
	KindLookup               // finds Name in the directory Handle
	KindAccess               // checks permissions, or reads an ACL
	KindReadLink             // reads a symbolic link
	KindRead                 // reads Count bytes at Offset
	KindWrite                // writes Count bytes at Offset
	KindCommit               // makes earlier unstable writes stable
	KindCreate               // makes Name, of any type, in the directory Handle
	KindRemove               // removes Name, of any type, from the directory Handle
	KindRename               // moves Name in Handle to ToName in ToHandle
	KindLink                 // gives the file Handle the further name ToName in ToHandle
	KindReadDir              // lists the directory Handle; see Op.Entries
	KindStatFS               // reads a file system's free space
	KindOpen                 // opens Name in the directory Handle or, with no Name, Handle itself
	KindClose                // closes Handle
	KindLock                 // asks for a lock on a range of Handle
	KindUnlock               // releases a lock, or cancels a request for one
	KindGranted              // the server tells a waiting client that it has the lock
	KindRecall               // the server asks for a delegation back
	KindReturn               // the client gives a delegation back
)

// Flags are the yes-or-no facts about an operation.
type Flags uint16

// The flags of an operation. Later releases may add more.
const (
	Creates        Flags = 1 << iota // an open that may create the file
	Exclusive                        // an exclusive create, or an exclusive lock
	SetsSize                         // sets the size
	SetsTimes                        // sets the access or modification time
	Stable                           // a write that asks for stable storage before the reply
	Blocking                         // a lock request whose caller waits for it
	Committed                        // result: a write that reached stable storage
	EOF                              // result: a read or listing that reached the end
	Delegated                        // result: an open that was given a delegation
	WriteDelegated                   // result: that delegation is for writing, and Count is its space limit
	Copies                           // a COPY or a CLONE of Count bytes to Offset in Handle; 0 bytes is the rest of the source
	Deferred                         // the server reports the outcome in a call of its own: see Op.Outcome
)

// Op is one operation with its result. An NFSv3 call holds one, and an NFSv4
// COMPOUND several, of which a GETATTR carries the attributes. Its byte slices
// point into the records that were decoded.
type Op struct {
	Proc   Proc
	Kind   Kind
	joined bool // see joinNames
	ofNFS  bool // see getPortArgs
	tie    tie
	Flags  Flags
	Status Status // NoReply until a reply gives it, and if the server stopped before this operation

	Handle   []byte // the file, or the directory that holds Name
	Name     []byte // a path, if a COMPOUND walks several directories without their handles
	ToHandle []byte // for KindRename and KindLink
	ToName   []byte

	// Offset is where a read, write, commit or lock begins. For a listing it is the cookie,
	// and for NFSv4.1's SEQUENCE the highest slot in use.
	Offset uint64
	// Count is the bytes asked for and, after a successful read or write, the bytes moved; 0 locks
	// to the end. After a successful SEQUENCE, it is the number of slots that the server allows.
	// With WriteDelegated, it is the bytes that the client may leave unwritten at a close.
	Count uint64
	// Owner tells a lock's owner from others on its client. It is 0 where NFSv4 gives only the lock's Token.
	// After a successful EXCHANGE_ID, it stands for the server and for the ID that it gave the client.
	Owner uint64

	Result   []byte // the handle that Name led to, or that an NFSv4 GETFH or GETATTR gave
	Attr     Attr   // of Result if Name is set, else of Handle
	DirAttr  Attr   // of Handle if Name is set
	ToAttr   Attr   // of ToHandle
	Verifier uint64 // for writes and commits: changes when the server may have lost unstable data

	encoded []byte // what the methods read
	listing listing
}

// ClientOwner returns the name by which the client of a SETCLIENTID or an EXCHANGE_ID calls
// itself. The server takes two hosts with one name for the same client.
func (o *Op) ClientOwner() []byte {
	if !o.is(opSetClientID) && !o.is(opExchangeID) {
		return nil
	}
	return o.encoded
}

// Tested yields the status of each state that a TEST_STATEID asked about.
func (o *Op) Tested(yield func(Status) bool) {
	for at := 0; o.is(opTestStateID) && at < len(o.encoded); at += 4 {
		if !yield(min(Status(wordAt(o.encoded, at)), Unknown)) {
			return
		}
	}
}

// is reports whether o is the NFSv4 operation with this number.
func (o *Op) is(number uint32) bool { return o.Proc.IsOperation() && o.Proc.number() == number }

// FileType is the type of a file. Zero means unknown.
type FileType uint8

// The types of file, numbered as in NFS. Later releases may add more.
const (
	Regular FileType = iota + 1
	Directory
	BlockDevice
	CharDevice
	Symlink
	Socket
	FIFO
)

// Attr holds a file's attributes as one reply gave them. A field that the reply
// left out is zero.
type Attr struct {
	_ struct{} // so that literals name their fields, and more can be added

	Valid   bool // the reply had attributes
	HasSize bool // tells an empty file from a size that was left out
	Type    FileType
	// HasOwner says that Mode, UID and GID are all set. NFSv4 may give names, which are not read.
	HasOwner bool
	Mode     uint16 // the permission bits
	UID, GID uint32
	Size     uint64
	FileID   uint64 // the inode number
	FSID     uint64
	Change   uint64 // differs after any change: NFSv4's change attribute, or NFSv3's ctime in nanoseconds
	Mtime    int64  // nanoseconds since the Unix epoch
}

// Entry is one name in a directory listing.
type Entry struct {
	_ struct{} // so that literals name their fields, and more can be added

	Name   []byte
	Handle []byte // nil unless the listing carries handles
	Attr   Attr
}

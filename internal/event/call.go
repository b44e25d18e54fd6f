package event

import (
	"math/bits"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Marks are the yes-or-no facts that the model found about a call.
type Marks uint32

// The marks of a call.
const (
	HasUID      Marks = 1 << iota // UID is known
	Timed                         // End-Start is the call's latency
	Likely                        // the cause is a guess, because the file had not been seen before
	Changed                       // the reply showed a change that this client did not make
	Unchanged                     // the reply showed the attributes that this client already had
	OnDirectory                   // File is a directory
	Reopened                      // an expired GETATTR of a file that this client keeps opening, so it may be an open too
	Repeated                      // a LOOKUP whose answer the client had, in an unchanged directory
	Reread                        // a READ of data that this client had read before another changed the file
	Rewritten                     // a WRITE of data that was sent before, and that the server may have lost
	NewVerifier                   // the write verifier differs from the server's previous one
	EndsCreate                    // the SETATTR that completes an exclusive create
	CloseSeen                     // the call's flush ended in a CLOSE on the wire
	Refused                       // a request for a lock that someone else held
	Callback                      // the server called the client
	Undecoded                     // the arguments or results were cut or malformed
	UDP                           // the call went over UDP
	TCPResent                     // TCP resent bytes while the call was open
	ClientShut                    // the client's receive window was shut while the call was open
	ServerShut                    // the server's was
	ReplyHeld                     // it was the server that waited for TCP.HeldACK
	Onward                        // a READ or WRITE that goes on from the one before
	Jumps                         // one that does not, though there was one before
	Alone                         // no other READ or WRITE of the file was in flight
	PerEntry                      // it asks for the handle, ACL or extended attributes of a name in a directory that the client listed
	Guarded                       // the client locks the file, as a database does
	Reconnected                   // the call was sent again on a new connection
	Interrupted                   // an outage held it up
	Retried                       // it failed, and the client soon sent the same again
	Recovery                      // an NFSv4 client sent it to get its state back
	HighPort                      // it came from a port that any user can take
	Seen                          // the client's kernel has shown the system call behind its Cause
)

// Call is one RPC call with its reply, and all that hindsight adds to it.
type Call struct {
	Span
	Age     int64  // for a GETATTR or a repeated LOOKUP, the time since the attributes were last refreshed, or 0
	Seq     uint64 // numbers the calls in the order that the model met them
	Frame   uint64 // the packet in which Wireshark shows the call
	Offset  uint64 // of a read, write or lock; the cookie of a listing
	Secured uint64 // bytes that this WRITE or COMMIT made stable

	// The call's first packet and the packet that shows its reply, less Frame.
	ToFirst, ToReply int32

	// Details is nil unless the call has or nearly had a Fault, has a part in a recovery, or has a Rival.
	// It never changes once the call is told.
	Details *Details

	// Caller is nil unless the client's kernel has said who caused the call. It never changes.
	Caller *note.Caller

	// Entry is the directory entry that the call names. It is kept only if the model
	// was asked for paths.
	Entry string
	// NameHash stands for the directory and the name that the call looks for or makes. It differs from run to run.
	NameHash uint32

	XID, UID uint32
	Holder   HostID // for a refused lock or a delayed call, the client with the lock or delegation, if seen
	Writer   HostID // for a Reread, the client whose change made it needed, if seen

	// File is what the call is about. For a call that names a directory entry, that
	// is the entry's file if it is known, and otherwise the directory.
	File FileID
	Dir  FileID // the directory, if the call names an entry
	View ViewID // of Client and File

	Bytes   uint32 // file data read or written
	Traffic uint32 // bytes of call and reply on the wire
	Entries uint32 // names that a listing brought with their attributes
	Names   uint32 // all the names that it brought

	Link   Link
	Served exchange.Micros // the server's own time. Unless Link.ToServer is set, it may have been longer.
	TCP    exchange.TCP

	Program  decode.Program
	Proc     decode.Proc
	Status   decode.Status
	Marks    Marks
	Flags    decode.Flags
	Resends  uint16
	InFlight uint16 // the client's waits when this one began, itself included
	Slots    uint16 // of the NFSv4.1 session if the last of them was in use, and otherwise 0
	Ops      OpList // kept only if the model was asked for it
	Mount    MountID

	// Saved holds the alternative mount options under which the client would not have
	// sent this call. Under those in Stale, its cached answer would have been wrong.
	Saved, Stale Alternatives

	Version Version
	Kind    decode.Kind
	Auth    decode.Auth
	Outcome exchange.Outcome
	Cause   Cause
	Step    Step
	Fault   Fault

	// Flush describes the whole flush. It is set on the flush's first call only.
	Flush Flush
}

// MaxAlternatives is how many other mount options the model can replay at once.
const MaxAlternatives = 7

// Alternatives is a set of the model's alternative mount options: bit i is number i.
type Alternatives uint8

const _ = Alternatives(1 << (MaxAlternatives - 1)) // This does not compile unless each has a bit.

// All yields the numbers in the set.
func (a Alternatives) All(yield func(int) bool) {
	for a != 0 && yield(bits.TrailingZeros8(uint8(a))) {
		a &= a - 1
	}
}

// Flush is a burst of WRITEs to one file, with the COMMITs that end it. It
// begins at its first call's Start, and has that call's Cause.
type Flush struct {
	End     int64
	Stalled int64 // the part of its time that belongs to outages
	Bytes   uint64
	Writes  uint32
	Commits uint32
	Forced  Forces
}

// Forces are the things that make a Linux client flush, as far as the capture shows them.
type Forces uint8

// The forces. Only the client's kernel shows the last two, so without it they may be at work as well.
const (
	ByLock        Forces = 1 << iota // a lock or an unlock of the file came next
	ByStat                           // a GETATTR of the file came at once, and was not that of an open
	ByDirectIO                       // a WRITE had the form that Linux keeps for O_DIRECT
	ByMount                          // the mount was given as sync or noac
	ByHiddenClose                    // a delegation let the client open and close the file without a call
	ByFsync                          // the system call was fsync
	ByWrite                          // it was write itself, as under O_SYNC or O_DIRECT
)

// Is reports whether the call has any of the marks.
func (c *Call) Is(m Marks) bool { return c.Marks&m != 0 }

// FirstFrame is the packet in which the call begins.
func (c *Call) FirstFrame() uint64 { return c.Frame + uint64(c.ToFirst) }

// ReplyFrame is the packet in which Wireshark shows the reply, if there was one.
func (c *Call) ReplyFrame() uint64 { return c.Frame + uint64(c.ToReply) }

// BeginsFlush reports whether c.Flush is set.
func (c *Call) BeginsFlush() bool { return c.Flush.Writes+c.Flush.Commits > 0 }

// Latency is the time from the call to its reply, if the call is Timed.
func (c *Call) Latency() int64 { return c.End - c.Start }

// Took is the call's latency or, if it was never answered, how long it waited. It is -1 if neither is known.
func (c *Call) Took() int64 {
	switch {
	case c.Is(Timed):
		return c.Latency()
	case c.Outcome == exchange.Unanswered:
		return c.Until - c.Start
	}
	return -1
}

// Moved is the file data that the call read or wrote, which is none if it failed.
func (c *Call) Moved() uint64 {
	if c.Status.Failed() {
		return 0
	}
	return uint64(c.Bytes)
}

// Modifies reports whether the call changes a file or a directory, or makes a change stable.
func (c *Call) Modifies() bool {
	switch c.Kind {
	case decode.KindSetAttr, decode.KindWrite, decode.KindCommit, decode.KindCreate, decode.KindRemove, decode.KindRename, decode.KindLink:
		return true
	}
	return c.Kind == decode.KindOpen && c.Flags&(decode.Creates|decode.SetsSize) != 0
}

// Encrypted reports whether krb5p hides the call's arguments and results.
func (c *Call) Encrypted() bool { return c.Auth == decode.AuthGSSPrivacy && c.Is(Undecoded) }

// IsNFS reports whether the call is to the NFS program itself. Those are the calls
// that count wherever a sentence says how many a capture or a client had.
func (c *Call) IsNFS() bool { return c.Program == decode.NFS }

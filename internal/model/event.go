package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// HostID is a small number for a client's or a server's address. Zero stands
// for every host past the limit on hosts.
type HostID uint32

// ViewID is a small number for one client's dealings with one file. Zero is none.
type ViewID uint32

// Marks are the yes-or-no facts that the engine found about an event.
type Marks uint32

// The marks of an event.
const (
	HasUID       Marks = 1 << iota // UID is known
	Timed                          // End-Start is the call's latency
	Waited                         // the event counts towards its client's wait
	Stall                          // no call: the client had no connection from Start to End
	Likely                         // the cause is a guess: the file had not been seen before
	Changed                        // the reply showed a change that this client did not make
	Unchanged                      // the reply showed the attributes that this client already had
	OnDirectory                    // File is a directory
	Reopened                       // an expired GETATTR of a file that this client is known to open: it may be an open too
	Repeated                       // a LOOKUP whose answer the client had, in an unchanged directory
	Reread                         // a READ of a file that this client had read before another changed it
	Rewritten                      // a WRITE of data sent before, which the server may have lost
	NewVerifier                    // the write verifier differs from the server's previous one
	EndsCreate                     // the SETATTR that completes an exclusive create
	CloseSeen                      // the flush ended in a CLOSE on the wire
	Refused                        // a lock that someone else held
	Callback                       // the server called the client
	Undecoded                      // the arguments or results were cut or malformed
	MinorUnknown                   // the call may have been cut before its minor version
	UDP                            // carried over UDP
	TCPResent                      // TCP resent bytes while the call was open
	ZeroWindow                     // a receive window was shut while the call was open
	Reconnected                    // the call was sent again on a new connection
	ServerClosed                   // for a Stall: the server ended or refused the connection
)

// Event is one finished call with all that hindsight adds to it. Times are
// nanoseconds since the Unix epoch. It holds no pointers.
type Event struct {
	Start, End int64  // the call's first packet and the reply's last; End is Start with no reply
	Until      int64  // when the caller stopped waiting: past End for a blocked lock or a delayed retry
	Shift      int64  // Start-Shift is the packet's own stamp
	Wait       int64  // this event's share of its client's wall-time wait
	Age        int64  // for a GETATTR or a repeated LOOKUP: since the attributes were last refreshed, or 0
	Seq        uint64 // counts events in the order that the engine met them
	Frame      uint64
	Offset     uint64 // of a read, write or lock
	Secured    uint64 // bytes that this WRITE or COMMIT made stable

	XID, UID       uint32
	Client, Server HostID
	Holder         HostID // for a refused lock or a delayed call: the client with the lock or delegation, if seen
	Run            uint32 // the client's run, from 1; 0 for pings and lease renewals

	// File is what the call is about: for a call that names a directory entry,
	// the entry's file if that is known, and otherwise the directory.
	File tree.FileID
	Dir  tree.FileID // the directory, if the call names an entry
	View ViewID      // of Client and File
	name tree.Name   // the entry; see Engine.EntryName
	// NameHash tells entries apart without the engine. It differs from run to run.
	NameHash uint32

	Bytes   uint32 // file data read or written
	Traffic uint32 // bytes of call and reply on the wire
	Entries uint32 // names that a listing brought with their attributes
	RTT     uint32 // of the connection's handshake in microseconds, or 0

	Program decode.Program
	Proc    decode.Proc
	Status  decode.Status
	Marks   Marks
	Flags   decode.Flags
	Resends uint16
	opList  uint16 // see Engine.Operations

	// Saved has bit i set if the client would not have sent this call under
	// Options.Alternatives[i]; Stale, if its cached answer would have been wrong.
	Saved, Stale uint8

	Version, Minor uint8
	Kind           decode.Kind
	Auth           decode.Auth
	Outcome        exchange.Outcome
	Cause          Cause
	Step           Step

	// Flush describes the whole flush. It is set on the flush's first call only.
	Flush Flush
}

// Flush is a burst of WRITEs to one file, with the COMMITs that end it. It
// begins at its first event's Start, and has that event's Cause.
type Flush struct {
	End     int64
	Bytes   uint64
	Writes  uint32
	Commits uint32
}

// Is reports whether the event has any of the marks.
func (e *Event) Is(m Marks) bool { return e.Marks&m != 0 }

// BeginsFlush reports whether e.Flush is set.
func (e *Event) BeginsFlush() bool { return e.Flush.Writes+e.Flush.Commits > 0 }

// Latency is the time from the call to its reply. It means something only if
// the event is Timed.
func (e *Event) Latency() int64 { return e.End - e.Start }

// Encrypted reports whether krb5p hides the call's arguments and results.
func (e *Event) Encrypted() bool { return e.Auth == decode.AuthGSSPrivacy && e.Is(Undecoded) }

// IsNFS reports whether the event is a call to the NFS program itself.
func (e *Event) IsNFS() bool { return e.Program == decode.NFS }

// Sink receives the events. They come in the order in which their waits end for
// each client, and in no useful order across clients.
type Sink interface {
	// Event must not keep e.
	Event(e *Event)
	// Fold says that a cold file is about to be forgotten, with its views, and
	// that their numbers will be used again. Its totals now belong to into,
	// its directory, which is 0 if unknown. No event of it is outstanding.
	Fold(file, into tree.FileID, views []ViewID)
}

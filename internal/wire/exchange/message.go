// Package exchange turns packets into RPC calls paired with their replies. It
// does not know what a file is.
package exchange

import "net/netip"

// Kind says what a Message reports.
type Kind uint8

// Every Call is followed by any number of Resends and then by exactly one Reply
// or NoReply, all with the same Slot.
const (
	Call    Kind = iota
	Reply        // Time is that of the reply's last packet
	NoReply      // given up at Time; see Outcome
	Resend       // the call's XID was sent again in new bytes; Slot is NoSlot if it was already answered
	Outage       // nothing has moved from Caller to Callee from Since until Time; with no Signs, that is taken back
	Hangup       // Caller has closed a connection to Callee on which it used NFS
	Tick         // only says that the clock has reached Time
	Notes        // its record is the notes of a packet, and comes before the packet's other messages
)

// NoSlot is the Slot of a message that belongs to no pending call.
const NoSlot = ^uint32(0)

// Outcome is how a call ended.
type Outcome uint8

// The outcomes of a call.
const (
	Answered   Outcome = iota
	Unanswered         // the capture would have shown a reply, and there was none
	ReplyLost          // the capture lost packets, or the whole direction, where the reply would be
	CutOff             // the capture ended too soon after the call to tell
	Evicted            // given up to stay within a limit
)

// Outcomes counts calls by Outcome.
type Outcomes [Evicted + 1]uint64

// Flags qualify a Message.
type Flags uint16

// The flags of a message.
const (
	Cut           Flags = 1 << iota // part of the record, other than file data, is not in the capture
	UDP                             // carried over UDP
	TCPResent                       // Reply: TCP resent bytes on this connection while the call was open
	CallerShut                      // Reply: the caller's receive window was shut while the call was open
	CalleeShut                      // Reply: the callee's was
	ReplyHeld                       // Reply: it was mostly the callee that waited for TCP.HeldACK
	NewConnection                   // Resend: on another connection than the previous sending
	ReplyFirst                      // Reply: stamped before its call, so the latency is unknown; Time is the call's
	ServerClosed                    // Outage: the server ended or refused the connection
	Undecoded                       // Call, Reply: wire.Decoder could not read all of the record
	UnknownOp                       // Call: that is because of an unknown NFSv4 operation
	HighPort                        // Call: it came from a port that any user can take
	Opens                           // Call: it is the first of its connection
	Ongoing                         // Outage: it has not ended, and later messages will tell more
)

// Addr is an IP address without pointers. IPv4 is held in its IPv6-mapped form.
type Addr [16]byte

// IP returns the address in the standard form.
func (a Addr) IP() netip.Addr { return netip.AddrFrom16(a).Unmap() }

// Message is one step in the life of a call. It holds no pointers.
type Message struct {
	// Time is in nanoseconds since the Unix epoch, on a clock from which large
	// backward steps have been removed. For a Call it is that of its first
	// packet, so messages are only roughly in time order.
	Time  int64
	Shift int64 // Time-Shift is the packet's own stamp
	Since int64 // Outage: see there. Resend: the previous sending

	// Frame is the packet in which Wireshark shows the record, or an Outage's first. They count from 1.
	Frame      uint64
	FirstFrame uint64 // Call, Reply: the packet in which the record begins

	Caller, Callee Addr // who sent the call and who serves it, in replies too

	Slot       uint32 // a small number, reused once the call has ended
	Connection uint32 // Call, Reply, Hangup: a small number, reused once the connection has ended
	Size       uint32 // bytes of the whole record on the wire; for an Outage, of the IP packet that was resent
	Offset     uint32 // where the record is in Batch.Bytes
	Length     uint32

	Passage Passage // of a Reply

	Flags   Flags
	Signs   Signs // of an Outage
	Tries   uint8 // of an Outage: the resends or SYNs that went unanswered
	Kind    Kind
	Outcome Outcome
	Skipped uint8 // runs of file data left out of the record: decode's skipped argument
}

// Batch is a run of messages with their records. Where one batch ends and the
// next begins never changes the messages.
type Batch struct {
	Messages []Message
	Bytes    []byte
	Origin   int64 // the time of the input's first packet, if its reader has set it
}

// Record returns the RPC record of a Call or Reply, without marks or file data.
func (b *Batch) Record(m *Message) []byte { return b.Bytes[m.Offset : m.Offset+m.Length] }

func (b *Batch) add(m Message) { b.Messages = append(b.Messages, m) }

func (b *Batch) addNotes(notes []byte, at int64) {
	b.add(Message{Kind: Notes, Slot: NoSlot, Time: at, Offset: uint32(len(b.Bytes)), Length: uint32(len(notes))})
	b.Bytes = append(b.Bytes, notes...)
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.Messages, b.Bytes = b.Messages[:0], b.Bytes[:0]
}

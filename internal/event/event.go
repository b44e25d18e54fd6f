// Package event is the vocabulary between the model and all that follows it.
// The model tells a Sink of each Call and each Outage. They name hosts and files
// by small numbers, which the Catalog explains.
package event

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// HostID is a small number for a server's address, or for a client. Zero stands
// for every host past the limit on hosts.
type HostID uint32

// FileID is a small number for one handle of one server. Zero is no file.
type FileID uint32

// ViewID is a small number for one client's view of one file, as the kernel
// keeps it in an nfs_inode. Zero is none.
type ViewID uint32

// MountID is a small number for the mount that a call went through, or for the mounts
// that it may have gone through. Zero is for every call, unless several mounts were given.
type MountID uint16

// Span is the time that a call or an outage took from one client. Times are
// nanoseconds since the Unix epoch.
type Span struct {
	Start, End int64  // a call's first packet and its reply's last; End is Start if there was no reply
	Until      int64  // when the caller stopped waiting, which is past End for a blocked lock or a delayed retry
	Shift      int64  // the backward steps of the clock so far: see Stamp
	Wait       int64  // the share of the client's wall time that was spent waiting for this
	Budget     Budget // of Wait
	Stalled    int64  // the part of a call's time that belongs to outages, and for which it has no Wait

	// Unseen is the round trip between the client and the place of capture. The client
	// waited so much longer than from Start to End.
	Unseen exchange.Micros

	Client, Server HostID
	Run            uint32 // the client's run, from 1; 0 for pings and lease renewals
	Waited         bool   // it counts towards the client's wait
	Bystander      bool   // the analysis is about other processes, so it has no run and no wait
}

// Sink receives the events. Those of one client come in the order in which their
// waits end. There is no useful order across clients.
type Sink interface {
	// Call may copy c, but must not keep the pointer.
	Call(c *Call)
	// Outage may copy o, but must not keep the pointer.
	Outage(o *Outage)
	// Fold tells of a file that is about to be forgotten. It must not keep the pointer.
	Fold(f *Folding)
}

// Folding says that a file is about to be forgotten with its views, and that their
// numbers will be used again. All of the file's calls have been told.
type Folding struct {
	File  FileID
	Dir   FileID // takes its totals; 0 if unknown
	Views []ViewID
	// Removed says that the file goes because it is gone from its server, and cost less than those that stay.
	Removed bool
	// Namesake, unless it is 0, is a removed file that stays and had the same path. It takes the totals in place of Dir.
	Namesake FileID
}

// Ignore is a Sink that does nothing. A sink embeds it for what it has no use for.
type Ignore struct{}

// Call implements Sink.
func (Ignore) Call(*Call) {}

// Outage implements Sink.
func (Ignore) Outage(*Outage) {}

// Fold implements Sink.
func (Ignore) Fold(*Folding) {}

// Sinks is a Sink that tells several others, in turn.
type Sinks []Sink

// Call implements Sink.
func (all Sinks) Call(c *Call) {
	for _, sink := range all {
		sink.Call(c)
	}
}

// Outage implements Sink.
func (all Sinks) Outage(o *Outage) {
	for _, sink := range all {
		sink.Outage(o)
	}
}

// Fold implements Sink.
func (all Sinks) Fold(f *Folding) {
	for _, sink := range all {
		sink.Fold(f)
	}
}

// Observer makes a sink for the events of one model.
type Observer func(Catalog, Clock) Sink

// Clock tells how far the model has come, in packet time.
type Clock interface {
	// Origin is the time of the first packet.
	Origin() int64
	// Now is the time of the latest packet.
	Now() int64
	// Horizon is a time before which no further event starts, except for the odd
	// call that took many seconds to send.
	Horizon() int64
}

// Last is the end of the span, or of the wait if that is later.
func (s *Span) Last() int64 { return max(s.Start, s.End+s.Unseen.Nanos(), s.Until) }

// Length is how long the span took, apart from outages.
func (s *Span) Length() int64 { return s.Last() - s.Start - s.Stalled }

// Stamp is the time on the span's first packet, which is what Wireshark shows.
func (s *Span) Stamp() int64 { return s.Start - s.Shift }

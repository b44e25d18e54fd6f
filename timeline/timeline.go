// Package timeline turns NFS calls into the history of each file: its path, its
// flushes and why they happened, and the time that clients waited for it.
//
// Add the calls of a [flows.Reader] to a [Builder] in order, and then ask for its
// [Builder.Files]. NFSv3 and NFSv4 give the same kind of history.
//
// A [Cause] is inferred from the calls around it and from a model of Linux's client,
// since no packet says why it was sent.
package timeline

import "time"

// Cause is why a client sent a flush or a GETATTR. Later releases may add more.
type Cause string

// The causes of a flush.
const (
	Close      Cause = "close"      // the last flush before the file is closed
	Sync       Cause = "sync"       // the writer waits for it and goes on writing: fsync, O_SYNC
	Background Cause = "background" // writeback that blocks nobody
)

// The causes of a GETATTR.
const (
	Expired     Cause = "expired"     // the cached attributes had timed out
	Open        Cause = "open"        // close-to-open: the cache was still fresh
	Uncached    Cause = "uncached"    // attribute caching is off
	Invalidated Cause = "invalidated" // the client's own write, rename, link, read or lock had made the attributes invalid
	Other       Cause = "other"       // none of the above
)

// File is the history of one file on one server, over all clients.
type File struct {
	_ struct{} // so that literals name their fields, and more can be added

	// Path is the file's last name, in the bytes that were on the wire. If the
	// capture shows only part of it, it begins like "<inode 812>".
	Path string
	// Wait is the file's share of the wall time that its clients waited for replies,
	// as the nfssniff command counts it. A reply that the capture lost adds nothing.
	Wait time.Duration
	// Flushes are in time order.
	Flushes []Flush
	// GetAttrs counts by cause the calls that only ask for the file's attributes.
	// A GETATTR that follows other work in an NFSv4 COMPOUND is not one.
	GetAttrs map[Cause]int
}

// Flush is a burst of WRITEs with the COMMITs that end it.
type Flush struct {
	_ struct{} // so that literals name their fields, and more can be added

	Cause    Cause
	Time     time.Time     // when its first call was sent
	Duration time.Duration // from Time to its last reply
	Writes   int           // how many WRITE calls it has
	Bytes    int64         // of file data in them
}

package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
)

// view is what one client knows of one file, as the kernel keeps it in an nfs_inode.
// A handle belongs to a server, but a cache belongs to a client. It fits one cache line.
type view struct {
	change uint64 // the last change attribute that the client was told, or 0
	client event.HostID
	file   event.FileID
	next   event.ViewID // another client's view of the file
	writer uint32       // its row in flushes.writers, or 0

	cache        attrcache.Entry
	alternatives [event.MaxAlternatives]attrcache.Entry

	epoch      uint16 // For a directory, it goes up with each change that the client hears of.
	namedEpoch uint16 // one more than its directory's epoch when the client learned its name
	streak     uint8  // GETATTRs in quick succession
	opens      uint8  // the latest GETATTRs in a row that only an open explains
	flags      viewFlags
}

type viewFlags uint8

const (
	justCreated  viewFlags = 1 << iota // An exclusive create made it, and a SETATTR must follow.
	opensSeen                          // The protocol shows its opens, so a GETATTR is never one.
	heldOpen                           // It was seen to be opened, and a CLOSE will be seen too.
	delegated                          // The client may open and close it without a call.
	revalForced                        // A mount or a new lock calls for a GETATTR, whatever is cached.
	atimeInvalid                       // It was read without fresh attributes, so a stat must ask for the access time.
	mountPoint                         // It has been weighed as an export under its present name.
)

// has reports whether the view has any of the flags.
func (v *view) has(flags viewFlags) bool { return v.flags&flags != 0 }

// opened takes a successful OPEN.
func (v *view) opened(op *decode.Op) {
	v.flags |= opensSeen | heldOpen
	if op.Flags&decode.Delegated != 0 {
		v.flags |= delegated
	}
}

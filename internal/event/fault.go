package event

import (
	"strings"

	"github.com/nfssniff/nfssniff/decode"
)

// Fault is what went wrong with a call, once hindsight has shown that it was no part of normal work.
type Fault uint8

// The faults. A call has at most one.
const (
	NoFault      Fault = iota
	DataDropped        // A WRITE or COMMIT failed in a way that the client does not mend.
	MountRefused       // A step of a mount failed, and the mount went no further.
	AccessDenied
	StateLost   // The server did not know the client's session, open, lock or delegation.
	StaleHandle // The client did not find the name again by itself.
	SillyRename // A directory was not empty because of a .nfs file.
	OtherError
)

// Details are the facts that explain a fault. Its names are the bytes from the wire.
type Details struct {
	Path      string
	AuthError string // see decode.Call.AuthError

	// OwnerOf is the file or directory whose permissions apply, if its owner and mode are known.
	OwnerOf string
	Ownership
	AllGroups bool // The credential has no room for another group.

	ClientOwner string        // see decode.Op.ClientOwner
	Rival       HostID        // another client that has used the same
	Tested      decode.Status // the first state that a TEST_STATEID found bad, or OK

	Remover HostID // for a stale handle, another client that was seen to remove or replace the file

	SillyName, FormerName string // The second is "" if the rename was not seen.
	Opener                HostID // who renamed it, or 0
}

// Ownership is what decides who may use a file.
type Ownership struct {
	UID, GID uint32
	Mode     uint16
}

// Severity sorts the statuses by what a Linux client does with them (nfs4_do_handle_exception
// and nfs41_sequence_process in fs/nfs/nfs4proc.c).
type Severity uint8

// The severities.
const (
	Unusual     Severity = iota // any failure that has no other
	Routine                     // no failure, or one that is part of normal work
	Answer                      // Programs ask in order to get it, so only a great many are a fault.
	TryLater                    // The client pauses, and sends the call again.
	LostSession                 // The client sets up its session and its opens anew, and sends the call again.
	BadState                    // The client mends one piece of state, and sends the call again.
	Forbidden
	Grave // The server or its storage is at fault, and the program gets an error.
)

var severities = func() map[string]Severity {
	all := map[string]Severity{}
	for severity, names := range map[Severity]string{
		Routine: `DENIED BLOCKED NOXATTR SAME NOT_SAME TOOSMALL LAYOUTUNAVAILABLE NOMATCHING_LAYOUT COMPLETE_ALREADY
			CLIENTID_BUSY LOCKS_HELD`,
		Answer: `NOENT EXIST NOTEMPTY NOTDIR ISDIR SYMLINK WRONG_TYPE XDEV NOTSUPP OPNOTSUPP ATTRNOTSUPP OP_ILLEGAL
			PROC_UNAVAIL PROG_UNAVAIL PROG_MISMATCH MINOR_VERS_MISMATCH WRONGSEC MOVED`,
		TryLater:    "JUKEBOX GRACE LAYOUTTRYLATER RECALLCONFLICT RETURNCONFLICT",
		LostSession: "STALE_CLIENTID STALE_STATEID BADSESSION DEADSESSION",
		BadState: `BAD_STATEID OLD_STATEID EXPIRED ADMIN_REVOKED DELEG_REVOKED BAD_SEQID OPENMODE NO_GRACE RECLAIM_BAD
			RECLAIM_CONFLICT CLID_INUSE LEASE_MOVED SEQ_MISORDERED SEQ_FALSE_RETRY BADSLOT BAD_HIGH_SLOT
			CONN_NOT_BOUND_TO_SESSION RETRY_UNCACHED_REP`,
		Forbidden: "ACCES PERM ROFS AUTH_ERROR",
		Grave:     "IO NXIO NOSPC DQUOT SERVERFAULT SYSTEM_ERR BADHANDLE DENIED_NOLOCKS",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = severity
		}
	}
	return all
}()

// SeverityOf returns the severity of any status.
func SeverityOf(status decode.Status) Severity {
	switch {
	case !status.Failed():
		return Routine
	case status == decode.NoEnt: // This spares most failures the maps.
		return Answer
	}
	return severities[status.String()]
}

// Postponed reports whether the reply makes the client send the call again later.
func (c *Call) Postponed() bool {
	severity := SeverityOf(c.Status)
	return severity == TryLater || severity == LostSession || severity == BadState
}

// SetsUpSession reports whether the call is the one with which an NFSv4 client begins a session, or in NFSv4.0 a lease.
func (c *Call) SetsUpSession() bool {
	name := c.Proc.String()
	return name == "CREATE_SESSION" || name == "SETCLIENTID_CONFIRM"
}

// DroppedData reports whether the client gave up data because of this call.
func (c *Call) DroppedData() bool { return c.Fault == DataDropped && !c.Is(Retried) }

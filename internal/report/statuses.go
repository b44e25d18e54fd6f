package report

import (
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const listedStatuses = 8

const serverLog = "Look in the server's log"

// statusWords say what a status means. A few also have a likely reason and a cure of their own.
var statusWords = map[string]struct{ meaning, likely, cure string }{
	"IO":          {"an I/O error", "The server's storage or file system failed", serverLog},
	"NXIO":        {"no such device", "The server's storage is gone", serverLog},
	"NOSPC":       {"no space left", "The export is out of space or of inodes", "Free space on the export"},
	"DQUOT":       {"over quota", "The user is over quota", "Free space or raise the quota"},
	"FBIG":        {"the file is too large", "The file has reached the largest size that the server allows", "Split the file, or raise the server's limit"},
	"SERVERFAULT": {"a fault in the server", "The server met an error that NFS has no name for", serverLog},
	"SYSTEM_ERR":  {"a fault in the server", "The server could not run the call, as when it is out of memory", serverLog},
	"BADHANDLE":   {"not a valid handle", "The handle is another server's, or the export has changed", "Check any balancer in front of the server, and mount again"},
	"BADOWNER":    {"an unknown owner", "The server cannot map that user or group", "Give both hosts the same Domain in /etc/idmapd.conf"},

	"DENIED_NOLOCKS": {"no locks available", "The server's lockd cannot reach rpc.statd", "Start rpc.statd on both hosts, and open its ports"},
	"LAYOUTTRYLATER": {"no pNFS layout for now", "The server cannot give out a layout, and the client waits for one", "Check the data servers, and what else holds a layout for the file"},

	"PERM": {meaning: "not permitted"}, "ACCES": {meaning: "permission denied"}, "ROFS": {meaning: "a read-only file system"},
	"AUTH_ERROR": {meaning: "the credential was rejected"}, "WRONGSEC": {meaning: "another security flavour is needed"},
	"NOENT": {meaning: "no such name"}, "EXIST": {meaning: "the name exists"}, "NOTEMPTY": {meaning: "the directory is not empty"},
	"NOTDIR": {meaning: "not a directory"}, "ISDIR": {meaning: "it is a directory"}, "SYMLINK": {meaning: "it is a symbolic link"},
	"XDEV": {meaning: "across file systems"}, "MLINK": {meaning: "too many links"}, "NAMETOOLONG": {meaning: "the name is too long"},
	"INVAL": {meaning: "an invalid argument"}, "STALE": {meaning: "the file is gone"}, "BAD_COOKIE": {meaning: "the listing cannot go on from there"},
	"NOT_SYNC": {meaning: "the file changed meanwhile"}, "NOXATTR": {meaning: "no such extended attribute"}, "MOVED": {meaning: "the file system is on another server"},
	"NOTSUPP": {meaning: "not supported"}, "OPNOTSUPP": {meaning: "not supported"}, "ATTRNOTSUPP": {meaning: "the attribute is not supported"},
	"OP_ILLEGAL": {meaning: "an unknown operation"}, "PROC_UNAVAIL": {meaning: "an unknown procedure"}, "PROG_UNAVAIL": {meaning: "no such service"},
	"PROG_MISMATCH": {meaning: "the server lacks this version"}, "MINOR_VERS_MISMATCH": {meaning: "the server lacks this version"},
	"GARBAGE_ARGS": {meaning: "the call could not be read"}, "BADXDR": {meaning: "the call could not be read"}, "RESOURCE": {meaning: "the server is out of resources"},
	"JUKEBOX": {meaning: "try again later"}, "DELAY": {meaning: "try again later"}, "GRACE": {meaning: "the server has just restarted"},
	"RECALLCONFLICT": {meaning: "a layout is being recalled"}, "LAYOUTUNAVAILABLE": {meaning: "no pNFS for this file"},
	"DENIED": {meaning: "someone else holds the lock"}, "LOCKED": {meaning: "the range is locked"}, "DEADLOCK": {meaning: "the lock would deadlock"},
	"SHARE_DENIED": {meaning: "another open forbids it"}, "FILE_OPEN": {meaning: "the file is open"}, "OPENMODE": {meaning: "not opened for that"},
	"EXPIRED": {meaning: "the lease ran out"}, "ADMIN_REVOKED": {meaning: "the state was revoked"}, "DELEG_REVOKED": {meaning: "the delegation was revoked"},
	"BAD_STATEID": {meaning: "an unknown open, lock or delegation"}, "OLD_STATEID": {meaning: "an outdated open or lock"},
	"STALE_STATEID": {meaning: "state from before a restart"}, "STALE_CLIENTID": {meaning: "an unknown client"}, "CLID_INUSE": {meaning: "another host has this client ID"},
	"BADSESSION": {meaning: "an unknown session"}, "DEADSESSION": {meaning: "the session has ended"},
	"BAD_SEQID": {meaning: "a call out of sequence"}, "SEQ_MISORDERED": {meaning: "a call out of sequence"},
	"NO_GRACE": {meaning: "too late to reclaim an open or lock"}, "RECLAIM_BAD": {meaning: "the server has no record of what is reclaimed"},
	"RECLAIM_CONFLICT": {meaning: "another client has what is reclaimed"}, "COMPLETE_ALREADY": {meaning: "reclaiming had already ended"},
	"CLIENTID_BUSY": {meaning: "the client still has sessions or state"}, "LOCKS_HELD": {meaning: "locks are still held"},
	"CONN_NOT_BOUND_TO_SESSION": {meaning: "the connection is not the session's"}, "BADSLOT": {meaning: "no such slot in the session"},
	"BAD_HIGH_SLOT": {meaning: "more slots than the session has"}, "SEQ_FALSE_RETRY": {meaning: "another call had this sequence number"},
	"RETRY_UNCACHED_REP": {meaning: "the reply to a resent call was not kept"}, "OP_NOT_IN_SESSION": {meaning: "the call needs a session"},
	"CB_PATH_DOWN": {meaning: "the server cannot call the client back"}, "BACK_CHAN_BUSY": {meaning: "callbacks are still open"},
	"LEASE_MOVED": {meaning: "the lease is on another server"}, "FHEXPIRED": {meaning: "the handle has expired"}, "NOFILEHANDLE": {meaning: "the call names no file"},
	"WRONG_CRED": {meaning: "the state is another user's"}, "WRONG_TYPE": {meaning: "the wrong type of file"}, "BADTYPE": {meaning: "that type of file is not supported"},
	"BADNAME": {meaning: "the name is not allowed"}, "BADCHAR": {meaning: "a character is not allowed"}, "BADLABEL": {meaning: "an invalid security label"},
	"SAME": {meaning: "the attributes are unchanged"}, "NOT_SAME": {meaning: "the attributes or the directory changed"},
	"TOOSMALL": {meaning: "the reply would not fit"}, "REQ_TOO_BIG": {meaning: "the call is too large"}, "REP_TOO_BIG": {meaning: "the reply would be too large"},
	"REP_TOO_BIG_TO_CACHE": {meaning: "the reply would be too large to keep"}, "TOO_MANY_OPS": {meaning: "too many operations in one call"},
	"XATTR2BIG": {meaning: "the extended attribute is too large"}, "NODEV": {meaning: "no such device"}, "REMOTE": {meaning: "the path is on another server"},
	"AGAIN": {meaning: "try again later"}, "RPC_MISMATCH": {meaning: "the server lacks this version of RPC"},
	"BLOCKED": {meaning: "queued until the lock is free"}, "FAILED": {meaning: "the lock request failed"}, "LOCK_NOTSUPP": {meaning: "that change of a lock is not supported"},
	"LOCK_RANGE": {meaning: "the range overlaps part of a held lock"}, "BAD_RANGE": {meaning: "an invalid range"},
	"BADLAYOUT": {meaning: "an invalid layout"}, "NOMATCHING_LAYOUT": {meaning: "the client has no such layout"}, "UNKNOWN_LAYOUTTYPE": {meaning: "that type of layout is not supported"},
	"DIRDELEG_UNAVAIL": {meaning: "no delegation for this directory"}, "OFFLOAD_DENIED": {meaning: "the server will not do the copy"},
}

// explained is a status with its meaning, and with the reason of an AUTH_ERROR.
func explained(status, authError string) string {
	var words phrases
	words.add(statusWords[status].meaning != "", statusWords[status].meaning)
	words.add(authError != "", authError)
	if len(words) == 0 {
		return status
	}
	return status + " (" + strings.Join(words, ": ") + ")"
}

// errorTable lists the calls that failed, by status: those of NFS, and then those of MOUNT and the other side protocols.
func errorTable(sum *summary.Summary) Table {
	if len(sum.Failures)+len(sum.SideFailures) == 0 {
		return Table{}
	}
	t, rest := Table{Rows: [][]string{{"ERROR", "CALLS", "MEANING"}}}, sum.NFS.Errors
	add := func(f summary.Failure, aside string) {
		what := "from " + strings.Join(f.Procs, ", ") + aside
		if meaning := statusWords[f.Status].meaning; meaning != "" {
			what = meaning + "; " + what
		}
		t.Rows = append(t.Rows, []string{f.Status, units.Count(f.Calls), what})
	}
	for _, f := range sum.Failures[:min(len(sum.Failures), listedStatuses)] {
		add(f, "")
		rest -= f.Calls
	}
	for i, f := range sum.SideFailures {
		if i < listedStatuses {
			add(f, " (not an NFS call)")
		} else {
			rest += f.Calls
		}
	}
	if rest > 0 {
		t.Notes = []string{Ellipsis + " and " + units.Plural(rest, "other error") + " (nfssniff calls --errors lists them)"}
	}
	return t
}

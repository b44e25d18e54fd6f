package decode

import "strconv"

// Status is the outcome of a call or an operation, numbered as in NFS. Outcomes
// that NFS has no number for, such as RPC's refusals, lie above its range.
// String names every status, also those that have no constant here.
type Status uint32

// The statuses that callers most often test for.
const (
	OK      Status = 0
	NoEnt   Status = 2
	IO      Status = 5
	NoSpc   Status = 28
	DQuot   Status = 69
	Stale   Status = 70
	Jukebox Status = 10008 // try again later; NFSv4 calls it DELAY
	Denied  Status = 10010 // someone else holds the lock
	Grace   Status = 10013 // the server has restarted, and takes no new opens or locks yet
)

// The statuses of calls whose outcome was not seen, then those of RPC and NLM.
const (
	NoReply   Status = 1<<31 + iota // no reply has been decoded
	Unknown                         // there is a reply, but its status could not be read
	Encrypted                       // the status is hidden by krb5p

	// In the order of RFC 5531's reject_stat and accept_stat.
	rpcMismatch
	authError
	progUnavail
	progMismatch
	procUnavail
	garbageArgs
	systemErr

	lockNoLocks
	Blocked // NLM queued the lock, and will call back when it is granted
	lockFailed
)

var statusNames = map[Status]string{
	0: "OK", 1: "PERM", 2: "NOENT", 5: "IO", 6: "NXIO", 11: "AGAIN", 13: "ACCES", 17: "EXIST",
	18: "XDEV", 19: "NODEV", 20: "NOTDIR", 21: "ISDIR", 22: "INVAL", 27: "FBIG", 28: "NOSPC",
	30: "ROFS", 31: "MLINK", 45: "OPNOTSUPP", 63: "NAMETOOLONG", 66: "NOTEMPTY", 69: "DQUOT",
	70: "STALE", 71: "REMOTE", 99: "WFLUSH",

	10001: "BADHANDLE", 10002: "NOT_SYNC", 10003: "BAD_COOKIE", 10004: "NOTSUPP", 10005: "TOOSMALL",
	10006: "SERVERFAULT", 10007: "BADTYPE", 10008: "JUKEBOX", 10009: "SAME", 10010: "DENIED",
	10011: "EXPIRED", 10012: "LOCKED", 10013: "GRACE", 10014: "FHEXPIRED", 10015: "SHARE_DENIED",
	10016: "WRONGSEC", 10017: "CLID_INUSE", 10018: "RESOURCE", 10019: "MOVED", 10020: "NOFILEHANDLE",
	10021: "MINOR_VERS_MISMATCH", 10022: "STALE_CLIENTID", 10023: "STALE_STATEID",
	10024: "OLD_STATEID", 10025: "BAD_STATEID", 10026: "BAD_SEQID", 10027: "NOT_SAME",
	10028: "LOCK_RANGE", 10029: "SYMLINK", 10030: "RESTOREFH", 10031: "LEASE_MOVED",
	10032: "ATTRNOTSUPP", 10033: "NO_GRACE", 10034: "RECLAIM_BAD", 10035: "RECLAIM_CONFLICT",
	10036: "BADXDR", 10037: "LOCKS_HELD", 10038: "OPENMODE", 10039: "BADOWNER", 10040: "BADCHAR",
	10041: "BADNAME", 10042: "BAD_RANGE", 10043: "LOCK_NOTSUPP", 10044: "OP_ILLEGAL",
	10045: "DEADLOCK", 10046: "FILE_OPEN", 10047: "ADMIN_REVOKED", 10048: "CB_PATH_DOWN",
	10049: "BADIOMODE", 10050: "BADLAYOUT", 10051: "BAD_SESSION_DIGEST", 10052: "BADSESSION",
	10053: "BADSLOT", 10054: "COMPLETE_ALREADY", 10055: "CONN_NOT_BOUND_TO_SESSION",
	10056: "DELEG_ALREADY_WANTED", 10057: "BACK_CHAN_BUSY", 10058: "LAYOUTTRYLATER",
	10059: "LAYOUTUNAVAILABLE", 10060: "NOMATCHING_LAYOUT", 10061: "RECALLCONFLICT",
	10062: "UNKNOWN_LAYOUTTYPE", 10063: "SEQ_MISORDERED", 10064: "SEQUENCE_POS", 10065: "REQ_TOO_BIG",
	10066: "REP_TOO_BIG", 10067: "REP_TOO_BIG_TO_CACHE", 10068: "RETRY_UNCACHED_REP",
	10069: "UNSAFE_COMPOUND", 10070: "TOO_MANY_OPS", 10071: "OP_NOT_IN_SESSION",
	10072: "HASH_ALG_UNSUPP", 10074: "CLIENTID_BUSY", 10075: "PNFS_IO_HOLE", 10076: "SEQ_FALSE_RETRY",
	10077: "BAD_HIGH_SLOT", 10078: "DEADSESSION", 10079: "ENCR_ALG_UNSUPP", 10080: "PNFS_NO_LAYOUT",
	10081: "NOT_ONLY_OP", 10082: "WRONG_CRED", 10083: "WRONG_TYPE", 10084: "DIRDELEG_UNAVAIL",
	10085: "REJECT_DELEG", 10086: "RETURNCONFLICT", 10087: "DELEG_REVOKED", 10088: "PARTNER_NOTSUPP",
	10089: "PARTNER_NO_AUTH", 10090: "UNION_NOTSUPP", 10091: "OFFLOAD_DENIED", 10092: "WRONG_LFS",
	10093: "BADLABEL", 10094: "OFFLOAD_NO_REQS", 10095: "NOXATTR", 10096: "XATTR2BIG",

	NoReply: "NO_REPLY", Unknown: "UNKNOWN", Encrypted: "ENCRYPTED",
	rpcMismatch: "RPC_MISMATCH", authError: "AUTH_ERROR", progUnavail: "PROG_UNAVAIL",
	progMismatch: "PROG_MISMATCH", procUnavail: "PROC_UNAVAIL", garbageArgs: "GARBAGE_ARGS",
	systemErr: "SYSTEM_ERR", lockNoLocks: "DENIED_NOLOCKS", Blocked: "BLOCKED", lockFailed: "FAILED",
}

// String returns the status's name without its prefix, such as "NOENT", or else "ERR_123".
func (s Status) String() string {
	if s == OK {
		return "OK" // This spares most calls the map.
	}
	if name, ok := statusNames[s]; ok {
		return name
	}
	return "ERR_" + strconv.FormatUint(uint64(s), 10)
}

// Failed reports whether the server was seen to answer anything but OK.
func (s Status) Failed() bool {
	return s != OK && s != NoReply && s != Unknown && s != Encrypted
}

// nfsStatus reads the status that opens a result of NFS, NFSACL or MOUNT.
func nfsStatus(c *cursor) Status {
	return known(c, Status(c.upTo(uint32(NoReply-1))))
}

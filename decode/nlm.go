package decode

const (
	nlmGranted    = 5
	nlmGrantedMsg = 10
	nlmUnlockRes  = 14
)

// nlm3 and nlm4 differ only in the width of a lock's range.
var nlm3, nlm4 = nlmProcedures(false), nlmProcedures(true)

// nlmProcedures returns a version's table. The _MSG and _RES procedures have
// empty replies: a _RES call carries the outcome.
func nlmProcedures(wide bool) []procedure {
	test, lock, unlock := nlmArgs(wide, Exclusive), nlmArgs(wide, Blocking, Exclusive), nlmArgs(wide)
	return []procedure{
		1:             {name: "TEST", args: test, status: nlmStatus},
		2:             {name: "LOCK", kind: KindLock, args: lock, status: nlmStatus},
		3:             {name: "CANCEL", kind: KindUnlock, args: lock, status: nlmStatus},
		4:             {name: "UNLOCK", kind: KindUnlock, args: unlock, status: nlmStatus},
		nlmGranted:    {name: "GRANTED", kind: KindGranted, args: test, status: nlmStatus},
		6:             {name: "TEST_MSG", args: lockMessageArgs(test)},
		7:             {name: "LOCK_MSG", kind: KindLock, args: lockMessageArgs(lock)},
		8:             {name: "CANCEL_MSG", kind: KindUnlock, args: lockMessageArgs(lock)},
		9:             {name: "UNLOCK_MSG", kind: KindUnlock, args: lockMessageArgs(unlock)},
		nlmGrantedMsg: {name: "GRANTED_MSG", kind: KindGranted, args: test},
		11:            {name: "TEST_RES", args: lockResultArgs},
		12:            {name: "LOCK_RES", args: lockResultArgs},
		13:            {name: "CANCEL_RES", args: lockResultArgs},
		nlmUnlockRes:  {name: "UNLOCK_RES", args: lockResultArgs},
		15:            {name: "GRANTED_RES", kind: KindSession},
		16:            {name: "SM_NOTIFY", kind: KindSession},
		20:            {name: "SHARE", status: nlmStatus},
		21:            {name: "UNSHARE", status: nlmStatus},
		22:            {name: "NM_LOCK", kind: KindLock, args: lock, status: nlmStatus},
		23:            {name: "FREE_ALL", kind: KindSession},
	}
}

// nlmArgs returns a reader of a cookie, a boolean for each of flags, and a lock.
func nlmArgs(wide bool, flags ...Flags) func(*cursor, *Op) {
	return func(c *cursor, op *Op) {
		c.opaque(maxName) // cookie
		for _, flag := range flags {
			if c.bool() {
				op.Flags |= flag
			}
		}
		c.name() // the caller's host
		op.Handle = c.handle()
		c.opaque(maxName) // Servers do not all repeat this part of the owner in a grant.
		op.Owner = uint64(c.uint32())
		if wide {
			op.Offset, op.Count = c.uint64(), c.uint64()
		} else {
			op.Offset, op.Count = uint64(c.uint32()), uint64(c.uint32())
		}
	}
}

// nlmStatuses maps nlm4_stats to the NFS status of the same meaning, where there is one.
var nlmStatuses = [...]Status{
	OK,
	Denied,
	lockNoLocks,
	Blocked,
	Grace,
	10045, // DEADLOCK
	30,    // ROFS
	Stale,
	27, // FBIG
	lockFailed,
}

func nlmStatus(c *cursor) Status {
	c.opaque(maxName) // cookie
	return known(c, nlmStatuses[c.upTo(uint32(len(nlmStatuses)-1))])
}

// nlmFromServer reports whether the server makes this call: to grant a lock, or
// to answer a _MSG. GRANTED_RES is the client's answer to a grant.
func nlmFromServer(procedure uint32) bool {
	return procedure == nlmGranted || nlmGrantedMsg <= procedure && procedure <= nlmUnlockRes
}

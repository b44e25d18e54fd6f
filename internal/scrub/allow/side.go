package allow

import "maps"

// extended returns the procedures of one version with those that another adds or changes.
func extended(base, more procedures) procedures {
	both := maps.Clone(base)
	maps.Copy(both, more)
	return both
}

// MOUNT (RFC 1813, appendix I). The last two procedures before version 3 are in Sun's mount.x.
var (
	exports = list(path, list(host))
	mount3  = procedures{
		1: {"MNT", path, ok(handle, array(small))},
		2: {"DUMP", void, list(host, path)},
		3: {"UMNT", path, void},
		4: {"UMNTALL", void, void},
		5: {"EXPORT", void, exports},
	}
	mount1 = extended(mount3, procedures{
		1: {"MNT", path, ok(handle2)},
		6: {"EXPORTALL", void, exports},
		7: {"PATHCONF", path, all(word, times(5, small), number(16))},
	})
)

// The portmapper (RFC 1833).
var (
	mapping = all(word, times(3, small)) // program, version, protocol, port
	// A relayed call is to any program, such as NIS with its passwords.
	relayed  = all(word, small, small, secret)
	portmap2 = procedures{
		1: {"SET", mapping, small},
		2: {"UNSET", mapping, small},
		3: {"GETPORT", mapping, small},
		4: {"DUMP", void, list(mapping)},
		5: {"CALLIT", relayed, all(small, secret)},
	}

	binding     = all(word, small, netID, universalAddress, owner)
	relayResult = all(universalAddress, secret)
	netBuffer   = all(small, secret) // It holds an address in the host's own form.
	rpcbind3    = procedures{
		1: {"SET", binding, small},
		2: {"UNSET", binding, small},
		3: {"GETADDR", binding, universalAddress},
		4: {"DUMP", void, list(binding)},
		5: {"CALLIT", relayed, relayResult},
		6: {"GETTIME", void, word},
		7: {"UADDR2TADDR", universalAddress, netBuffer},
		8: {"TADDR2UADDR", netBuffer, universalAddress},
	}

	// statistics are 15 counters, and those of the look-ups and of the relayed calls for each program.
	statistics = all(number(60), list(word, small, word, word, netID), list(word, small, small, number(12), netID))
	rpcbind4   = extended(rpcbind3, procedures{
		5:  {"BCAST", relayed, relayResult},
		9:  {"GETVERSADDR", binding, universalAddress},
		10: {"INDIRECT", relayed, relayResult},
		11: {"GETADDRLIST", binding, list(universalAddress, netID, small, netID, netID)},
		12: {"GETSTAT", void, times(3, statistics)},
	})
)

// NLM differs by version only in the width of a range (RFC 1813, appendix II).
var nlm3, nlm4 = nlmProcedures(times(2, word)), nlmProcedures(times(2, hyper))

func nlmProcedures(byteRange field) procedures {
	const lockDenied = 1
	var (
		lock   = all(host, handle, netobj, word, byteRange) // The owner is a string and a process.
		test   = all(netobj, small, lock)
		take   = all(netobj, small, small, lock, small, word)
		cancel = all(netobj, small, small, lock)
		unlock = all(netobj, lock)
		result = all(netobj, small)
		tested = all(netobj, status(arms{lockDenied: all(small, word, netobj, byteRange), otherwise: void}))
		share  = all(netobj, host, handle, netobj, times(3, small))
	)
	return procedures{
		1:  {"TEST", test, tested},
		2:  {"LOCK", take, result},
		3:  {"CANCEL", cancel, result},
		4:  {"UNLOCK", unlock, result},
		5:  {"GRANTED", test, result},
		6:  {"TEST_MSG", test, void},
		7:  {"LOCK_MSG", take, void},
		8:  {"CANCEL_MSG", cancel, void},
		9:  {"UNLOCK_MSG", unlock, void},
		10: {"GRANTED_MSG", test, void},
		11: {"TEST_RES", tested, void},
		12: {"LOCK_RES", result, void},
		13: {"CANCEL_RES", result, void},
		14: {"UNLOCK_RES", result, void},
		15: {"GRANTED_RES", result, void},
		16: {"SM_NOTIFY", all(host, word, token(16)), void},
		20: {"SHARE", share, all(result, word)},
		21: {"UNSHARE", share, all(result, word)},
		22: {"NM_LOCK", take, result},
		23: {"FREE_ALL", all(host, word), void},
	}
}

// The status monitor, as in sm_inter.x.
var (
	monitor = all(host, word, small, small) // whom to tell: a host, a program, a version and a procedure
	statd1  = procedures{
		1: {"STAT", host, all(small, word)},
		2: {"MON", all(host, monitor, token(16)), all(small, word)},
		3: {"UNMON", all(host, monitor), word},
		4: {"UNMON_ALL", monitor, word},
		5: {"SIMU_CRASH", void, void},
		6: {"NOTIFY", all(host, word), void},
	}
)

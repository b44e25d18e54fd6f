package allow

// The statuses that something follows.
const (
	tooSmall       = 10005
	lockDenied4    = 10010
	clientIDInUse  = 10017
	layoutTryLater = 10058
	offloadNoReqs  = 10094
)

const opIllegal = 10044

var (
	nfs4             = procedures{1: {"COMPOUND", all(name, small, sequenceOf(operations, true)), compoundResults(operations)}}
	callbackProgram  = procedures{1: {"CB_COMPOUND", all(name, small, word, sequenceOf(callbacks, true)), compoundResults(callbacks)}}
	callbackVersions = map[uint32]procedures{1: callbackProgram, 4: callbackProgram}
)

func compoundResults(table procedures) field {
	return status(arms{otherwise: all(name, sequenceOf(table, false))})
}

// sequenceOf is the operations of a COMPOUND. One has been understood once the next begins with a likely number.
func sequenceOf(table procedures, args bool) field {
	return func(c *copier) {
		for n := c.upTo(maxSmall); n > 0 && c.fault == 0; n-- {
			op, listed := table[uint32(c.upTo(opIllegal))]
			c.commit()
			switch {
			case !listed:
				unknown(c)
			case args:
				op.args(c)
			default:
				op.results(c)
			}
		}
	}
}

// unless is a status that something follows after a success, and after one failure.
func unless(failure int, detail field, parts ...field) field {
	return status(arms{0: all(parts...), failure: detail, otherwise: void})
}

// operations are those of RFC 7530, 8881, 7862 and 8276.
var operations = procedures{
	3:  {"ACCESS", small, ok(small, small)},
	4:  {"CLOSE", all(word, stateID), ok(stateID)},
	5:  {"COMMIT", all(hyper, word), ok(verifier)},
	6:  {"CREATE", all(createType, name, fattr4), ok(changeInfo, bitmap)},
	7:  {"DELEGPURGE", clientID, ok()},
	8:  {"DELEGRETURN", stateID, ok()},
	9:  {"GETATTR", bitmap, ok(fattr4)},
	10: {"GETFH", void, ok(handle)},
	11: {"LINK", name, ok(changeInfo)},
	12: {"LOCK", all(small, small, byteRange, locker), unless(lockDenied4, lockHolder, stateID)},
	13: {"LOCKT", all(small, byteRange, stateOwner), unless(lockDenied4, lockHolder)},
	14: {"LOCKU", all(small, word, stateID, byteRange), ok(stateID)},
	15: {"LOOKUP", name, ok()},
	16: {"LOOKUPP", void, ok()},
	17: {"NVERIFY", fattr4, ok()},
	18: {"OPEN", all(word, small, small, stateOwner, optional(createHow), openClaim), ok(stateID, changeInfo, small, bitmap, delegation)},
	19: {"OPENATTR", small, ok()},
	20: {"OPEN_CONFIRM", all(stateID, word), ok(stateID)},
	21: {"OPEN_DOWNGRADE", all(stateID, word, small, small), ok(stateID)},
	22: {"PUTFH", handle, ok()},
	23: {"PUTPUBFH", void, ok()},
	24: {"PUTROOTFH", void, ok()},
	25: {"READ", all(stateID, hyper, word), ok(small, data)},
	26: {"READDIR", all(cookie, verifier, word, word, bitmap), ok(verifier, list(cookie, name, fattr4), small)},
	27: {"READLINK", void, ok(path)},
	28: {"REMOVE", name, ok(changeInfo)},
	29: {"RENAME", all(name, name), ok(changeInfo, changeInfo)},
	30: {"RENEW", clientID, ok()},
	31: {"RESTOREFH", void, ok()},
	32: {"SAVEFH", void, ok()},
	33: {"SECINFO", name, ok(flavors)},
	34: {"SETATTR", all(stateID, fattr4), after(bitmap)},
	35: {"SETCLIENTID", all(clientOwner, word, netAddress, word), unless(clientIDInUse, netAddress, clientID, verifier)},
	36: {"SETCLIENTID_CONFIRM", all(clientID, verifier), ok()},
	37: {"VERIFY", fattr4, ok()},
	38: {"WRITE", all(stateID, hyper, small, data), ok(word, small, verifier)},
	39: {"RELEASE_LOCKOWNER", stateOwner, ok()},

	40: {"BACKCHANNEL_CTL", all(word, callbackAuth), ok()},
	41: {"BIND_CONN_TO_SESSION", all(sessionID, small, small), ok(sessionID, small, small)},
	42: {"EXCHANGE_ID", all(clientOwner, word, protectionAsked, implementation), ok(clientID, word, word, protectionGiven, token(8), name, name, implementation)},
	43: {"CREATE_SESSION", all(clientID, word, small, channel, channel, word, callbackAuth), ok(sessionID, word, small, channel, channel)},
	44: {"DESTROY_SESSION", sessionID, ok()},
	45: {"FREE_STATEID", stateID, ok()},
	46: {"GET_DIR_DELEGATION", all(small, bitmap, time4, time4, bitmap, bitmap), ok(union(arms{0: all(verifier, stateID, times(3, bitmap)), 1: small}))},
	47: {"GETDEVICEINFO", all(deviceID, small, word, bitmap), unless(tooSmall, word, deviceAddress, bitmap)},
	48: {"GETDEVICELIST", all(small, word, cookie, verifier), ok(cookie, verifier, array(deviceID), small)},
	49: {"LAYOUTCOMMIT", all(byteRange, small, stateID, optional(hyper), optional(time4), layoutUpdate), ok(optional(hyper))},
	50: {"LAYOUTGET", all(times(3, small), byteRange, hyper, stateID, word), unless(layoutTryLater, small, small, stateID, array(byteRange, small, layoutContent))},
	51: {"LAYOUTRETURN", all(times(3, small), union(arms{1: all(byteRange, stateID, secret), otherwise: void})), ok(optional(stateID))},
	52: {"SECINFO_NO_NAME", small, ok(flavors)},
	53: {"SEQUENCE", all(sessionID, word, times(3, small)), ok(sessionID, word, times(4, small))},
	54: {"SET_SSV", all(secret, secret), ok(secret)},
	55: {"TEST_STATEID", array(stateID), ok(array(small))},
	56: {"WANT_DELEGATION", all(small, union(arms{1: small, otherwise: void})), ok(delegation)},
	57: {"DESTROY_CLIENTID", clientID, ok()},
	58: {"RECLAIM_COMPLETE", small, ok()},

	59: {"ALLOCATE", all(stateID, byteRange), ok()},
	60: {"COPY", all(stateID, stateID, hyper, byteRange, small, small, array(netPlace)), unless(offloadNoReqs, all(small, small), writeResponse, small, small)},
	61: {"COPY_NOTIFY", all(stateID, netPlace), ok(time4, stateID, array(netPlace))},
	62: {"DEALLOCATE", all(stateID, byteRange), ok()},
	63: {"IO_ADVISE", all(stateID, byteRange, bitmap), ok(bitmap)},
	64: {"LAYOUTERROR", all(byteRange, stateID, array(deviceID, small, small)), ok()},
	65: {"LAYOUTSTATS", all(byteRange, stateID, number(32), deviceID, layoutUpdate), ok()},
	66: {"OFFLOAD_CANCEL", stateID, ok()},
	67: {"OFFLOAD_STATUS", stateID, ok(hyper, array(small))},
	68: {"READ_PLUS", all(stateID, hyper, word), ok(small, array(union(arms{0: all(hyper, data), 1: byteRange})))},
	69: {"SEEK", all(stateID, hyper, small), ok(small, hyper)},
	70: {"WRITE_SAME", all(stateID, small, number(44), secret), ok(writeResponse)},
	71: {"CLONE", all(stateID, stateID, hyper, byteRange), ok()},
	72: {"GETXATTR", name, ok(secret)},
	73: {"SETXATTR", all(small, name, secret), ok(changeInfo)},
	74: {"LISTXATTRS", all(cookie, word), ok(cookie, array(name), small)},
	75: {"REMOVEXATTR", name, ok(changeInfo)},

	opIllegal: {"ILLEGAL", void, ok()},
}

// callbacks are the operations that a server sends to its client.
var callbacks = procedures{
	3:  {"CB_GETATTR", all(handle, bitmap), ok(fattr4)},
	4:  {"CB_RECALL", all(stateID, small, handle), ok()},
	5:  {"CB_LAYOUTRECALL", all(times(3, small), union(arms{1: all(handle, byteRange, stateID), 2: number(16), 3: void})), ok()},
	6:  {"CB_NOTIFY", all(stateID, handle, notifications), ok()},
	7:  {"CB_PUSH_DELEG", all(handle, delegation), ok()},
	8:  {"CB_RECALL_ANY", all(word, bitmap), ok()},
	9:  {"CB_RECALLABLE_OBJ_AVAIL", all(word, bitmap), ok()},
	10: {"CB_RECALL_SLOT", small, ok()},
	11: {"CB_SEQUENCE", all(sessionID, word, times(3, small), array(sessionID, array(word, small))), ok(sessionID, word, times(3, small))},
	12: {"CB_WANTS_CANCELLED", all(small, small), ok()},
	13: {"CB_NOTIFY_LOCK", all(handle, stateOwner), ok()},
	14: {"CB_NOTIFY_DEVICEID", notifications, ok()},
	15: {"CB_OFFLOAD", all(handle, stateID, union(arms{0: writeResponse, otherwise: hyper})), ok()},

	opIllegal: {"ILLEGAL", void, ok()},
}

package decode

// The procedure that holds operations, in NFSv4 and in its callback program.
const compoundProcedure = 1

var (
	nfs4         = []procedure{compoundProcedure: {name: "COMPOUND"}}
	nfs4Callback = []procedure{compoundProcedure: {name: "CB_COMPOUND"}}
)

// operation says how to read one operation of a COMPOUND. The results are those
// of success, since nothing follows a failure. Either layout may be nil.
type operation struct {
	name          string
	kind          Kind
	rank          rank
	args, results layout
}

// rank decides which operation stands for a compound: the first of the highest.
type rank int8

const (
	rankFrame   rank = iota - 6 // opens every compound
	rankHandles                 // picks the file, or rides along with any other
	rankGetAttr                 // follows most others
	rankRoot
	rankRider   // has calls of its own, and also rides along with an OPEN or a CLOSE
	rankSetAttr // also rides along with a DELEGRETURN
	rankWork
)

// The operations that move or use the current and saved handles.
const (
	opCreate    = 6
	opGetAttr   = 9
	opGetFH     = 10
	opLink      = 11
	opLookup    = 15
	opLookupP   = 16
	opOpen      = 18
	opOpenAttr  = 19
	opPutFH     = 22
	opPutPubFH  = 23
	opPutRootFH = 24
	opRename    = 29
	opRestoreFH = 31
	opSaveFH    = 32
	opIllegal   = 10044
)

// The operations that have a method of Op to themselves.
const (
	opSetClientID = 35
	opExchangeID  = 42
	opLayoutGet   = 50
	opTestStateID = 55
)

var illegalOperation = operation{name: "ILLEGAL"}

// operations are those of RFC 7530, 8881, 7862 and 8276.
var operations = []operation{
	3:           {"ACCESS", KindAccess, rankRider, word, hyper},
	4:           {"CLOSE", KindClose, rankWork, all(word, stateID), stateID},
	5:           {"COMMIT", KindCommit, rankWork, all(theOffset, theCount), theVerifier},
	opCreate:    {"CREATE", KindCreate, rankWork, all(createType, theName, setAttr4), all(dirChange, bitmap)},
	7:           {"DELEGPURGE", KindSession, rankWork, hyper, nil},
	8:           {"DELEGRETURN", KindReturn, rankWork, stateID, nil},
	opGetAttr:   {"GETATTR", KindGetAttr, rankGetAttr, getAttr4Args, getAttr4Results},
	opGetFH:     {"GETFH", KindOther, rankHandles, nil, theResult},
	opLink:      {"LINK", KindLink, rankWork, theToName, toDirChange},
	12:          {"LOCK", KindLock, rankWork, all(lockType, word, lockRange, locker), theLockState},
	13:          {"LOCKT", KindOther, rankWork, all(lockType, lockRange, theLockOwner), nil},
	14:          {"LOCKU", KindUnlock, rankWork, all(hyper, theLockState, lockRange), stateID},
	opLookup:    {"LOOKUP", KindLookup, rankRider, theName, nil},
	opLookupP:   {"LOOKUPP", KindOther, rankRider, nil, nil},
	17:          {"NVERIFY", KindOther, rankHandles, anyAttrs, nil},
	opOpen:      {"OPEN", KindOpen, rankWork, all(fixed(12), stateOwner, openHow, openClaim), all(stateID, openChange, word, bitmap, delegation)},
	opOpenAttr:  {"OPENATTR", KindOther, rankRider, word, nil},
	20:          {"OPEN_CONFIRM", KindOther, rankWork, all(stateID, word), stateID},
	21:          {"OPEN_DOWNGRADE", KindOther, rankWork, all(stateID, fixed(12)), stateID},
	opPutFH:     {"PUTFH", KindOther, rankHandles, handleArgs, nil},
	opPutPubFH:  {"PUTPUBFH", KindSession, rankRoot, nil, nil},
	opPutRootFH: {"PUTROOTFH", KindMount, rankRoot, theRoot, nil},
	25:          {"READ", KindRead, rankWork, all(stateID, theOffset, theCount), all(setsUnlessZero(EOF), theData)},
	26:          {"READDIR", KindReadDir, rankWork, all(theOffset, fixed(16), bitmap), listing4Results},
	27:          {"READLINK", KindReadLink, rankWork, nil, blob},
	28:          {"REMOVE", KindRemove, rankWork, theName, dirChange},
	opRename:    {"RENAME", KindRename, rankWork, all(theName, theToName), all(dirChange, toDirChange)},
	30:          {"RENEW", KindSession, rankRider, hyper, nil},
	opRestoreFH: {"RESTOREFH", KindOther, rankHandles, nil, nil},
	opSaveFH:    {"SAVEFH", KindOther, rankHandles, nil, nil},
	33:          {"SECINFO", KindSession, rankWork, blob, array(securityFlavor)},
	34:          {"SETATTR", KindSetAttr, rankSetAttr, all(stateID, setAttr4), bitmap},
	35:          {"SETCLIENTID", KindSession, rankWork, all(hyper, theClientOwner, word, netAddress, word), fixed(16)},
	36:          {"SETCLIENTID_CONFIRM", KindSession, rankWork, fixed(16), nil},
	37:          {"VERIFY", KindOther, rankHandles, anyAttrs, nil},
	38:          {"WRITE", KindWrite, rankWork, all(stateID, theOffset, setsUnlessZero(Stable), theData), all(theCount, setsUnlessZero(Committed), theVerifier)},
	39:          {"RELEASE_LOCKOWNER", KindSession, rankWork, theLockOwner, nil},

	// NFSv4.1
	40: {"BACKCHANNEL_CTL", KindSession, rankWork, all(word, array(callbackAuth)), nil},
	41: {"BIND_CONN_TO_SESSION", KindSession, rankWork, all(theSession, hyper), all(sessionID, hyper)},
	42: {"EXCHANGE_ID", KindSession, rankWork, all(hyper, theClientOwner, word, protectionAsked, implementation), all(theServerOwner, implementation)},
	43: {"CREATE_SESSION", KindSession, rankWork, all(fixed(16), channel, channel, word, array(callbackAuth)), all(theSession, hyper, channel, channel)},
	44: {"DESTROY_SESSION", KindSession, rankWork, sessionID, nil},
	45: {"FREE_STATEID", KindSession, rankWork, stateID, nil},
	46: {"GET_DIR_DELEGATION", KindOther, rankHandles, all(word, bitmap, time4, time4, bitmap, bitmap), union(arms{0: all(hyper, stateID, bitmap, bitmap, bitmap), 1: word})},
	47: {"GETDEVICEINFO", KindSession, rankWork, all(deviceID, hyper, bitmap), all(typedBlob, bitmap)},
	48: {"GETDEVICELIST", KindSession, rankWork, fixed(24), all(fixed(16), array(deviceID), word)},
	49: {"LAYOUTCOMMIT", KindSetAttr, rankRider, all(byteRange, word, stateID, array(hyper), array(time4), typedBlob), array(hyper)},
	50: {"LAYOUTGET", KindOther, rankRider, all(fixed(36), stateID, word), all(word, stateID, theLayouts)},
	51: {"LAYOUTRETURN", KindOther, rankRider, all(fixed(12), union(arms{1: all(byteRange, stateID, blob)})), array(stateID)},
	52: {"SECINFO_NO_NAME", KindSession, rankWork, word, array(securityFlavor)},
	53: {"SEQUENCE", KindSession, rankFrame, slotsInUse, slotsAllowed},
	54: {"SET_SSV", KindSession, rankWork, all(blob, blob), blob},
	55: {"TEST_STATEID", KindSession, rankWork, array(stateID), theTested},
	56: {"WANT_DELEGATION", KindOther, rankRider, all(word, union(arms{1: word})), delegation},
	57: {"DESTROY_CLIENTID", KindSession, rankWork, hyper, nil},
	58: {"RECLAIM_COMPLETE", KindSession, rankWork, word, nil},

	// NFSv4.2. Those that change a file without sending its data count as KindSetAttr.
	59: {"ALLOCATE", KindSetAttr, rankWork, all(stateID, byteRange), nil},
	60: {"COPY", KindSetAttr, rankWork, all(stateID, stateID, copyCount, hyper, array(netPlace)), all(copyResults, hyper)},
	61: {"COPY_NOTIFY", KindOther, rankWork, all(stateID, netPlace), all(time4, stateID, array(netPlace))},
	62: {"DEALLOCATE", KindSetAttr, rankWork, all(stateID, byteRange), nil},
	63: {"IO_ADVISE", KindOther, rankRider, all(stateID, byteRange, bitmap), bitmap},
	64: {"LAYOUTERROR", KindOther, rankRider, all(byteRange, stateID, array(deviceID, hyper)), nil},
	65: {"LAYOUTSTATS", KindOther, rankRider, all(byteRange, stateID, fixed(32), deviceID, typedBlob), nil},
	66: {"OFFLOAD_CANCEL", KindOther, rankWork, stateID, nil},
	67: {"OFFLOAD_STATUS", KindOther, rankWork, stateID, all(hyper, words)},
	68: {"READ_PLUS", KindRead, rankWork, all(stateID, theOffset, theCount), all(setsUnlessZero(EOF), readPlusContents)},
	69: {"SEEK", KindOther, rankWork, all(stateID, hyper, word), all(word, hyper)},
	70: {"WRITE_SAME", KindSetAttr, rankWork, all(stateID, word, dataBlock), writeResponse},
	71: {"CLONE", KindSetAttr, rankWork, all(stateID, stateID, copyCount), nil},
	72: {"GETXATTR", KindOther, rankWork, blob, blob},
	73: {"SETXATTR", KindSetAttr, rankWork, all(word, blob, blob), fileChange},
	74: {"LISTXATTRS", KindOther, rankWork, all(hyper, word), all(hyper, array(blob), word)},
	75: {"REMOVEXATTR", KindSetAttr, rankWork, blob, fileChange},
}

// callbacks are the operations that a server sends to its client.
var callbacks = []operation{
	3:  {"CB_GETATTR", KindOther, rankWork, all(handleArgs, bitmap), anyAttrs},
	4:  {"CB_RECALL", KindRecall, rankWork, all(stateID, word, handleArgs), nil},
	5:  {"CB_LAYOUTRECALL", KindOther, rankWork, all(fixed(12), union(arms{1: all(handleArgs, byteRange, stateID), 2: fixed(16)})), nil},
	6:  {"CB_NOTIFY", KindOther, rankWork, all(stateID, handleArgs, notifications), nil},
	7:  {"CB_PUSH_DELEG", KindOther, rankWork, all(handleArgs, delegation), nil},
	8:  {"CB_RECALL_ANY", KindSession, rankWork, all(word, bitmap), nil},
	9:  {"CB_RECALLABLE_OBJ_AVAIL", KindSession, rankWork, all(word, bitmap), nil},
	10: {"CB_RECALL_SLOT", KindSession, rankWork, word, nil},
	11: {"CB_SEQUENCE", KindSession, rankFrame, all(fixed(32), array(sessionID, array(hyper))), fixed(32)},
	12: {"CB_WANTS_CANCELLED", KindSession, rankWork, hyper, nil},
	13: {"CB_NOTIFY_LOCK", KindOther, rankWork, all(handleArgs, theLockOwner), nil},
	14: {"CB_NOTIFY_DEVICEID", KindSession, rankWork, notifications, nil},
	15: {"CB_OFFLOAD", KindOther, rankWork, all(handleArgs, stateID, offloadOutcome), nil},
}

// findOperation returns nil if the number is not known.
func findOperation(callback bool, number uint32) *operation {
	table := operations
	if callback {
		table = callbacks
	}
	switch {
	case number < uint32(len(table)) && table[number].name != "":
		return &table[number]
	case number == opIllegal:
		return &illegalOperation
	}
	return nil
}

package decode

// The types that NFSv4's operations share, as RFC 7863 defines them.
var (
	word      = fixed(4)
	hyper     = fixed(8)
	stateID   = fixed(16)
	sessionID = fixed(16)
	deviceID  = fixed(16)
	byteRange = fixed(16)
	time4     = fixed(12)
	words     = array(word)

	stateOwner = all(hyper, blob)
	anyAttrs   = all(bitmap, blob)
	typedBlob  = all(word, blob) // a layout's body, a device's address
	ace        = all(fixed(12), blob)
	netAddress = all(blob, blob)
	netPlace   = union(arms{1: blob, 2: blob, 3: netAddress})

	implementation = array(blob, blob, time4)
	channel        = all(fixed(24), words)
	securityFlavor = union(arms{flavorGSS: all(blob, fixed(8))})
	callbackAuth   = union(arms{
		flavorSys: all(word, blob, fixed(8), words),
		flavorGSS: all(word, blob, blob),
	})
	protectionAsked = union(arms{
		1: all(bitmap, bitmap),
		2: all(bitmap, bitmap, array(blob), array(blob), fixed(8)),
	})
	protectionGiven = union(arms{
		1: all(bitmap, bitmap),
		2: all(bitmap, bitmap, fixed(16), array(blob)),
	})

	writeResponse = all(array(stateID), hyper, word, hyper)
	dataBlock     = all(fixed(44), blob)
	notifications = array(bitmap, blob)

	// 1 and 2 are for reading and writing, and 4 and 5 the same with RFC 9754's
	// delegated times. 3 gives a reason for none.
	delegation = union(arms{
		1: readDelegation, 4: readDelegation,
		2: writeDelegation, 5: writeDelegation,
		3: union(arms{1: word, 2: word}),
	})
	readDelegation  = all(sets(Delegated), stateID, word, ace)
	writeDelegation = all(sets(Delegated|WriteDelegated), stateID, word, spaceLimit, ace)
)

package allow

// The types that NFSv4's operations share, as RFC 7863 defines them.
var (
	stateID    = all(word, token(12))
	clientID   = token(8)
	sessionID  = token(16)
	deviceID   = token(16)
	byteRange  = number(16)
	changeInfo = all(small, hyper, hyper)
	stateOwner = all(clientID, netobj)
	netAddress = all(netID, universalAddress)
	netPlace   = union(arms{1: host, 2: name, 3: netAddress})

	createType = union(arms{3: hyper, 4: hyper, 5: path, otherwise: void})
	createHow  = union(arms{0: fattr4, 1: fattr4, 2: verifier, 3: all(verifier, fattr4)})
	openClaim  = union(arms{0: name, 1: small, 2: all(stateID, name), 3: name, 4: void, 5: stateID, 6: void})

	readDelegation  = all(stateID, small, ace)
	writeDelegation = all(stateID, small, small, hyper, ace)
	delegation      = union(arms{
		0: void, 1: readDelegation, 2: writeDelegation, 4: readDelegation, 5: writeDelegation,
		3: union(arms{1: small, 2: small, otherwise: void}),
	})

	locker     = union(arms{0: all(stateID, word), 1: all(word, stateID, word, stateOwner)})
	lockHolder = all(byteRange, small, stateOwner)

	clientOwner    = all(verifier, name)
	implementation = array(host, name, time4)
	channel        = all(number(24), array(small))
	flavors        = array(union(arms{flavorGSS: all(mechanism, word, small), otherwise: void}))
	callbackAuth   = array(union(arms{flavorNone: void, flavorSys: authSys, flavorGSS: all(small, netobj, netobj)}))

	protectionAsked = union(arms{0: void, 1: all(bitmap, bitmap), 2: all(bitmap, bitmap, array(secret), array(secret), small, small)})
	protectionGiven = union(arms{0: void, 1: all(bitmap, bitmap), 2: all(bitmap, bitmap, times(4, small), array(netobj))})

	writeResponse = all(array(stateID), hyper, small, verifier)
	notifications = array(bitmap, secret)
)

// kerberos is the object identifier of Kerberos 5 (RFC 1964, section 1).
const kerberos = "\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"

func mechanism(c *copier) {
	if b := c.opaque(maxText); string(b) != kerberos {
		clear(b)
	}
}

// The types of pNFS layout whose data servers speak NFS. Of any other, only the length stays.
const (
	layoutFiles     = 1 // RFC 8881, section 13.3
	layoutFlexFiles = 4 // RFC 8435, sections 4.1 and 5.1
)

var (
	layoutContent = union(arms{
		layoutFiles:     within(deviceID, word, small, hyper, array(handle)),
		layoutFlexFiles: within(hyper, array(array(deviceID, word, stateID, array(handle), owner, owner)), small, word),
		otherwise:       secret,
	})
	deviceAddress = union(arms{
		layoutFiles:     within(array(small), array(array(netAddress))),
		layoutFlexFiles: within(array(netAddress), array(small, small, word, word, small)),
		otherwise:       secret,
	})
	layoutUpdate = all(small, secret)
)

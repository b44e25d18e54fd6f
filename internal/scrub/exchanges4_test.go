package scrub

import "github.com/nfssniff/nfssniff/internal/testkit/wiretest"

var (
	state, session, client = xdr(1, fixed(12)), fixed(16), fixed(8)
	stateOwner, someBits   = xdr(client, name), xdr(2, 0x10, 2)
	time4, change, ace     = xdr(long, 5), xdr(1, long, long), xdr(0, 0, 1, owner)
	wrote                  = xdr(1, state, long, 2, fixed(8))
	owned                  = attributes(map[int]wiretest.Raw{33: xdr(0o644), 36: xdr(owner), 37: xdr("1583242846")})
)

// attributes encodes a fattr4.
func attributes(values map[int]wiretest.Raw) wiretest.Raw {
	var bits [3]uint32
	var encoded wiretest.Raw
	for number := range 32 * len(bits) {
		if value, given := values[number]; given {
			bits[number/32] |= 1 << (number % 32)
			encoded = xdr(encoded, value)
		}
	}
	return xdr(len(bits), bits[0], bits[1], bits[2], []byte(encoded))
}

// everyAttribute has those of RFC 8881, section 5.8, and of the later RFCs.
func everyAttribute() wiretest.Raw {
	path, acl := xdr(2, name, name), xdr(1, ace)
	values := map[int]wiretest.Raw{
		0: someBits, 8: xdr(long, long), 12: acl, 19: xdr(name), 24: xdr(path, 1, 1, name, path), 32: xdr(name), 36: xdr(owner), 37: xdr(owner),
		48: xdr(1, time4), 54: xdr(0), 58: xdr(0, acl), 59: xdr(0, acl), 60: xdr(long, long), 61: xdr(0, 1, name, name, 3, time4),
		62: xdr(1, 4), 63: xdr(4, content), 64: xdr(1, 4), 67: xdr(0, 60, path, 1, 1, 0, content, name, path), 68: xdr(1, 1, someBits, content),
		69: xdr(long, 1, time4), 70: xdr(1, 1, long), 71: xdr(long, 0), 72: xdr(1, 0), 74: xdr(0o644, 0o777), 75: someBits,
		80: xdr(0, 0, name), 81: xdr(0o666, 0o22), 86: xdr(someBits, someBits, someBits, someBits, someBits),
	}
	for _, number := range []int{3, 4, 20, 21, 22, 23, 27, 30, 31, 38, 39, 40, 41, 42, 43, 44, 45, 55, 73, 78} {
		values[number] = xdr(long)
	}
	for _, number := range []int{47, 49, 50, 51, 52, 53, 56, 57, 84, 85} {
		values[number] = time4
	}
	for number := range 87 {
		if values[number] == nil {
			values[number] = xdr(1)
		}
	}
	return attributes(values)
}

// compound has a READLINK after an operation, which is only found if that was followed exactly.
func compound(number int, args, results wiretest.Raw) rpc {
	const putFH, readLink = 22, 27
	return rpc{wiretest.NFS, 4, 1, xdr(name, 2, 3, putFH, name, number, args, readLink), xdr(0, name, 3, putFH, 0, number, 0, results, readLink, 0, target)}
}

// failed ends with a status that has details.
func failed(number int, args wiretest.Raw, status int, details wiretest.Raw) rpc {
	return rpc{wiretest.NFS, 4, 1, xdr(name, 2, 1, number, args), xdr(status, name, 1, number, status, details)}
}

func nfs4() []rpc {
	var (
		opening, opened = xdr(0, 1, 0, stateOwner), xdr(state, change, 4, someBits)
		flavors         = xdr(3, 1, 6, "\x2a\x86\x48\x86\xf7\x12\x01\x02\x02", 0, 1, 6, content, 0, 1)
		callbackAuth    = xdr(3, 0, 1, fixed(4), name, uid, uid, 1, uid, 6, 1, name, name)
		channel         = xdr(counters(6), 0)
		implementation  = xdr(1, name, name, time4)
		byteRange       = xdr(long, long)
		layoutGet       = xdr(0, 1, 1, byteRange, long, state, 4096)
		filesLayout     = []byte(xdr(fixed(16), 4096, 0, long, 1, name))
		flexLayout      = []byte(xdr(long, 1, 1, fixed(16), 5, state, 1, name, owner, owner, 0, 30))
		setClientID     = xdr(fixed(8), name, 0x40000000, address, 1)
		copyArgs        = xdr(state, state, long, byteRange, 1, 1, 3, 1, name, 2, "nfs://"+name, 3, address)
	)
	return []rpc{
		compound(3, xdr(31), xdr(31, 3)),
		compound(4, xdr(1, state), state),
		compound(5, xdr(long, 16), fixed(8)),
		compound(6, xdr(5, target, name, owned), xdr(change, someBits)),
		compound(6, xdr(3, 8, 1, name, owned), xdr(change, someBits)),
		compound(7, client, nil),
		compound(8, state, nil),
		compound(9, someBits, everyAttribute()),
		compound(10, nil, xdr(name)),
		compound(11, xdr(name), change),
		compound(12, xdr(4, 0, byteRange, 1, 1, state, 2, stateOwner), state),
		failed(12, xdr(1, 0, byteRange, 0, state, 2), 10010, xdr(byteRange, 2, stateOwner)),
		failed(13, xdr(2, byteRange, stateOwner), 10010, xdr(byteRange, 2, stateOwner)),
		compound(14, xdr(1, 3, state, byteRange), state),
		compound(15, xdr(name), nil),
		failed(15, xdr(name), 2, nil),
		compound(16, nil, nil),
		compound(17, owned, nil),
		compound(18, xdr(opening, 0, 0, name), xdr(opened, 1, state, 0, ace)),
		compound(18, xdr(opening, 1, 0, owned, 2, state, name), xdr(opened, 2, state, 0, 1, long, ace)),
		compound(18, xdr(opening, 1, 3, fixed(8), owned, 4), xdr(opened, 3, 1, 0)),
		compound(19, xdr(0), nil),
		compound(20, xdr(state, 1), state),
		compound(21, xdr(state, 1, 1, 0), state),
		compound(23, nil, nil),
		compound(24, nil, nil),
		compound(25, xdr(state, long, 4096), xdr(1, fileData)),
		compound(26, xdr(fixed(16), 512, 4096, someBits), xdr(fixed(8), 1, fixed(8), name, owned, 0, 1)),
		compound(28, xdr(name), change),
		compound(29, xdr(name, name), xdr(change, change)),
		compound(30, client, nil),
		compound(31, nil, nil),
		compound(32, nil, nil),
		compound(33, xdr(name), flavors),
		compound(34, xdr(state, owned), someBits),
		failed(34, xdr(state, owned), 13, xdr(0)),
		compound(35, setClientID, fixed(16)),
		failed(35, setClientID, 10017, address),
		compound(36, fixed(16), nil),
		compound(37, owned, nil),
		compound(38, xdr(state, long, 2, fileData), xdr(len(fileData), 2, fixed(8))),
		compound(39, stateOwner, nil),
		compound(40, xdr(0x40000000, callbackAuth), nil),
		compound(41, xdr(session, 3, 0), xdr(session, 3, 0)),
		compound(42, xdr(fixed(8), name, 1, 0, implementation), xdr(client, 1, 1, 0, fixed(8), name, name, implementation)),
		compound(42, xdr(fixed(8), name, 1, 2, someBits, someBits, 1, content, 1, content, 8, 1, 0),
			xdr(client, 1, 1, 2, someBits, someBits, 0, 0, 32, 8, 1, name, fixed(8), name, name, 0)),
		compound(43, xdr(client, 1, 2, channel, channel, 0x40000000, callbackAuth), xdr(session, 1, 2, channel, channel)),
		compound(44, session, nil),
		compound(45, state, nil),
		compound(46, xdr(0, someBits, time4, time4, someBits, someBits), xdr(0, fixed(8), state, someBits, someBits, someBits)),
		compound(47, xdr(fixed(16), 1, 4096, someBits), xdr(1, []byte(xdr(1, 0, 1, 1, address)), someBits)),
		compound(47, xdr(fixed(16), 4, 4096, someBits), xdr(4, []byte(xdr(1, address, 1, 3, 0, 4096, 4096, 0)), someBits)),
		compound(47, xdr(fixed(16), 3, 4096, someBits), xdr(3, content, someBits)),
		failed(47, xdr(fixed(16), 1, 4, someBits), 10005, xdr(4096)),
		compound(48, xdr(1, 16, fixed(16)), xdr(fixed(16), 1, fixed(16), 1)),
		compound(49, xdr(byteRange, 0, state, 1, long, 1, time4, 1, content), xdr(1, long)),
		compound(50, layoutGet, xdr(1, state, 3, byteRange, 1, 1, filesLayout, byteRange, 1, 4, flexLayout, byteRange, 1, 3, content)),
		failed(50, layoutGet, 10058, xdr(1)),
		compound(51, xdr(0, 1, 1, 1, byteRange, state, content), xdr(1, state)),
		compound(52, xdr(0), flavors),
		compound(53, xdr(session, 1, 2, 3, 1), xdr(session, 1, 2, 63, 9, 0)),
		compound(54, xdr(content, content), xdr(content)),
		compound(55, xdr(2, state, state), xdr(2, 0, 0)),
		compound(56, xdr(0, 1, 1), xdr(0)),
		compound(57, client, nil),
		compound(58, xdr(0), nil),
		compound(59, xdr(state, byteRange), nil),
		compound(60, copyArgs, xdr(wrote, 1, 1)),
		failed(60, copyArgs, 10094, xdr(1, 0)),
		compound(61, xdr(state, 3, address), xdr(time4, state, 1, 1, name)),
		compound(62, xdr(state, byteRange), nil),
		compound(63, xdr(state, byteRange, someBits), someBits),
		compound(64, xdr(byteRange, state, 1, fixed(16), 5, 25), nil),
		compound(65, xdr(byteRange, state, counters(8), fixed(16), 4, content), nil),
		compound(66, state, nil),
		compound(67, state, xdr(long, 1, 0)),
		compound(68, xdr(state, long, 4096), xdr(0, 3, 0, long, fileData, 1, byteRange, 0, long, content)),
		compound(69, xdr(state, long, 1), xdr(0, long)),
		compound(70, xdr(state, 2, byteRange, byteRange, 1, long, content), wrote),
		compound(71, xdr(state, state, long, byteRange), nil),
		compound(72, xdr(name), xdr(content)),
		compound(73, xdr(0, name, content), change),
		compound(74, xdr(fixed(8), 4096), xdr(fixed(8), 2, name, name, 1)),
		compound(75, xdr(name), change),
		failed(10044, nil, 10044, nil),
	}
}

func callbacks() (all []rpc) {
	notified := xdr(1, someBits, content)
	for _, op := range numbered(0x40000000, 1, 3,
		xdr(name, someBits), owned, // CB_GETATTR
		xdr(state, 0, name), nil, // CB_RECALL
		xdr(1, 1, 0, 1, name, long, long, state), nil, // CB_LAYOUTRECALL
		xdr(state, name, notified), nil, // CB_NOTIFY
		xdr(name, 1, state, 0, ace), nil, // CB_PUSH_DELEG
		xdr(4, someBits), nil, // CB_RECALL_ANY
		xdr(4, someBits), nil, // CB_RECALLABLE_OBJ_AVAIL
		xdr(7), nil, // CB_RECALL_SLOT
		xdr(session, 1, 0, 0, 0, 1, session, 1, 5, 2), xdr(session, 1, 0, 0, 0), // CB_SEQUENCE
		xdr(1, 0), nil, // CB_WANTS_CANCELLED
		xdr(name, stateOwner), nil, // CB_NOTIFY_LOCK
		notified, nil, // CB_NOTIFY_DEVICEID
		xdr(name, state, 0, wrote), nil, // CB_OFFLOAD
	) {
		all = append(all, rpc{op.program, op.version, 1, xdr(name, 2, 0, 1, op.procedure, op.args), xdr(0, name, 1, op.procedure, 0, op.results)})
	}
	return all
}

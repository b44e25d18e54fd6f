package scrub

import (
	"strings"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// A marker repeats one byte, so that a piece of it is known too, however the packets divide it.
const (
	contentByte = '$' // marks what never stays
	nameByte    = '^' // marks what stays only without a key
	markerSize  = 25  // It needs padding.
)

var (
	xdr = wiretest.XDR

	content = strings.Repeat(string(contentByte), markerSize)
	name    = strings.Repeat(string(nameByte), markerSize)
	long    = uint64(1 << 40)

	fileData = strings.Repeat(content, 121)
	uid      = fixed(4)
	target   = "../" + name + "/" + name
	owner    = name + "@" + name + ".org"
	address  = xdr("tcp", "94.94.94.94.8.1")
)

// fixed is a marked field that has no length in front.
func fixed(size int) wiretest.Raw { return wiretest.Raw(strings.Repeat(string(nameByte), size)) }

// counters are some words that stay.
func counters(n int) (words wiretest.Raw) {
	for i := range n {
		words = xdr(words, i+1)
	}
	return words
}

// rpc is a call and its reply as the RFCs encode them, with markers wherever the sender is free to put them.
type rpc struct {
	program, version, procedure int
	args, results               wiretest.Raw
}

// everyRPC has each procedure and each operation.
func everyRPC() (all []rpc) {
	for _, some := range [][]rpc{nfs2(), nfs3(), sideProtocols(), locks(1, counters(2)), locks(4, xdr(long, long)), nfs4(), callbacks()} {
		all = append(all, some...)
	}
	return all
}

// numbered takes the arguments and the results of procedures that follow each other.
func numbered(program, version, first int, bodies ...wiretest.Raw) (all []rpc) {
	for i := 0; i < len(bodies); i += 2 {
		all = append(all, rpc{program, version, first + i/2, bodies[i], bodies[i+1]})
	}
	return all
}

var (
	handle2, attr2 = fixed(32), xdr(1, 0o100644, 1, uid, uid, counters(12))
	postOp3        = xdr(1, 1, 0o644, 1, uid, uid, counters(16))
)

func nfs2() []rpc {
	where, set, found, ok := xdr(handle2, name), xdr(0o644, uid, uid, counters(5)), xdr(0, handle2, attr2), xdr(0)
	body := wiretest.Raw(fileData[:3000]) // Nothing stays of the body of a READ or a WRITE.
	return numbered(wiretest.NFS, 2, 1,
		handle2, xdr(0, attr2), // GETATTR
		xdr(handle2, set), xdr(0, attr2), // SETATTR
		nil, nil, // ROOT
		where, found, // LOOKUP
		handle2, xdr(0, target), // READLINK
		body[:44], xdr(0, body), // READ
		nil, nil, // WRITECACHE
		body, xdr(0, body[:68]), // WRITE
		xdr(where, set), found, // CREATE
		where, ok, // REMOVE
		xdr(where, where), ok, // RENAME
		xdr(handle2, where), ok, // LINK
		xdr(where, target, set), ok, // SYMLINK
		xdr(where, set), found, // MKDIR
		where, xdr(66), // RMDIR
		xdr(handle2, fixed(4), 4096), xdr(0, 1, 7, name, fixed(4), 0, 1), // READDIR
		handle2, xdr(0, counters(5)), // STATFS
	)
}

func nfs3() []rpc {
	file, where, wcc := xdr(name), xdr(name, name), xdr(1, counters(6), postOp3)
	set, created := xdr(1, 0o600, 1, uid, 1, uid, 1, long, 1, 2, 50, 51), xdr(0, 1, file, postOp3, wcc)
	return append(numbered(wiretest.NFS, 3, 0,
		nil, nil, // NULL
		file, xdr(0, postOp3[4:]), // GETATTR
		xdr(file, set, 1, 3, 4), xdr(0, wcc), // SETATTR
		where, xdr(0, file, postOp3, postOp3), // LOOKUP
		xdr(file, 31), xdr(0, postOp3, 13), // ACCESS
		file, xdr(0, postOp3, target), // READLINK
		xdr(file, long, 4096), xdr(0, postOp3, len(fileData), 1, fileData), // READ
		xdr(file, long, len(fileData), 0, fileData), xdr(0, wcc, len(fileData), 0, fixed(8)), // WRITE
		xdr(where, 0, set), created, // CREATE
		xdr(where, set), created, // MKDIR
		xdr(where, set, target), created, // SYMLINK
		xdr(where, 4, set, 1, 3), created, // MKNOD
		where, xdr(0, wcc), // REMOVE
		where, xdr(66, wcc), // RMDIR
		xdr(where, where), xdr(0, wcc, wcc), // RENAME
		xdr(file, where), xdr(0, postOp3, wcc), // LINK
		xdr(file, fixed(16), 4096), xdr(0, postOp3, fixed(8), 1, long, name, fixed(8), 0, 1), // READDIR
		xdr(file, fixed(16), 512, 4096), xdr(0, postOp3, fixed(8), 1, long, name, fixed(8), postOp3, 1, file, 0, 1), // READDIRPLUS
		file, xdr(0, postOp3, counters(13)), // FSSTAT
		file, xdr(0, postOp3, counters(12)), // FSINFO
		file, xdr(0, postOp3, 32000, 255, 1, 1, 0, 1), // PATHCONF
		xdr(file, long, 16), xdr(0, wcc, fixed(8)), // COMMIT
	),
		rpc{wiretest.NFS, 3, 3, where, xdr(2, postOp3)},
		rpc{wiretest.NFS, 3, 6, xdr(file, long, 4096), xdr(5, postOp3)},
		rpc{wiretest.NFS, 3, 8, xdr(where, 2, fixed(8)), xdr(17, wcc)},
	)
}

func sideProtocols() (all []rpc) {
	const statd, nfsACL = 100024, 100227
	exports, mapping, binding := xdr(1, "/"+name, 1, name, 1, "*", 0, 0), xdr(wiretest.NFS, 3, 6, 2049), xdr(wiretest.NFS, 3, address, name)
	relayed, place, monitor := xdr(100004, 2, 3, content), address[8:], xdr(name, 100021, 3, 16)
	statistics := xdr(counters(15), 1, wiretest.NFS, 3, 5, 0, "tcp", 0, 1, wiretest.NFS, 3, 0, 1, 2, 3, name, 0)
	acls := xdr(15, 1, 1, 2, uid, 7, 0, 0)
	for _, some := range [][]rpc{
		numbered(wiretest.MOUNT, 3, 1, xdr("/"+name), xdr(0, name, 2, 1, 6), nil, xdr(1, name, "/"+name, 0), xdr("/"+name), nil, nil, nil, nil, exports),
		numbered(wiretest.MOUNT, 1, 1, xdr("/"+name), xdr(0, handle2)),
		numbered(wiretest.MOUNT, 2, 6, nil, exports, xdr("/"+name), counters(10)),
		numbered(wiretest.Portmap, 2, 1, mapping, xdr(1), mapping, xdr(1), mapping, xdr(2049), nil, xdr(1, mapping, 0), relayed, xdr(700, content)),
		numbered(wiretest.Portmap, 3, 1, binding, xdr(1), binding, xdr(1), binding, place, nil, xdr(1, binding, 0), relayed, xdr(place, content),
			nil, xdr(1_800_000_000), place, xdr(128, content), xdr(128, content), xdr("/run/"+name)),
		numbered(wiretest.Portmap, 4, 5, relayed, xdr(place, content)),
		numbered(wiretest.Portmap, 4, 9, binding, place, relayed, xdr(place, content), binding, xdr(1, place, "tcp", 3, "inet", name, 0),
			nil, xdr(statistics, statistics, statistics)),
		numbered(statd, 1, 1, xdr(name), xdr(0, 3), xdr(name, monitor, fixed(16)), xdr(0, 3), xdr(name, monitor), xdr(3), monitor, xdr(3), nil, nil, xdr(name, 3), nil),
		numbered(nfsACL, 2, 1, xdr(handle2, 15), xdr(0, attr2, acls), xdr(handle2, acls), xdr(0, attr2), handle2, xdr(0, attr2),
			xdr(handle2, 3), xdr(0, attr2, 1), xdr(handle2, 0), xdr(0, handle2, attr2)),
		numbered(nfsACL, 3, 1, xdr(name, 15), xdr(0, postOp3, acls), xdr(name, acls), xdr(0, postOp3), xdr(name, 0), xdr(0, name, postOp3)),
	} {
		all = append(all, some...)
	}
	return all
}

func locks(version int, byteRange wiretest.Raw) []rpc {
	const nlm = 100021
	lock, result := xdr(name, name, name, 7, byteRange), xdr(name, 0)
	test, take, cancel, unlock := xdr(name, 1, lock), xdr(name, 1, 1, lock, 0, 3), xdr(name, 1, 1, lock), xdr(name, lock)
	denied, share := xdr(name, 1, 1, 7, name, byteRange), xdr(name, name, name, name, 1, 3, 0)
	return append(numbered(nlm, version, 1,
		test, denied, take, result, cancel, result, unlock, result, test, result,
		test, nil, take, nil, cancel, nil, unlock, nil, test, nil,
		denied, nil, result, nil, result, nil, result, nil, result, nil, xdr(name, 3, fixed(16)), nil,
	), numbered(nlm, version, 20, share, xdr(result, 1), share, xdr(result, 1), take, result, xdr(name, 3), nil)...)
}

package decode

// sample is a call and its reply, with the operation that they hold.
type sample struct {
	proc    string
	target  target
	args    []byte
	results []byte
	want    Op
}

func (s sample) call() []byte  { return s.target.call(s.args) }
func (s sample) reply() []byte { return reply(s.results) }

var (
	file, dir, toDir = []byte("file-handle"), []byte("dir-handle"), []byte("to-handle")
	name, toName     = []byte("a.txt"), []byte("b")
	fileFH, dirFH    = xdr(string(file)), xdr(string(dir))
	where            = xdr(dirFH, string(name))
	toWhere          = xdr(string(toDir), string(toName))

	filePost, dirPost, toPost = xdr(1, fattr(1, 7)), xdr(1, fattr(2, 8)), xdr(1, fattr(2, 9))
	fileAttr, dirAttr, toAttr = wantAttr(Regular, 7), wantAttr(Directory, 8), wantAttr(Directory, 9)

	setMode = xdr(1, 0o600, 0, 0, 0, 0, 0)
	setAll  = xdr(1, 0o600, 1, 5, 1, 6, 1, uint64(0), 1, 2, 50, 51)
	created = xdr(0, 1, fileFH, filePost, wcc(dirPost))

	readdirSample = sample{"READDIR", v3(16), xdr(dirFH, uint64(1), uint64(2), 4096),
		xdr(0, dirPost, uint64(2), 1, uint64(8), ".", uint64(1), 1, uint64(7), "a.txt", uint64(2), 0, 0),
		Op{Kind: KindReadDir, Handle: dir, Offset: 1, Attr: dirAttr}}
	readdirplusSample = sample{"READDIRPLUS", v3(17), xdr(dirFH, uint64(1), uint64(2), 512, 4096),
		xdr(0, dirPost, uint64(2), 1, uint64(7), "a.txt", uint64(1), filePost, 1, fileFH,
			1, uint64(3), "..", uint64(2), 0, 0, 0, 1),
		Op{Kind: KindReadDir, Flags: EOF, Handle: dir, Offset: 1, Attr: dirAttr}}
	getattrSample = sample{"GETATTR", v3(1), fileFH, xdr(0, fattr(1, 7)), onFile(KindGetAttr, 0, OK)}
	readSample    = sample{"READ", v3(6), xdr(fileFH, uint64(1<<32), 4096), xdr(0, filePost, 5, 1, "hello"),
		Op{Kind: KindRead, Flags: EOF, Handle: file, Offset: 1 << 32, Count: 5, Attr: fileAttr}}
	writeSample = sample{"WRITE", v3(7), xdr(fileFH, uint64(8), 5, 0, "hello"), xdr(0, wcc(filePost), 4, 0, uint64(99)),
		Op{Kind: KindWrite, Handle: file, Offset: 8, Count: 4, Attr: fileAttr, Verifier: 99}}
)

func onFile(kind Kind, flags Flags, status Status) Op {
	return Op{Kind: kind, Flags: flags, Status: status, Handle: file, Attr: fileAttr}
}

func onName(kind Kind, status Status) Op {
	return Op{Kind: kind, Status: status, Handle: dir, Name: name, DirAttr: dirAttr}
}

func found(kind Kind, flags Flags) Op {
	return Op{Kind: kind, Flags: flags, Handle: dir, Name: name, Result: file, Attr: fileAttr, DirAttr: dirAttr}
}

func withRange(op Op, offset, count, verifier uint64) Op {
	op.Offset, op.Count, op.Verifier = offset, count, verifier
	return op
}

// samples end with the last byte that is read, so each of their prefixes is short.
var samples = []sample{
	{"NULL", v3(0), nil, nil, Op{Kind: KindSession}},
	getattrSample,
	{"GETATTR", v3(1), fileFH, xdr(70), Op{Kind: KindGetAttr, Status: Stale, Handle: file}},
	{"SETATTR", v3(2), xdr(fileFH, setAll, 1, 3, 4), xdr(0, wcc(filePost)), onFile(KindSetAttr, SetsSize|SetsTimes, OK)},
	{"SETATTR", v3(2), xdr(fileFH, 0, 0, 0, 0, 0, 1, 0), xdr(0, 0, filePost), onFile(KindSetAttr, SetsTimes, OK)},
	{"SETATTR", v3(2), xdr(fileFH, setMode, 0), xdr(69, wcc(filePost)), onFile(KindSetAttr, 0, DQuot)},
	{"LOOKUP", v3(3), where, xdr(0, fileFH, filePost, dirPost), found(KindLookup, 0)},
	{"LOOKUP", v3(3), where, xdr(2, dirPost), onName(KindLookup, NoEnt)},
	{"ACCESS", v3(4), xdr(fileFH, 31), xdr(0, filePost, 13), onFile(KindAccess, 0, OK)},
	{"ACCESS", v3(4), xdr(fileFH, 31), xdr(5, filePost), onFile(KindAccess, 0, IO)},
	{"READLINK", v3(5), fileFH, xdr(0, filePost, "../target"), onFile(KindReadLink, 0, OK)},
	readSample,
	{"READ", v3(6), xdr(fileFH, uint64(8), 4096), xdr(10008, filePost), withRange(onFile(KindRead, 0, Jukebox), 8, 4096, 0)},
	writeSample,
	{"WRITE", v3(7), xdr(fileFH, uint64(8), 2, 1, "hi"), xdr(0, wcc(filePost), 2, 2, uint64(99)),
		withRange(onFile(KindWrite, Stable|Committed, OK), 8, 2, 99)},
	{"WRITE", v3(7), xdr(fileFH, uint64(8), 2, 2, "hi"), xdr(28, wcc(filePost)), withRange(onFile(KindWrite, Stable, NoSpc), 8, 2, 0)},
	{"CREATE", v3(8), xdr(where, 0, setAll), created, found(KindCreate, SetsSize|SetsTimes)},
	{"CREATE", v3(8), xdr(where, 2, uint64(5)), created, found(KindCreate, Exclusive)},
	{"CREATE", v3(8), xdr(where, 1, setMode), xdr(17, wcc(dirPost)), onName(KindCreate, 17)},
	{"MKDIR", v3(9), xdr(where, setMode), created, found(KindCreate, 0)},
	{"MKDIR", v3(9), xdr(where, setMode), xdr(0, 0, 0, 0, dirPost), onName(KindCreate, OK)},
	{"SYMLINK", v3(10), xdr(where, setMode, "../target"), created, found(KindCreate, 0)},
	{"MKNOD", v3(11), xdr(where, 4, setMode, 1, 3), created, found(KindCreate, 0)},
	{"MKNOD", v3(11), xdr(where, 7, setMode), created, found(KindCreate, 0)},
	{"MKNOD", v3(11), xdr(where, 1), xdr(10007, wcc(dirPost)), onName(KindCreate, 10007)},
	{"REMOVE", v3(12), where, xdr(0, wcc(dirPost)), onName(KindRemove, OK)},
	{"RMDIR", v3(13), where, xdr(66, wcc(dirPost)), onName(KindRemove, 66)},
	{"RENAME", v3(14), xdr(where, toWhere), xdr(0, wcc(dirPost), wcc(toPost)),
		Op{Kind: KindRename, Handle: dir, Name: name, ToHandle: toDir, ToName: toName, DirAttr: dirAttr, ToAttr: toAttr}},
	{"LINK", v3(15), xdr(fileFH, toWhere), xdr(0, filePost, wcc(toPost)),
		Op{Kind: KindLink, Handle: file, ToHandle: toDir, ToName: toName, Attr: fileAttr, ToAttr: toAttr}},
	readdirSample,
	readdirplusSample,
	{"READDIRPLUS", v3(17), readdirplusSample.args, xdr(20, filePost), Op{Kind: KindReadDir, Status: 20, Handle: dir, Offset: 1, Attr: fileAttr}},
	{"FSSTAT", v3(18), fileFH, xdr(0, filePost, make([]byte, 6*8), 0), onFile(KindStatFS, 0, OK)},
	{"FSINFO", v3(19), fileFH, xdr(0, filePost, 1, 2, 3, 4, 5, 6, 7, uint64(8), 0, 1, 27), onFile(KindSession, 0, OK)},
	{"PATHCONF", v3(20), fileFH, xdr(0, filePost, 32000, 255, 1, 1, 0, 1), onFile(KindSession, 0, OK)},
	{"COMMIT", v3(21), xdr(fileFH, uint64(8), 16), xdr(0, wcc(filePost), uint64(99)), withRange(onFile(KindCommit, 0, OK), 8, 16, 99)},

	{"MNT", target{100005, 3, 1}, xdr("/srv"), xdr(0, dirFH, 2, 1, 6), Op{Kind: KindMount, Name: []byte("/srv"), Result: dir}},
	{"MNT", target{100005, 3, 1}, xdr("/srv"), xdr(13), Op{Kind: KindMount, Status: 13, Name: []byte("/srv")}},
	{"MNT", target{100005, 1, 1}, xdr("/srv"), xdr(0, make([]byte, 32)), Op{Kind: KindMount, Name: []byte("/srv"), Result: make([]byte, 32)}},
	{"UMNT", target{100005, 3, 3}, nil, nil, Op{Kind: KindSession}},
	{"GETACL", target{100227, 3, 1}, fileFH, xdr(0, filePost), onFile(KindAccess, 0, OK)},
	{"SETACL", target{100227, 3, 2}, fileFH, xdr(0, filePost), onFile(KindOther, 0, OK)},
	{"GETPORT", target{100000, 2, 3}, xdr(100003), xdr(2049), Op{Kind: KindSession}},
	{"GETADDR", target{100000, 3, 3}, xdr(100024), nil, Op{Kind: KindSession}},
	{"GETSTAT", target{100000, 4, 12}, nil, nil, Op{Kind: KindSession}},
	{"NOTIFY", target{100024, 1, 6}, nil, nil, Op{Kind: KindSession}},
	{
		"LOCK", target{100021, 4, 2}, xdr("cookie", 1, 1, "host", string(file), "owner", 7, 0, 100, 0, 50), xdr("cookie", 3),
		Op{Kind: KindLock, Flags: Blocking | Exclusive, Handle: file, Owner: 7, Offset: 100, Count: 50, Status: Blocked},
	},
	{
		"UNLOCK", target{100021, 1, 4}, xdr("cookie", "host", string(file), "owner", 7, 100, 50), xdr("cookie", 0),
		Op{Kind: KindUnlock, Handle: file, Owner: 7, Offset: 100, Count: 50},
	},
	{
		"GRANTED_MSG", target{100021, 4, 10}, xdr("cookie", 0, "host", string(file), "owner", 7, 0, 100, 0, 50), nil,
		Op{Kind: KindGranted, Handle: file, Owner: 7, Offset: 100, Count: 50},
	},
	{
		"LOCK_MSG", target{100021, 4, 7}, xdr("cookie", 1, 0, "host", string(file), "owner", 7, 0, 100, 0, 50), nil,
		Op{Kind: KindLock, Flags: Blocking | Deferred, Handle: file, Owner: 7, Offset: 100, Count: 50},
	},
	{"LOCK_RES", target{100021, 4, 12}, xdr("cookie", 3), nil, Op{}},
	{"STATFS", target{100003, 2, 17}, nil, xdr(70), Op{Status: Stale}},
	{"COMPOUND", target{100003, 4, 1}, xdr("tag", 2, 0), xdr(2, "tag", 0), Op{Status: NoEnt}},
	{"NULL", target{400000, 9, 0}, nil, nil, Op{Kind: KindSession}},
}

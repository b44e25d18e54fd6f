package allow

// handle2 is a handle before NFSv3, which has no length.
func handle2(c *copier) { c.key.Handle(c.keep(32)) }

// The types of RFC 1094.
var (
	fattr2 = all(small, small, word, id, id, number(48))
	sattr2 = all(word, id, id, number(20))
	dirOp2 = all(handle2, name)
	found2 = ok(handle2, fattr2)
)

// Of a READ or a WRITE in nfs2, the stream has passed over the whole body as file data.
var nfs2 = procedures{
	1:  {"GETATTR", handle2, ok(fattr2)},
	2:  {"SETATTR", all(handle2, sattr2), ok(fattr2)},
	3:  {"ROOT", void, void},
	4:  {"LOOKUP", dirOp2, found2},
	5:  {"READLINK", handle2, ok(path)},
	6:  {"READ", rest, ok(rest)},
	7:  {"WRITECACHE", void, void},
	8:  {"WRITE", rest, ok(rest)},
	9:  {"CREATE", all(dirOp2, sattr2), found2},
	10: {"REMOVE", dirOp2, ok()},
	11: {"RENAME", all(dirOp2, dirOp2), ok()},
	12: {"LINK", all(handle2, dirOp2), ok()},
	13: {"SYMLINK", all(dirOp2, path, sattr2), ok()},
	14: {"MKDIR", all(dirOp2, sattr2), found2},
	15: {"RMDIR", dirOp2, ok()},
	16: {"READDIR", all(handle2, token(4), word), ok(list(word, name, token(4)), small)},
	17: {"STATFS", handle2, ok(number(20))},
}

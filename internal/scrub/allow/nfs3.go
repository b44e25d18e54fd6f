package allow

// The types of RFC 1813.
var (
	time3      = hyper
	fattr3     = all(small, small, word, id, id, number(64)) // The last has the sizes, the device, the file's numbers and three times.
	postOpAttr = optional(fattr3)
	wccData    = all(optional(hyper, time3, time3), postOpAttr)
	setTime3   = union(arms{0: void, 1: void, 2: time3})
	sattr3     = all(optional(small), optional(id), optional(id), optional(hyper), setTime3, setTime3)
	dirOp3     = all(handle, name)
	created3   = either(all(optional(handle), postOpAttr, wccData), wccData)
	device3    = all(sattr3, word, word)
)

// either is a status that something follows after a failure too.
func either(success, failure field) field { return status(arms{0: success, otherwise: failure}) }

// after is a status, a part that is always there, and those of a success.
func after(always field, parts ...field) field { return either(all(always, all(parts...)), always) }

var nfs3 = procedures{
	1:  {"GETATTR", handle, ok(fattr3)},
	2:  {"SETATTR", all(handle, sattr3, optional(time3)), after(wccData)},
	3:  {"LOOKUP", dirOp3, either(all(handle, postOpAttr, postOpAttr), postOpAttr)},
	4:  {"ACCESS", all(handle, small), after(postOpAttr, small)},
	5:  {"READLINK", handle, after(postOpAttr, path)},
	6:  {"READ", all(handle, hyper, word), after(postOpAttr, word, small, data)},
	7:  {"WRITE", all(handle, hyper, word, small, data), after(wccData, word, small, verifier)},
	8:  {"CREATE", all(dirOp3, union(arms{0: sattr3, 1: sattr3, 2: verifier})), created3},
	9:  {"MKDIR", all(dirOp3, sattr3), created3},
	10: {"SYMLINK", all(dirOp3, sattr3, path), created3},
	11: {"MKNOD", all(dirOp3, union(arms{3: device3, 4: device3, 6: sattr3, 7: sattr3, otherwise: void})), created3},
	12: {"REMOVE", dirOp3, after(wccData)},
	13: {"RMDIR", dirOp3, after(wccData)},
	14: {"RENAME", all(dirOp3, dirOp3), after(all(wccData, wccData))},
	15: {"LINK", all(handle, dirOp3), after(all(postOpAttr, wccData))},
	16: {"READDIR", all(handle, cookie, verifier, word), after(postOpAttr, verifier, list(hyper, name, cookie), small)},
	17: {"READDIRPLUS", all(handle, cookie, verifier, word, word), after(postOpAttr, verifier, list(hyper, name, cookie, postOpAttr, optional(handle)), small)},
	18: {"FSSTAT", handle, after(postOpAttr, number(52))},
	19: {"FSINFO", handle, after(postOpAttr, number(48))},
	20: {"PATHCONF", handle, after(postOpAttr, word, word, times(4, small))},
	21: {"COMMIT", all(handle, hyper, word), after(wccData, verifier)},
}

// The NFS ACL protocol has no RFC. These follow Sun's nfs_acl.x.
var (
	acls    = all(small, times(2, all(small, array(small, id, small)))) // a mask, the ACL and the default ACL
	nfsacl2 = procedures{
		1: {"GETACL", all(handle2, small), ok(fattr2, acls)},
		2: {"SETACL", all(handle2, acls), ok(fattr2)},
		3: {"GETATTR", handle2, ok(fattr2)},
		4: {"ACCESS", all(handle2, small), ok(fattr2, small)},
		5: {"GETXATTRDIR", all(handle2, small), found2},
	}
	nfsacl3 = procedures{
		1: {"GETACL", all(handle, small), after(postOpAttr, acls)},
		2: {"SETACL", all(handle, acls), after(postOpAttr)},
		3: {"GETXATTRDIR", all(handle, small), ok(handle, postOpAttr)},
	}
)

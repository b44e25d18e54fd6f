package decode

// The NFSv3 procedures that carry file data.
const (
	nfs3Read  = 6
	nfs3Write = 7
)

// Values of RFC 1813's stable_how and createmode3.
const (
	unstable = 0
	fileSync = 2

	createExclusive = 2
)

var nfs3 = []procedure{
	1:         {"GETATTR", KindGetAttr, handleArgs, nfsStatus, getattrResults},
	2:         {"SETATTR", KindSetAttr, setattrArgs, nfsStatus, changeResults},
	3:         {"LOOKUP", KindLookup, nameArgs, nfsStatus, lookupResults},
	4:         {"ACCESS", KindAccess, accessArgs, nfsStatus, attrThen(4)},
	5:         {"READLINK", KindReadLink, handleArgs, nfsStatus, readlinkResults},
	nfs3Read:  {"READ", KindRead, rangeArgs, nfsStatus, readResults},
	nfs3Write: {"WRITE", KindWrite, writeArgs, nfsStatus, writeResults},
	8:         {"CREATE", KindCreate, createArgs, nfsStatus, createResults},
	9:         {"MKDIR", KindCreate, mkdirArgs, nfsStatus, createResults},
	10:        {"SYMLINK", KindCreate, symlinkArgs, nfsStatus, createResults},
	11:        {"MKNOD", KindCreate, mknodArgs, nfsStatus, createResults},
	12:        {"REMOVE", KindRemove, nameArgs, nfsStatus, removeResults},
	13:        {"RMDIR", KindRemove, nameArgs, nfsStatus, removeResults},
	14:        {"RENAME", KindRename, renameArgs, nfsStatus, renameResults},
	15:        {"LINK", KindLink, linkArgs, nfsStatus, linkResults},
	16:        {"READDIR", KindReadDir, readdirArgs, nfsStatus, readdirResults},
	17:        {"READDIRPLUS", KindReadDir, readdirplusArgs, nfsStatus, readdirplusResults},
	18:        {"FSSTAT", KindStatFS, handleArgs, nfsStatus, attrThen(52)},
	19:        {"FSINFO", KindSession, handleArgs, nfsStatus, attrThen(48)},
	20:        {"PATHCONF", KindSession, handleArgs, nfsStatus, attrThen(24)},
	21:        {"COMMIT", KindCommit, rangeArgs, nfsStatus, commitResults},
}

func handleArgs(c *cursor, op *Op) { op.Handle = c.handle() }

func nameArgs(c *cursor, op *Op) { op.Handle, op.Name = c.handle(), c.name() }

func rangeArgs(c *cursor, op *Op) {
	op.Handle, op.Offset = c.handle(), c.uint64()
	c.count(op)
}

// attrThen reads results made of attributes and, on success, size bytes that Op has no place for.
func attrThen(size int) func(*cursor, *Op) {
	return func(c *cursor, op *Op) {
		c.postOpAttr(&op.Attr)
		if op.Status == OK {
			c.take(size)
		}
	}
}

func getattrResults(c *cursor, op *Op) {
	if op.Status == OK {
		c.attr3(&op.Attr)
	}
}

func setattrArgs(c *cursor, op *Op) {
	op.Handle = c.handle()
	c.setAttr3(op)
	c.optional(timeSize) // guard
}

func changeResults(c *cursor, op *Op) { c.wcc(&op.Attr) }

func lookupResults(c *cursor, op *Op) {
	if op.Status == OK {
		op.Result = c.handle()
		c.postOpAttr(&op.Attr)
	}
	c.postOpAttr(&op.DirAttr)
}

func accessArgs(c *cursor, op *Op) {
	op.Handle = c.handle()
	c.take(4) // what to check
}

func readlinkResults(c *cursor, op *Op) {
	c.postOpAttr(&op.Attr)
	if op.Status == OK {
		c.opaque(maxOpaque) // target
	}
}

func readResults(c *cursor, op *Op) {
	c.postOpAttr(&op.Attr)
	if op.Status != OK {
		return
	}
	c.count(op)
	if c.bool() {
		op.Flags |= EOF
	}
	c.fileData()
}

func writeArgs(c *cursor, op *Op) {
	rangeArgs(c, op)
	if c.upTo(fileSync) != unstable {
		op.Flags |= Stable
	}
	c.fileData()
}

func writeResults(c *cursor, op *Op) {
	c.wcc(&op.Attr)
	if op.Status != OK {
		return
	}
	c.count(op)
	if c.upTo(fileSync) != unstable {
		op.Flags |= Committed
	}
	op.Verifier = c.uint64()
}

func commitResults(c *cursor, op *Op) {
	c.wcc(&op.Attr)
	if op.Status == OK {
		op.Verifier = c.uint64()
	}
}

func createArgs(c *cursor, op *Op) {
	nameArgs(c, op)
	if c.upTo(createExclusive) != createExclusive {
		c.setAttr3(op)
		return
	}
	op.Flags |= Exclusive
	c.take(8) // verifier
}

func mkdirArgs(c *cursor, op *Op) {
	nameArgs(c, op)
	c.setAttr3(op)
}

func symlinkArgs(c *cursor, op *Op) {
	mkdirArgs(c, op)
	c.opaque(maxOpaque) // target
}

func mknodArgs(c *cursor, op *Op) {
	nameArgs(c, op)
	switch FileType(c.upTo(uint32(FIFO))) {
	case BlockDevice, CharDevice:
		c.setAttr3(op)
		c.take(8) // major and minor numbers
	case Socket, FIFO:
		c.setAttr3(op)
	default: // The other types have no arguments.
	}
}

func createResults(c *cursor, op *Op) {
	if op.Status == OK {
		op.Result = c.postOpHandle()
		c.postOpAttr(&op.Attr)
	}
	c.wcc(&op.DirAttr)
}

func removeResults(c *cursor, op *Op) { c.wcc(&op.DirAttr) }

func renameArgs(c *cursor, op *Op) {
	nameArgs(c, op)
	op.ToHandle, op.ToName = c.handle(), c.name()
}

func renameResults(c *cursor, op *Op) {
	c.wcc(&op.DirAttr)
	c.wcc(&op.ToAttr)
}

func linkArgs(c *cursor, op *Op) {
	op.Handle, op.ToHandle, op.ToName = c.handle(), c.handle(), c.name()
}

func linkResults(c *cursor, op *Op) {
	c.postOpAttr(&op.Attr)
	c.wcc(&op.ToAttr)
}

func readdirArgs(c *cursor, op *Op) {
	op.Handle, op.Offset = c.handle(), c.uint64()
	c.take(12) // the cookie's verifier, count
}

func readdirplusArgs(c *cursor, op *Op) {
	readdirArgs(c, op)
	c.take(4) // a second count
}

func readdirResults(c *cursor, op *Op) { listingResults(c, op, false) }

func readdirplusResults(c *cursor, op *Op) { listingResults(c, op, true) }

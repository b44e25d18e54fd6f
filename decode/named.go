package decode

import "strings"

// The programs that are known only by their procedures' names.
var (
	statd1 = named(KindSession, nil, "STAT MON UNMON UNMON_ALL SIMU_CRASH NOTIFY")
	nfs2   = nfs2Procedures()
)

// The NFSv2 procedures that differ from the rest.
const (
	nfs2Root       = 3
	nfs2Read       = 6
	nfs2WriteCache = 7
	nfs2Write      = 8
)

func nfs2Procedures() []procedure {
	table := named(KindOther, nfsStatus, `GETATTR SETATTR ROOT LOOKUP READLINK READ WRITECACHE WRITE
		CREATE REMOVE RENAME LINK SYMLINK MKDIR RMDIR READDIR STATFS`)
	table[nfs2Root].status, table[nfs2WriteCache].status = nil, nil // Their results are empty.
	return table
}

// named makes a table of procedures, numbered from 1, whose bodies are not read.
func named(kind Kind, status func(*cursor) Status, names string) []procedure {
	table := make([]procedure, 1)
	for name := range strings.FieldsSeq(names) {
		table = append(table, procedure{name: name, kind: kind, status: status})
	}
	return table
}

// Package linux holds the constants of the Linux NFS client, each with its source
// in the kernel. Times are nanoseconds unless a comment says otherwise.
package linux

import "time"

// The default limits on how long cached attributes are trusted, in seconds
// (NFS_DEF_ACREGMIN and its like in include/linux/nfs_fs.h). A timeout starts at the
// least, and doubles while the file does not change (nfs_update_inode in fs/nfs/inode.c).
const (
	AcRegMin = 3
	AcRegMax = 60
	AcDirMin = 30
	AcDirMax = 60
)

const (
	// DirtyExpire is the age at which dirty data is due for writeback
	// (dirty_expire_interval in mm/page-writeback.c).
	DirtyExpire = int64(30 * time.Second)
	// DirtyWriteback is how often the kernel looks for such data
	// (dirty_writeback_interval in mm/page-writeback.c).
	DirtyWriteback = int64(5 * time.Second)

	// LongestRetryPause is the longest pause before a refused call is sent again. It is
	// that of a lock (NFS4_LOCK_MAXTIMEOUT in fs/nfs/nfs4proc.c, and NLMCLNT_POLL_TIMEOUT
	// in fs/lockd/clntproc.c). After DELAY or GRACE it is at most half as long.
	LongestRetryPause = int64(30 * time.Second)

	// Timeo is how long a call over TCP waits for its reply by default
	// (NFS_DEF_TCP_TIMEO in include/linux/nfs_fs.h).
	Timeo = int64(60 * time.Second)
	// LongestReconnectPause is the longest pause between two attempts to connect
	// (XS_TCP_MAX_REEST_TO in net/sunrpc/xprtsock.c). Since Linux 4.8 it is shorter.
	LongestReconnectPause = int64(5 * time.Minute)

	// DelayedACK is the least time for which TCP holds an ACK back (TCP_DELACK_MIN in include/net/tcp.h).
	DelayedACK = int64(40 * time.Millisecond)

	// MaxConnections is the most that nconnect allows (NFS_MAX_CONNECTIONS in fs/nfs/fs_context.c).
	MaxConnections = 16
	// SessionSlots is the default of max_session_slots (NFS4_DEF_SLOT_TABLE_SIZE in fs/nfs/nfs4session.h).
	SessionSlots = 64
	// MaxSessionSlots is the most of it that has an effect (NFS4_MAX_SLOT_TABLE, beside that).
	MaxSessionSlots = 1024
	// RPCSlots is the default of sunrpc.tcp_max_slot_table_entries (RPC_MAX_SLOT_TABLE in include/linux/sunrpc/xprt.h).
	RPCSlots = 65536
	// MaxIOSize is the most that wsize and rsize allow (NFS_MAX_FILE_IO_SIZE in include/linux/nfs_xdr.h).
	MaxIOSize = 1 << 20
	// ReadAhead is the default of read_ahead_kb, in bytes (VM_READAHEAD_PAGES in include/linux/pagemap.h).
	ReadAhead = 128 << 10
	// PageShift gives the usual size of a page, which is the unit that data is cached in.
	PageShift = 12
)

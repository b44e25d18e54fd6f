package model

import (
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// riders are the kinds of operation that follow another only to bring news, as a GETATTR, an ACCESS or a LAYOUTGET does.
var riders = []decode.Kind{decode.KindGetAttr, decode.KindAccess, decode.KindOther}

// finders are the kinds of operation that only lead to the file which the next one asks about.
var finders = []decode.Kind{decode.KindLookup, decode.KindMount, decode.KindSession}

// statusOf returns the outcome of a call for its caller. Linux ignores a rider that fails after the
// work is done (nfs4_xdr_dec_write and others in fs/nfs/nfs4xdr.c).
func statusOf(call *decode.Call) decode.Status {
	op := call.Main()
	if call.Status == decode.OK || op.Status != decode.OK || slices.Contains(finders, op.Kind) {
		return call.Status
	}
	if slices.ContainsFunc(call.Ops, func(o decode.Op) bool { return o.Status == call.Status && slices.Contains(riders, o.Kind) }) {
		return decode.OK
	}
	return call.Status
}

// faultOf judges a failed call by itself.
func faultOf(h *held, op *decode.Op) event.Fault {
	severity := event.SeverityOf(h.Status)
	switch {
	case h.Program != decode.NFS && h.Program != decode.NFSACL && h.Program != decode.NLM, isPing(h), severity == event.Routine:
		return event.NoFault
	case severity == event.LostSession || severity == event.BadState:
		return event.StateLost
	case h.Status == decode.Jukebox, h.Status == decode.Grace: // These have findings of their own.
		return event.NoFault
	case severity == event.TryLater:
		return event.OtherError
	case h.Kind == decode.KindWrite || h.Kind == decode.KindCommit: // nfs_write_completion in fs/nfs/write.c drops the data on any other error.
		return event.DataDropped
	case h.Status == decode.Stale && (h.Kind == decode.KindClose || h.Kind == decode.KindReturn): // The client was done with the file.
		return event.NoFault
	case h.Status == decode.Stale:
		return event.StaleHandle
	case severity == event.Forbidden && !readsExtras(op):
		return event.AccessDenied
	case isSearch(h), isProbe(h, op):
		return event.NoFault
	}
	return event.OtherError
}

func isPing(h *held) bool { return h.Proc.String() == "NULL" }

// isSearch reports whether a failure only says what is at a name. NFSv4 finds that out by opening it.
func isSearch(h *held) bool {
	if h.Kind != decode.KindLookup && h.Kind != decode.KindOpen && h.Kind != decode.KindMount {
		return false
	}
	return h.Status == decode.NoEnt || slices.Contains([]string{"NOTDIR", "ISDIR", "SYMLINK", "WRONG_TYPE"}, h.Status.String())
}

// The client finds out whether the server has one of the optionalCalls by sending it, and does without if it is unsupported.
var (
	optionalCalls = strings.Fields(`READDIRPLUS READ_PLUS SEEK COPY COPY_NOTIFY CLONE IO_ADVISE GET_DIR_DELEGATION
		LAYOUTGET LAYOUTSTATS LAYOUTERROR`)
	unsupported = []string{"NOTSUPP", "OPNOTSUPP", "OP_ILLEGAL", "PROC_UNAVAIL", "PROG_UNAVAIL", "PROG_MISMATCH"}
)

// isProbe reports whether a failure only says that the server lacks an optional feature.
func isProbe(h *held, op *decode.Op) bool {
	return (readsExtras(op) || slices.Contains(optionalCalls, h.Proc.String())) && slices.Contains(unsupported, h.Status.String())
}

// isRedirected reports whether a name needs another flavour, or leads to another server. Linux
// then asks for it again (nfs4_proc_lookup_common in fs/nfs/nfs4proc.c).
func isRedirected(h *held) bool {
	return h.Dir != 0 && slices.Contains([]string{"WRONGSEC", "MOVED"}, h.Status.String())
}

// followsPath reports whether a call can come of a path, which the kernel walks
// again after ESTALE (retry_estale in include/linux/namei.h). One on an open file cannot.
func followsPath(h *held) bool {
	return h.Kind != decode.KindRead && h.Kind != decode.KindLock && h.Kind != decode.KindUnlock
}

package model

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// mountTime is how long a mount has to find another way. It tries the next version or flavour at once.
const mountTime = int64(5 * time.Second)

// mountStep is the part of a mount that a failed call was.
type mountStep uint8

const (
	notMounting mountStep = iota
	setUp                 // a call that comes before any path, for which the client may find another way
	export                // MNT, or a step of a walk after which the client left
	walk                  // a LOOKUP on NFSv4's way from the server's root to the export
	maybeWalk             // the same, unless it is a program's; only the client's leaving shows that it was not
)

var setUpCalls = []string{"NULL", "FSINFO", "SETCLIENTID", "SETCLIENTID_CONFIRM", "EXCHANGE_ID", "CREATE_SESSION", "SECINFO_NO_NAME", "PUTROOTFH"}

// mounts follows each client's latest mount. An NFSv4 mount is only ordinary calls, so it shows by
// where it starts, at the server's root, and by touching nothing but directories.
type mounts struct {
	byClient table.Rows[mounting]
}

type mounting struct {
	until  int64 // when the walk is taken to be over, or 0 if there is none
	server event.HostID
	worked bool  // The client has done other work, so it has a mount already.
	newAt  int64 // when it last got a client ID, which only its first mount of a server does
	first  bool  // The walk is that of such a mount, so the client would leave if it failed.
}

// follow takes every answered call.
func (t *mounts) follow(h *held) {
	switch m := t.byClient.At(uint32(h.Client)); {
	case h.Kind == decode.KindMount && h.IsNFS() && !h.Is(event.Recovery):
		m.server, m.until, m.first = h.home, h.End+runGap, h.Start-m.newAt < runGap
	case h.Kind == decode.KindSession && h.SetsUpSession():
		m.newAt = h.End
	case !isWork(h):
	case h.Start < m.until && mayWalk(h):
		m.until = h.End + runGap
	default:
		m.until, m.worked = 0, true
	}
}

func mayWalk(h *held) bool {
	onDirectory := h.Is(event.OnDirectory) || h.Status.Failed() // A refusal may hide what it is.
	return onDirectory && (h.Kind == decode.KindGetAttr || h.Kind == decode.KindAccess || h.Kind == decode.KindLookup)
}

// stepOf says which part of a mount a failed call was.
func (t *mounts) stepOf(h *held) mountStep {
	switch m := t.byClient.At(uint32(h.Client)); {
	case h.Postponed() || h.Is(event.Recovery):
	case h.Program == decode.Mount && h.Kind == decode.KindMount:
		return export
	case h.Program == decode.Portmap && !m.worked: // The port of NFS or MOUNT is not registered.
		return setUp
	case h.IsNFS() && slices.Contains(setUpCalls, h.Proc.String()):
		return setUp
	case h.Kind != decode.KindLookup && h.Kind != decode.KindMount || h.home != m.server || h.Start >= m.until:
	case (m.worked || m.first) && isSearch(h):
		return maybeWalk
	default:
		return walk
	}
	return notMounting
}

// goesOn reports whether a later call shows that a failed one did not end a mount.
func (t *mounts) goesOn(failed, h *held, op *decode.Op) bool {
	name := h.Proc.String()
	// Linux falls back to NFSv3 if NFSv4 fails. MNT says for which path, unless it is not in the capture.
	fellBack := name == "FSINFO" && failed.Version.Major == 4 ||
		name == "MNT" && (failed.Kind == decode.KindSession || within(string(op.Name), failed.Details.Path))
	switch {
	case h.Status == decode.OK && (fellBack || failed.Program == decode.Portmap && h.IsNFS()):
	case failed.mountStep == walk || failed.mountStep == maybeWalk:
		if name == "DESTROY_SESSION" || h.Kind == decode.KindMount { // The client leaves, or starts afresh.
			failed.mountStep = export
		}
		if isWork(h) { // Then it is a program's failure, and the client has its mount.
			t.byClient.At(uint32(h.Client)).worked = true
		}
		return isWork(h)
	case h.Status != decode.OK || failed.mountStep == export:
		return false
	case event.SeverityOf(failed.Status) == event.Forbidden && failed.Status.String() != "AUTH_ERROR": // No other version or flavour mends that.
		return false
	case name != failed.Proc.String() && name != "PUTROOTFH":
		return false
	}
	failed.Fault = event.NoFault
	return true
}

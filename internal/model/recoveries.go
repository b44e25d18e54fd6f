package model

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// recoveryGap is the longest pause within a recovery. Linux sleeps for a second or
// so between tries, and first lets the calls in flight drain.
const recoveryGap = int64(5 * time.Second)

var recoveryCalls = []string{
	"SETCLIENTID", "SETCLIENTID_CONFIRM", "EXCHANGE_ID", "CREATE_SESSION", "DESTROY_SESSION", "BIND_CONN_TO_SESSION",
	"RECLAIM_COMPLETE", "FREE_STATEID", "PUTROOTFH",
}

// recoveries finds the calls with which an NFSv4 client gets its state back. All its programs wait meanwhile.
type recoveries struct {
	until  sideTable[route, int64] // when a recovery is taken to be over
	owners sideTable[clientOwner, [2]event.HostID]
}

// clientOwner is the name by which a server knows a client.
type clientOwner struct {
	server event.HostID
	name   string
}

// begin takes a call that is no work on a file.
func (t *recoveries) begin(h *held, op *decode.Op) {
	name := h.Proc.String() // Linux tests its states only when it has reason to doubt them.
	h.mark(event.Recovery, name == "TEST_STATEID" || h.Start < t.until[route{h.Client, h.home}] && slices.Contains(recoveryCalls, name))
	owner := op.ClientOwner()
	if len(owner) == 0 {
		return
	}
	owner = owner[:min(len(owner), table.MaxString)]
	latest := t.owners[clientOwner{h.home, string(owner)}] // the last two clients that used it
	if latest[0] != h.Client {
		latest = [2]event.HostID{h.Client, latest[0]}
		t.owners.put(clientOwner{h.home, string(owner)}, latest)
	}
	if h.Is(event.Recovery) || latest[1] != 0 {
		h.details().ClientOwner, h.details().Rival = string(owner), latest[1]
	}
}

// answered takes a call that has its fault.
func (t *recoveries) answered(h *held, op *decode.Op) {
	if h.Fault == event.StateLost && !isWork(h) && h.Kind != decode.KindReturn { // Nobody waits for a delegation that is gone already.
		if name := h.Proc.String(); name == "DESTROY_SESSION" || name == "DESTROY_CLIENTID" { // The client is leaving anyway.
			h.Fault = event.NoFault
			return
		}
		h.Marks |= event.Recovery
	}
	if !h.Is(event.Recovery) && h.Fault != event.StateLost {
		return
	}
	t.until.put(route{h.Client, h.home}, h.End+recoveryGap)
	for status := range op.Tested {
		if status != decode.OK {
			h.details().Tested = status
			break
		}
	}
}

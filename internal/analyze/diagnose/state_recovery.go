package diagnose

import (
	"cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// The variants of state-recovery, the most telling first.
const (
	SharedClientID Variant = "shared-client-id"
	Revoked        Variant = "revoked" // The server let the client's state expire, or took it away.
	LostSession    Variant = "lost-session"
	BadState       Variant = "bad-state"
	TestLoop       Variant = "test-loop" // No call failed, but the client keeps testing its states.
)

// StateRecovery is the evidence of state-recovery.
type StateRecovery struct {
	Failed
	Sessions    uint64       `json:"new_sessions"`
	Tests       uint64       `json:"tests"`         // TEST_STATEID calls
	Tested      string       `json:"tested_status"` // the first bad state that they found, or ""
	ClientOwner string       `json:"client_owner"`  // or "" if it was not seen
	SharedWith  event.Client `json:"shared_with"`
}

// stateRecovery finds an NFSv4 client that has lost its state, or keeps doubting it.
type stateRecovery struct {
	failureTally
	StateRecovery
	rival                event.HostID
	failed               uint64
	lostSession, revoked bool
}

func (d *stateRecovery) observe(c *event.Call) {
	if details := c.Details; details != nil {
		d.ClientOwner, d.rival = cmp.Or(details.ClientOwner, d.ClientOwner), cmp.Or(details.Rival, d.rival)
		if details.Tested != decode.OK {
			d.Tested = cmp.Or(d.Tested, details.Tested.String())
		}
	}
	switch {
	case c.Fault == event.StateLost:
		d.addFailure(c, failureKey{})
		d.failed++
		status := c.Status.String()
		d.lostSession = d.lostSession || event.SeverityOf(c.Status) == event.LostSession || status == "CLID_INUSE"
		d.revoked = d.revoked || status == "EXPIRED" || status == "ADMIN_REVOKED" || status == "DELEG_REVOKED"
	case c.Is(event.Recovery):
		d.add(c)
		if c.Proc.String() == "TEST_STATEID" {
			d.Tests++
		} else if c.SetsUpSession() {
			d.Sessions++
		}
	}
}

// followsRestart reports whether a restart of the server explains all of it. Each restart takes one new session.
func (d *stateRecovery) followsRestart() bool {
	restart := d.client.restart()
	return restart != nil && d.Sessions <= restart.stalls && restart.from-d.from < restartWindow && d.to-restart.lostTo < restartWindow
}

func (d *stateRecovery) diagnose() Diagnosis {
	e, variant := d.StateRecovery, TestLoop
	e.Failed, _ = d.failures(everyFailure)
	switch {
	case d.followsRestart():
		return Diagnosis{}
	case d.rival != 0 && (d.lostSession || d.revoked):
		variant, e.SharedWith = SharedClientID, d.doctor.catalog.Client(d.rival)
	case d.revoked:
		variant = Revoked
	case d.lostSession:
		variant = LostSession
	// A state goes bad now and then as a close or a recall overtakes a call. Only a loop or a long wait is a fault.
	case max(d.failed, d.Tests) < manyFailures && d.cost < stallTime:
		return Diagnosis{}
	case d.failed > 0:
		variant = BadState
	case d.Tests == 0: // A filter has left out what began the recovery.
		return Diagnosis{}
	}
	return Diagnosis{Variant: variant, Evidence: e}
}

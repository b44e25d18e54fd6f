package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// unstableData follows one writer's data until a COMMIT with the same write verifier makes
// it stable. After a new verifier the client must send it again (RFC 1813, section 3.3.7).
type unstableData struct {
	verifier          uint64
	server            event.HostID // that gave it
	unstable          uint64
	low, high         uint64 // the range of the unstable bytes
	lost              uint64
	lostLow, lostHigh uint64
}

// rewrites takes a WRITE, and reports whether it sends lost data again.
func (d *unstableData) rewrites(offset, count uint64) bool {
	if d.lost == 0 || offset < d.lostLow || offset >= d.lostHigh {
		return false
	}
	d.lost -= min(count, d.lost)
	return true
}

// secure takes a successful reply, and returns the bytes that it made stable.
func (d *unstableData) secure(h *held, op *decode.Op, covers uint64) uint64 {
	if op.Verifier != 0 && op.Verifier != d.verifier { // It is zero if the capture cut it off.
		if h.Server == d.server || h.Is(event.NewVerifier) { // Each of pNFS's data servers has its own.
			d.lose()
		}
		d.verifier, d.server = op.Verifier, h.Server
	}
	switch {
	case op.Kind == decode.KindCommit:
		secured := min(covers, d.unstable)
		d.unstable -= secured
		return secured
	case op.Flags&decode.Committed != 0:
		return uint64(h.Bytes)
	case d.unstable == 0:
		d.low, d.high = h.Offset, h.Offset
	}
	d.unstable += uint64(h.Bytes)
	d.low, d.high = min(d.low, h.Offset), max(d.high, h.Offset+uint64(h.Bytes))
	return 0
}

func (d *unstableData) lose() {
	if d.unstable == 0 {
		return
	}
	if d.lost == 0 {
		d.lostLow, d.lostHigh = d.low, d.high
	}
	d.lostLow, d.lostHigh = min(d.lostLow, d.low), max(d.lostHigh, d.high)
	d.lost += d.unstable
	d.unstable = 0
}

// verifiers remembers the write verifier that each server last gave to each client.
type verifiers struct {
	latest sideTable[verifierKey, uint64]
}

// verifierKey is as narrow as any server's verifiers, for some keep one for each volume.
type verifierKey struct {
	client, server event.HostID
	volume         uint32
}

// of returns the latest verifier, or 0.
func (t *verifiers) of(r route, volume tree.Volume) uint64 {
	return t.latest[verifierKey{r.client, r.server, uint32(volume)}]
}

// changed takes the verifier in a reply, and reports whether it is a new one.
func (t *verifiers) changed(h *held, volume tree.Volume, verifier uint64) bool {
	key := verifierKey{h.Client, h.Server, uint32(volume)}
	previous := t.latest[key]
	if verifier == 0 || verifier == previous {
		return false
	}
	t.latest.put(key, verifier)
	return previous != 0
}

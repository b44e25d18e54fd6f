package model

import "github.com/nfssniff/nfssniff/decode"

// safety follows a writer's unstable data until a COMMIT with the same verifier
// makes it stable. After a new verifier the client must send it again.
type safety struct {
	verifier          uint64
	unstable          uint64
	low, high         uint64 // the range of the unstable bytes
	lost              uint64
	lostLow, lostHigh uint64
}

// rewrites reports whether a WRITE sends lost data again.
func (s *safety) rewrites(offset, count uint64) bool {
	if s.lost == 0 || offset < s.lostLow || offset >= s.lostHigh {
		return false
	}
	s.lost -= min(count, s.lost)
	return true
}

func (s *safety) wrote(offset, count uint64) {
	if s.unstable == 0 {
		s.low, s.high = offset, offset
	}
	s.unstable += count
	s.low, s.high = min(s.low, offset), max(s.high, offset+count)
}

func (s *safety) sawVerifier(verifier uint64) {
	if verifier != s.verifier && s.unstable > 0 {
		if s.lost == 0 {
			s.lostLow, s.lostHigh = s.low, s.high
		}
		s.lostLow, s.lostHigh = min(s.lostLow, s.low), max(s.lostHigh, s.high)
		s.lost += s.unstable
		s.unstable = 0
	}
	s.verifier = verifier
}

// verifierKey is as narrow as any server's verifiers: some keep one per volume.
type verifierKey struct {
	client, server HostID
	volume         uint32
}

// secure applies the reply to a WRITE or COMMIT.
func (e *Engine) secure(h *held, op *decode.Op, covers uint64) {
	if op.Status != decode.OK {
		return
	}
	s := &e.writers.At(e.flushes.At(h.flush).writer).safety
	if op.Verifier != 0 { // zero if the capture cut it off
		s.sawVerifier(op.Verifier)
		h.mark(NewVerifier, e.verifierChanged(h, op.Verifier))
	}
	switch {
	case op.Kind == decode.KindCommit:
		h.Secured = min(covers, s.unstable)
		s.unstable -= h.Secured
	case op.Flags&decode.Committed != 0:
		h.Secured = uint64(h.Bytes)
	default:
		s.wrote(h.Offset, uint64(h.Bytes))
	}
}

func (e *Engine) verifierChanged(h *held, verifier uint64) bool {
	c, key := e.hosts.client(h.Client), verifierKey{h.Client, h.Server, uint32(e.tree.Volume(h.File))}
	if c.verifierKey == key && c.verifier == verifier {
		return false
	}
	previous, known := e.verifiers[key]
	if len(e.verifiers) >= maxSideTable {
		clear(e.verifiers)
	}
	e.verifiers[key], c.verifierKey, c.verifier = verifier, key, verifier
	return known && previous != verifier
}

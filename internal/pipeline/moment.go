package pipeline

import (
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Moment is an analysis between two batches. It is valid only during
// ReportOptions.Between.
type Moment struct {
	pass   *pass
	doctor *diagnose.Doctor
}

// Origin is the time of the first packet or heartbeat.
func (m *Moment) Origin() int64 { return m.pass.status.origin }

// Now is the latest packet time.
func (m *Moment) Now() int64 { return m.pass.engine.Now() }

// Capture is what a stream has said of itself so far.
func (m *Moment) Capture() capture.Stats { return m.pass.status.capture }

// Health is that of a stream so far.
func (m *Moment) Health() *exchange.Health { return &m.pass.status.health }

// Findings are those so far. The cost grows with the clients, not with the files.
func (m *Moment) Findings() []diagnose.Finding { return m.doctor.Findings() }

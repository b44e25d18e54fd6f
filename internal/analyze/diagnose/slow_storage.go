package diagnose

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A change that is only made in memory takes under twice as long as a GETATTR. One that
	// waits for a disk takes over diskFactor times as long, and diskTime at the least.
	diskFactor = 3
	diskTime   = int64(time.Millisecond)
	// hostTime is added to both before they are compared. So much of the server's time can pass for its distance.
	hostTime = int64(300 * time.Microsecond)
	// diskCalls are enough that one slow call does not speak for them all.
	diskCalls = 5
	// A call that takes stallFactor times as long as is typical has met something else.
	stallFactor = 100
)

// StableChanges is the variant of slow-storage.
const StableChanges Variant = "stable-changes"

// SlowStorage is the evidence of slow-storage.
type SlowStorage struct {
	Disk       int64  `json:"disk_server_seconds"`
	Quick      int64  `json:"quick_server_seconds"` // the same for the calls that need no disk
	QuickCalls uint64 `json:"quick_calls"`
}

// reachesDisk reports whether a sync export must wait for its disk before it answers.
func reachesDisk(c *event.Call) bool {
	return c.Modifies() && (c.Kind != decode.KindWrite || c.Flags&decode.Committed != 0)
}

// typical is a geometric mean of times, which a few slow ones hardly move. The bits of a
// float are its logarithm to within 6%, and cost nothing to take.
type typical struct{ logs, count uint64 }

func (t *typical) add(nanos int64) {
	t.logs += uint64(math.Float32bits(float32(nanos + hostTime)))
	t.count++
}

func (t *typical) time() int64 {
	return max(int64(math.Float32frombits(uint32(t.logs/max(t.count, 1))))-hostTime, 0)
}

// storage compares the server's own time for a client's calls that must reach the disk with that for those that need not.
type storage struct{ disk, quick typical }

func (s *storage) add(c *event.Call) {
	switch {
	case c.Status != decode.OK || c.Budget[event.Unknown] == c.Wait:
	case c.Kind == decode.KindGetAttr || c.Kind == decode.KindAccess || c.Kind == decode.KindClose:
		s.quick.add(c.Served.Nanos())
	case reachesDisk(c):
		s.disk.add(c.Served.Nanos())
	}
}

func (s *storage) evidence() SlowStorage {
	return SlowStorage{s.disk.time(), s.quick.time(), s.quick.count}
}

// waitsForDisk reports whether changes take far longer than the other calls. If not, the export already answers as if it were async.
func (s *storage) waitsForDisk() bool {
	e := s.evidence()
	if e.QuickCalls == 0 {
		e.Quick = diskTime
	}
	return e.Disk >= diskTime && e.Disk+hostTime >= diskFactor*(e.Quick+hostTime)
}

// spared is how much of the server's time for changes would go if they were as quick as the other calls.
func (s *storage) spared(wait int64) int64 {
	e := s.evidence()
	return int64(float64(wait) * (1 - float64(e.Quick)/float64(e.Disk)))
}

// slowStorage finds time that the server spends making changes stable.
type slowStorage struct{ tally }

func (d *slowStorage) observe(c *event.Call) {
	stalled := c.Kind != decode.KindCommit && c.Served.Nanos() > max(stallTime, stallFactor*d.client.storage.disk.time())
	if c.Status == decode.OK && reachesDisk(c) && !stalled {
		d.addPart(c, c.Budget[event.Server], event.Server)
	}
}

func (d *slowStorage) diagnose() Diagnosis {
	s := &d.client.storage
	if d.calls < diskCalls || !d.weighs() || !s.waitsForDisk() {
		return Diagnosis{}
	}
	return Diagnosis{Variant: StableChanges, Evidence: s.evidence(), Cure: Cure{FasterStorage, s.spared(d.cost)}}
}

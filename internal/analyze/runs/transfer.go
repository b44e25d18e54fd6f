package runs

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// Transfer sums up the READs, or the WRITEs, of some work. Times are nanoseconds.
type Transfer struct {
	Bytes, Calls uint64
	Busy         int64  // the time with at least one of them open
	onward       uint64 // calls that went on from the one before
	open         int64  // the sum of their lengths
	end          int64  // of the latest
}

func (t *Transfer) count(e *event.Call) {
	if !e.Is(event.Timed) {
		return
	}
	t.Bytes += uint64(e.Bytes)
	t.Calls++
	t.Busy += max(e.Last()-max(e.Start, t.end), 0)
	t.open += e.Last() - e.Start
	t.end = max(t.end, e.Last())
	if e.Is(event.Onward) {
		t.onward++
	}
}

func (t *Transfer) add(u *Transfer) {
	t.Bytes += u.Bytes
	t.Calls += u.Calls
	t.Busy += u.Busy
	t.onward += u.onward
	t.open += u.open
}

// Streams reports whether most of the calls went on from the one before, for more than one large
// request's worth. Otherwise they are small files or scattered pieces, and their rate says little.
func (t *Transfer) Streams() bool { return 2*t.onward > t.Calls && t.Bytes > linux.MaxIOSize }

// Rate is in bytes a second. With several clients, it is that of one.
func (t *Transfer) Rate() uint64 { return uint64(float64(t.Bytes) * 1e9 / float64(max(t.Busy, 1))) }

// Size is that of the mean request.
func (t *Transfer) Size() uint64 { return t.Bytes / max(t.Calls, 1) }

// InFlight is the mean number of them open at once.
func (t *Transfer) InFlight() float64 { return float64(t.open) / float64(max(t.Busy, 1)) }

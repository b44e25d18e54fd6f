package capture

import (
	"slices"
	"time"
)

// longLeap is more than the packets of one file are out of order.
const longLeap = int64(time.Second)

// turn is an input's next packet, and its place in a merge. A stamp that is wrongly far
// ahead must not hold back the rest of its file, so after a long leap the next one has a say.
type turn struct {
	packet Packet
	due    int64

	ahead    Packet
	aheadErr error
	looked   bool   // ahead and aheadErr are the outcome of a read
	kept     []byte // holds packet.Data meanwhile
}

func (t *turn) next(r *reader) (err error) {
	if t.looked {
		t.packet, err, t.looked = t.ahead, t.aheadErr, false
	} else {
		err = r.Next(&t.packet)
	}
	if err != nil {
		return err
	}
	before := t.due
	t.due = t.packet.Time
	if t.due-before <= longLeap {
		return nil
	}
	t.kept = append(slices.Grow(t.kept[:0], 1), t.packet.Data...) // It is never nil, which would mean a heartbeat.
	t.packet.Data, t.packet.Notes = t.kept, slices.Clone(t.packet.Notes)
	t.aheadErr, t.looked = r.Next(&t.ahead), true
	if t.aheadErr == nil && t.ahead.Time >= before-longLeap && t.ahead.Time < t.due-longLeap {
		t.due = t.ahead.Time
	}
	return nil
}

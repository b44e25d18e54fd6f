package note

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// maxCallers is how many callers a Reader remembers, so that it need not parse them again.
const maxCallers = 1 << 14

// Sink takes the notes that come with packets.
type Sink interface {
	// Caller may keep c, but must not change it.
	Caller(xid uint32, c *Caller)
	Host(Host)
	// Mount reports whether it could use the mount.
	Mount(Mount) bool
}

// Reader reads the notes that come with packets. The zero value is ready.
type Reader struct {
	// Unread counts the notes that were damaged, or are of a later version.
	Unread  uint64
	callers map[Label]*Caller
}

// Read passes some notes to a sink.
func (r *Reader) Read(notes []byte, sink Sink) {
	r.Unread += each(notes, func(kind, body []byte) bool {
		switch string(kind) {
		case "call":
			return r.readCall(body, sink)
		case Host{}.kind():
			return parse(body, sink.Host)
		case Mount{}.kind():
			var m Mount
			return json.Unmarshal(body, &m) == nil && sink.Mount(m)
		}
		return true
	})
}

func (r *Reader) readCall(body []byte, sink Sink) bool {
	digits, label, _ := bytes.Cut(bytes.TrimPrefix(body, []byte("0x")), []byte(" "))
	xid, err := hex.AppendDecode(make([]byte, 0, 4), digits)
	if err != nil || len(xid) != 4 {
		return false
	}
	caller := r.callers[Label(label)]
	if caller == nil {
		caller = new(Caller)
		if json.Unmarshal(label, caller) != nil {
			return false
		}
		if r.callers == nil || len(r.callers) == maxCallers {
			r.callers = map[Label]*Caller{}
		}
		r.callers[Label(label)] = caller
	}
	sink.Caller(binary.BigEndian.Uint32(xid), caller)
	return true
}

// Totals are the notes that come with a capture's statistics.
type Totals struct {
	Trace   Trace
	Queues  []Queue  // the longest wait first
	Command *Command // nil unless the capture is that of `run`
	Unread  uint64   // see Reader.Unread
}

// ReadTotals adds up the notes of one capture, or of several that were merged.
func ReadTotals(notes string) (t Totals) {
	t.Unread = each([]byte(notes), func(kind, body []byte) bool {
		switch string(kind) {
		case Trace{}.kind():
			return parse(body, func(more Trace) { t.Trace = Trace{t.Trace.Lost + more.Lost, t.Trace.Uncaptured + more.Uncaptured} })
		case Queue{}.kind():
			return parse(body, func(q Queue) { t.Queues = append(t.Queues, q) })
		case Command{}.kind():
			return parse(body, func(c Command) { t.Command = &c })
		}
		return true
	})
	slices.SortStableFunc(t.Queues, func(a, b Queue) int { return cmp.Compare(b.Queued, a.Queued) })
	return t
}

// each passes every note of this version to read, and counts those that it or read cannot take.
func each(notes []byte, read func(kind, body []byte) bool) (unread uint64) {
	for line := range bytes.Lines(notes) {
		rest, known := bytes.CutPrefix(bytes.TrimSpace(line), []byte(current))
		if kind, body, _ := bytes.Cut(rest, []byte(" ")); !known || !read(kind, body) {
			unread++
		}
	}
	return unread
}

func parse[B Body](text []byte, take func(B)) bool {
	var body B
	if json.Unmarshal(text, &body) != nil {
		return false
	}
	take(body)
	return true
}

// MountList returns a copy of the notes that are a Host and its Mounts, or nil if there is no Host.
func MountList(notes []byte) (list []byte) {
	const host, mount = current + "host ", current + "mount "
	for line := range bytes.Lines(notes) {
		if bytes.HasPrefix(line, []byte(host)) || list != nil && bytes.HasPrefix(line, []byte(mount)) {
			list = append(list, line...)
		}
	}
	return list
}

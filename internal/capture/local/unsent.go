package local

import (
	"bytes"
	"encoding/binary"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/capture/rpctrace"
)

const (
	// generation is twice the events that the kernel's buffer holds, so none is forgotten
	// while its packet waits in the ring. Older ones went by a way that is not captured.
	generation = 1 << 18

	xidSize = 4
	// afterXID follows the XID in every call to NFS or its side protocols: CALL, version 2 of
	// RPC, and the upper half of a program number near 100,000 (RFC 5531, section 9).
	afterXID = "\x00\x00\x00\x00" + "\x00\x00\x00\x02" + "\x00\x01"
	// rare is where its zeros end. Those are too common in packets to search for.
	rare = 7
)

// unsent holds the calls that the kernel has told of, until their packets come.
//
// It only chooses the packet that carries a call's note, so that Wireshark shows the two together. The
// model joins them by XID. So it can search the bytes, and need not follow the streams a second time.
type unsent struct {
	newer, older map[uint32]rpctrace.Event // by XID
	ofCommand    uint64                    // counts the forgotten ones too
}

func (u *unsent) add(e rpctrace.Event) {
	if u.newer == nil || len(u.newer) == generation {
		u.newer, u.older = map[uint32]rpctrace.Event{}, u.newer
	}
	u.newer[e.XID] = e
	if e.OfCommand {
		u.ofCommand++
	}
}

// appendNotes appends a note for each call that begins in a packet.
func (u *unsent) appendNotes(notes, packet []byte) []byte {
	if len(u.newer)+len(u.older) == 0 {
		return notes
	}
	for at := xidSize + rare; at < len(packet); at++ {
		next := bytes.Index(packet[at:], []byte(afterXID[rare:]))
		if next < 0 {
			break
		}
		at += next
		notes = u.appendNote(notes, packet[at-rare-xidSize:])
	}
	// TCP can end a segment anywhere in a header.
	for at := max(len(packet)-xidSize-len(afterXID)+1, 0); at+xidSize <= len(packet); at++ {
		notes = u.appendNote(notes, packet[at:])
	}
	return notes
}

// appendNote takes bytes that may be the start of a call.
func (u *unsent) appendNote(notes, start []byte) []byte {
	rest := start[xidSize:min(len(start), xidSize+len(afterXID))]
	if string(rest) != afterXID[:len(rest)] {
		return notes
	}
	xid := binary.BigEndian.Uint32(start)
	for _, events := range [...]map[uint32]rpctrace.Event{u.newer, u.older} {
		if e, waiting := events[xid]; waiting {
			delete(events, xid)
			if e.OfCommand {
				u.ofCommand--
			}
			return note.AppendCall(notes, xid, e.Caller)
		}
	}
	return notes
}

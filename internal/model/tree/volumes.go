package tree

import (
	"math"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Volume is a small number for one file system of one server. Zero is unknown.
type Volume uint16

type volumeKey struct {
	server event.HostID
	fsid   uint64
}

// volumes numbers the file systems.
type volumes struct {
	byKey   map[volumeKey]Volume
	lastKey volumeKey
	last    Volume // It spares most look-ups in byKey.
}

func (v *volumes) number(key volumeKey) Volume {
	if key != v.lastKey || v.last == 0 {
		if v.byKey[key] == 0 && len(v.byKey) < math.MaxUint16 {
			v.byKey[key] = Volume(len(v.byKey) + 1)
		}
		v.lastKey, v.last = key, v.byKey[key]
	}
	return v.last
}

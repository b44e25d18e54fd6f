package packet

import (
	"cmp"
	"slices"
)

// listedTypes is more unread EtherTypes than a network has. Only damaged frames bring more.
const listedTypes = 8

// Unread counts the packets whose EtherType is neither read nor known to be harmless.
type Unread struct {
	Packets uint64
	ToMany  uint64                      // of those, the broadcasts and multicasts, as most of a switch's own protocols are
	Slots   [listedTypes]EtherTypeCount // in no order, and empty if they have no packets
}

// EtherTypeCount is the unread packets of one EtherType.
type EtherTypeCount struct {
	EtherType uint16
	Packets   uint64
}

func (w *Walker) unread(etherType uint16) bool {
	if w.toMany {
		w.Stats.Unread.ToMany++
	}
	return w.Stats.Unread.add(etherType)
}

// add counts a packet, and returns false. A new type takes the place of the rarest, so that noise cannot keep out a busy one.
func (u *Unread) add(etherType uint16) bool {
	u.Packets++
	rarest := &u.Slots[0]
	for i := range u.Slots {
		t := &u.Slots[i]
		if t.EtherType == etherType {
			return skip(&t.Packets)
		}
		if t.Packets < rarest.Packets {
			rarest = t
		}
	}
	*rarest = EtherTypeCount{etherType, 1}
	return false
}

// Types lists the EtherTypes, most packets first. If there were too many to list, they add up to less than Packets.
func (u *Unread) Types() []EtherTypeCount {
	types := slices.DeleteFunc(slices.Clone(u.Slots[:]), func(t EtherTypeCount) bool { return t.Packets == 0 })
	slices.SortStableFunc(types, func(a, b EtherTypeCount) int { return cmp.Compare(b.Packets, a.Packets) })
	return types
}

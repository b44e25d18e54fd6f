package capture

import (
	"cmp"
	"slices"
)

// These formats take the ordinary packets of a mapped file where they lie. pcapgo would copy each
// of them, and takes as long for a record's header as package packet does for all of the packet's.

// pcapInPlace reads the records of a pcap file whose header pcapgo has read.
type pcapInPlace struct {
	*pcap
	mapping    *mapping
	headerSize int
	tick       uint32 // in nanoseconds
	link       uint32
}

func (f *pcap) inPlace(m *mapping) format {
	mapped := &pcapInPlace{pcap: f, mapping: m, headerSize: pcapRecordSize, tick: 1000, link: uint32(f.reader.LinkType())}
	if f.modified {
		mapped.headerSize += modifiedExtra
	}
	if f.order.Uint32(m.data) == pcapNanoseconds {
		mapped.tick = 1
	}
	return mapped
}

func (f *pcapInPlace) next(p *Packet) error {
	header, err := f.mapping.peek(f.headerSize)
	if err != nil {
		return err
	}
	order, fields := f.order, (*[pcapRecordSize]byte)(header)
	kept, length, err := f.lengths(order.Uint32(fields[8:]), order.Uint32(fields[12:]))
	if err != nil {
		return err
	}
	record, err := f.mapping.take(f.headerSize + int(kept))
	if err != nil {
		return err
	}
	f.in.offset += int64(len(record))
	p.Time = int64(order.Uint32(fields[:]))*1e9 + int64(order.Uint32(fields[4:])*f.tick)
	p.Data, p.Length, p.Link = slices.Clip(record[f.headerSize:]), int(length), f.link
	return nil
}

// pcapngInPlace reads enhanced packet blocks. Any other block is pcapgo's, with the packet that follows it.
type pcapngInPlace struct {
	*pcapng
	mapping *mapping
}

func (f *pcapng) inPlace(m *mapping) format { return &pcapngInPlace{f, m} }

func (f *pcapngInPlace) next(p *Packet) error {
	g := f.guard
	if head, err := f.mapping.peek(blockFrame); err != nil || g.order.Uint32(head) != blockPacket {
		return f.pcapng.next(p)
	}
	block, err := g.takeBlock()
	if err != nil {
		return err
	}
	body, start := bodyOf(block), fixedSize(blockPacket)
	if _, err := g.checkPacket(blockPacket, body, start); err != nil {
		return err
	}
	d, kept, length := &g.devices[g.order.Uint32(body)], g.order.Uint32(body[12:]), g.order.Uint32(body[16:])
	err = f.setTime(d, g.ticks(body))
	return cmp.Or(f.fill(p, d, body[start:][:kept], length), err)
}

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gopacket/gopacket/pcapgo"
)

// pcapng reads a pcapng file with pcapgo, whose input is a blockGuard.
type pcapng struct {
	guard  *blockGuard
	reader *pcapgo.NgReader
	time   int64 // of the last packet, for one that has no time of its own
}

func openPcapng(in *buffer) (format, error) {
	guard := &blockGuard{in: in}
	reader, err := pcapgo.NewNgReader(guard, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	if err != nil {
		return nil, fmt.Errorf("bad pcapng header: %w", cmp.Or(guard.damage, err))
	}
	return &pcapng{guard: guard, reader: reader}, nil
}

func (f *pcapng) next(p *Packet) error {
	data, info, err := f.reader.ZeroCopyReadPacketData()
	if err != nil {
		return cmp.Or(f.guard.damage, err)
	}
	if data == nil {
		data = []byte{} // Nil would be a heartbeat.
	}
	f.guard.in.held = cap(data) + cap(f.guard.notes) + cap(f.guard.devices)*deviceSize
	d := &f.guard.devices[info.InterfaceIndex]
	if at := info.Timestamp; !at.IsZero() { // Without the interface's options, pcapgo takes every tick for 1 µs.
		err = f.setTime(d, uint64(at.Unix())*1e6+uint64(at.Nanosecond())/1e3)
	}
	return cmp.Or(f.fill(p, d, data, uint32(info.Length)), err)
}

func (f *pcapng) setTime(d *device, ticks uint64) error {
	at, ok := d.timeOf(ticks)
	if !ok {
		return errors.New("a packet's time is out of range")
	}
	f.time = at
	return nil
}

// fill makes p the packet of the current block, which had this length on the wire.
func (f *pcapng) fill(p *Packet, d *device, data []byte, length uint32) error {
	if kept := uint32(len(data)); oversized(kept, length) {
		return sizeError(kept, length)
	}
	p.Data, p.Time, p.Length, p.Link, p.Notes = slices.Clip(data), f.time, max(int(length), len(data)), d.link, f.guard.notes
	return nil
}

// These are the options that are read.
const (
	optionComment        = 1
	optionPacketDrops    = 4
	optionResolution     = 9
	optionTimeOffset     = 14
	optionInterfaceDrops = 5
	optionSystemDrops    = 7
)

// maxSeconds keeps a time in nanoseconds within an int64.
const maxSeconds = math.MaxInt64/1_000_000_000 - 1

// device holds what pcapgo gets wrong or omits about an interface.
type device struct {
	link           uint32
	snapLength     uint32
	ticksPerSecond uint64
	offset         int64 // seconds to add to every time

	dropsTotal   uint64 // by the latest statistics block
	dropsBetween uint64 // the sum of the counts that packets carry
}

// deviceSize is about the memory of a device and of pcapgo's own record of it.
const deviceSize = 320

func (g *blockGuard) device(id uint32) (*device, error) {
	if uint64(id) >= uint64(len(g.devices)) {
		return nil, fmt.Errorf("a packet is from interface %d, which was never described", id)
	}
	return &g.devices[id], nil
}

// addDevice reads the clock's options, because pcapgo takes a resolution of 1 s
// for 1 µs and rounds the scale of binary ones.
func (g *blockGuard) addDevice(body []byte) error {
	if len(g.devices) == maxInterfaces {
		return fmt.Errorf("it describes more than the limit of %d interfaces", maxInterfaces)
	}
	d := device{link: uint32(g.order.Uint16(body)), snapLength: g.order.Uint32(body[4:]), ticksPerSecond: 1e6}
	if value := g.option(body[8:], optionResolution); len(value) == 1 {
		d.ticksPerSecond = ticksPerSecond(value[0])
		if d.ticksPerSecond == 0 {
			return fmt.Errorf("time resolution %#x is too fine to count a second", value[0])
		}
	}
	if value := g.option(body[8:], optionTimeOffset); len(value) == 8 {
		d.offset = int64(g.order.Uint64(value))
		if d.offset < -maxSeconds || d.offset > maxSeconds {
			return fmt.Errorf("a time offset of %d seconds is out of range", d.offset)
		}
	}
	g.devices = append(g.devices, d)
	clear(body[:2]) // pcapgo allocates for each packet of a link type over 255.
	return nil
}

// ticksPerSecond decodes a power of ten or two. It returns 0 if that overflows.
func ticksPerSecond(resolution byte) uint64 {
	if resolution&0x80 != 0 {
		return 1 << (resolution & 0x7f)
	}
	if resolution > 19 {
		return 0
	}
	return uint64(math.Pow10(int(resolution))) // It is exact up to 10^22.
}

func (d *device) timeOf(ticks uint64) (nanoseconds int64, ok bool) {
	high, low := bits.Mul64(ticks, 1e9)
	if high >= d.ticksPerSecond {
		return 0, false
	}
	since, _ := bits.Div64(high, low, d.ticksPerSecond)
	nanoseconds = int64(since) + d.offset*1e9
	return nanoseconds, since <= math.MaxInt64 && nanoseconds >= 0
}

// ticks returns the time in the body of an enhanced packet block or a statistics block.
func (g *blockGuard) ticks(body []byte) uint64 {
	return uint64(g.order.Uint32(body[4:]))<<32 | uint64(g.order.Uint32(body[8:]))
}

// readPacketDrops is ours because pcapgo reads this count as little-endian in every file.
func (g *blockGuard) readPacketDrops(id uint32, options []byte) error {
	d, err := g.device(id)
	if count := g.option(options, optionPacketDrops); err == nil && len(count) == 8 {
		g.countDrops(d, &d.dropsBetween, d.dropsBetween+g.order.Uint64(count))
	}
	return err
}

// readStatistics is ours because pcapgo omits the system's drops. The block's time shows that the capture was still going.
func (g *blockGuard) readStatistics(body []byte) error {
	d, err := g.device(g.order.Uint32(body))
	if err != nil {
		return err
	}
	if at, ok := d.timeOf(g.ticks(body)); ok {
		g.in.stats.End = max(g.in.stats.End, at)
	}
	if notes := g.appendNotes(nil, body[12:]); notes != nil { // They count from the start, as the drops do.
		g.in.stats.Notes = string(notes)
	}
	var total uint64
	for _, code := range [...]uint16{optionInterfaceDrops, optionSystemDrops} {
		// Some writers put all ones for a count that they do not know.
		if count := g.option(body[12:], code); len(count) == 8 && g.order.Uint64(count) != math.MaxUint64 {
			total += g.order.Uint64(count)
			g.countDrops(d, &d.dropsTotal, total)
		}
	}
	return nil
}

// countDrops raises one of d's two counts. They describe the same losses, so
// only the larger goes into the file's total.
func (g *blockGuard) countDrops(d *device, count *uint64, value uint64) {
	before := max(d.dropsTotal, d.dropsBetween)
	*count = max(*count, value)
	g.in.stats.Dropped += max(d.dropsTotal, d.dropsBetween) - before
	g.in.stats.DropsKnown = true
}

package capture

import (
	"cmp"
	"errors"
	"fmt"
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
	if kept, length := uint32(len(data)), uint32(info.Length); oversized(kept, length) {
		return sizeError(kept, length)
	}
	d := &f.guard.devices[info.InterfaceIndex]
	if !info.Timestamp.IsZero() {
		var ok bool
		f.time, ok = d.time(info.Timestamp)
		if !ok {
			return errors.New("a packet's time is out of range")
		}
	}
	if data == nil {
		data = []byte{} // Nil would be a heartbeat.
	}
	f.guard.in.held = cap(data) + cap(f.guard.devices)*deviceSize
	*p = Packet{Data: slices.Clip(data), Time: f.time, Length: max(info.Length, len(data)), Link: d.link}
	return nil
}

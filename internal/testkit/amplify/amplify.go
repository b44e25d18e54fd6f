// Package amplify makes large captures, mostly from small ones, for benchmarks and tests.
package amplify

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	// maxCopies is how many /24 networks fit in 198.18.0.0/15, which is reserved for benchmarks.
	maxCopies  = 512
	snapLength = 262144
	labServer  = "192.0.2.1"

	// Offsets in an Ethernet frame that holds IPv4.
	etherTypeAt, sourceAt, destinationAt, addressesEnd = 12, 26, 30, 34
)

// File writes a pcap file in which several networks all do at once what the
// one /24 network of an IPv4 capture did. Clients, servers, files, calls and
// bytes all grow by the number of copies. The first copy keeps its addresses;
// the others' checksums are left wrong. It returns the number of packets.
func File(to, from string, copies int) (packets int, err error) {
	return write(to, from, copies, netip.Addr{})
}

// Shared is File for a sample from the lab, whose server it leaves as it is. So all the clients use one server's files.
func Shared(to, from string, copies int) (packets int, err error) {
	return write(to, from, copies, netip.MustParseAddr(labServer))
}

func write(to, from string, copies int, shared netip.Addr) (packets int, err error) {
	if copies < 1 || copies > maxCopies {
		return 0, fmt.Errorf("%s: want 1 to %d copies, not %d", from, maxCopies, copies)
	}
	source, err := capture.Open([]string{from}, nil, new(capture.Progress))
	if err != nil {
		return 0, err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	packets, err = multiply(pcapgo.NewWriter(out), source, copies, shared)
	if err == nil && packets == 0 {
		err = fmt.Errorf("%s: no IPv4 over Ethernet to copy", from)
	}
	return packets, errors.Join(err, out.Flush(), file.Close())
}

func multiply(out *pcapgo.Writer, source capture.Source, copies int, shared netip.Addr) (packets int, err error) {
	if err := out.WriteFileHeader(snapLength, layers.LinkTypeEthernet); err != nil {
		return 0, err
	}
	var p capture.Packet
	var frame []byte
	for {
		if err := source.Next(&p); errors.Is(err, io.EOF) {
			return packets, nil
		} else if err != nil {
			return packets, err
		}
		if !isIPv4(&p) {
			continue
		}
		frame = append(frame[:0], p.Data...)
		info := gopacket.CaptureInfo{Timestamp: time.Unix(0, p.Time), CaptureLength: len(frame), Length: p.Length}
		for n := range copies {
			if err := out.WritePacket(info, frame); err != nil {
				return packets, err
			}
			for _, at := range [...]int{sourceAt, destinationAt} {
				if netip.AddrFrom4([4]byte(p.Data[at:])) != shared {
					copy(frame[at:], []byte{198, byte(18 + n>>8), byte(n)})
				}
			}
		}
		packets += copies
	}
}

func isIPv4(p *capture.Packet) bool {
	return p.Link == uint32(layers.LinkTypeEthernet) && len(p.Data) >= addressesEnd &&
		layers.EthernetType(binary.BigEndian.Uint16(p.Data[etherTypeAt:])) == layers.EthernetTypeIPv4
}

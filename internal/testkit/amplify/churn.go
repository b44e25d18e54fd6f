package amplify

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// ChurnCalls is how many calls each file of a Churn takes.
const ChurnCalls = 4

const (
	churnClients = 20
	lastingFiles = 1000
	// One packet in each packetGap makes 5,000 calls a second, so 50 million take nearly three hours.
	packetGap = 100 * time.Microsecond

	getAttr, lookup, create, remove = 1, 3, 8, 12
	rootInode                       = 2
)

// Churn writes a pcap stream of any length. Its NFSv3 clients take turns to check one of some lasting
// files, and then to look for, make and remove a file whose name and handle are never used again.
type Churn struct {
	out     *bufio.Writer
	pcap    *pcapgo.Writer
	frame   gopacket.SerializeBuffer
	now     time.Time
	files   uint64
	xid     uint32
	streams [churnClients][2]uint32 // the bytes that each client has sent and received
	err     error
}

// NewChurn begins a stream.
func NewChurn(to io.Writer) *Churn {
	c := &Churn{out: bufio.NewWriterSize(to, 1<<20), frame: gopacket.NewSerializeBuffer(), now: time.Unix(0, wiretest.Start)}
	c.pcap = pcapgo.NewWriter(c.out)
	c.err = c.pcap.WriteFileHeader(snapLength, layers.LinkTypeRaw)
	return c
}

// Write adds so many files.
func (c *Churn) Write(files int) error {
	const unchecked, noAttributes, present = 0, false, true
	for ; files > 0 && c.err == nil; files-- {
		c.files++
		lasting, made := rootInode+1+c.files%lastingFiles, rootInode+lastingFiles+c.files
		entry := wiretest.XDR(handle(rootInode), fmt.Sprint("scratch", c.files))
		c.call(getAttr, handle(lasting), wiretest.XDR(0, attributes(lasting)))
		c.call(lookup, entry, wiretest.XDR(uint32(decode.NoEnt), noAttributes))
		c.call(create, wiretest.XDR(entry, unchecked, 0, 0, 0, 0, 0, 0),
			wiretest.XDR(0, present, handle(made), present, attributes(made), noAttributes, noAttributes))
		c.call(remove, entry, wiretest.XDR(0, noAttributes, noAttributes))
	}
	if c.err != nil {
		return c.err
	}
	return c.out.Flush()
}

func handle(inode uint64) wiretest.Raw { return wiretest.XDR([]byte(wiretest.XDR(inode))) }

// attributes encodes the fattr3 of an empty file.
func attributes(inode uint64) wiretest.Raw {
	const regular, zero, fileSystem, stamp = 1, uint64(0), uint64(1), uint64(1 << 62)
	return wiretest.XDR(regular, 0o644, 1, 0, 0, zero, zero, zero, fileSystem, inode, stamp, stamp, stamp)
}

func (c *Churn) call(procedure uint32, arguments, results wiretest.Raw) {
	c.xid++
	c.send(0, new(wiretest.Conn).CallMessage(c.xid, uint32(decode.NFS), 3, procedure, arguments))
	c.send(1, wiretest.ReplyMessage(c.xid, results))
}

// send writes a record from the present client, which is side 0, or to it.
func (c *Churn) send(side int, message wiretest.Raw) {
	const lastFragment = uint32(1 << 31)
	client, record := c.files%churnClients, wiretest.XDR(lastFragment|uint32(len(message)), message)
	hosts, ports, sent := [...]net.IP{{198, 18, 1, byte(1 + client)}, {198, 18, 0, 1}}, [...]layers.TCPPort{700, 2049}, &c.streams[client]
	err := gopacket.SerializeLayers(c.frame, gopacket.SerializeOptions{FixLengths: true},
		&layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolTCP, SrcIP: hosts[side], DstIP: hosts[1-side]},
		&layers.TCP{SrcPort: ports[side], DstPort: ports[1-side], Seq: sent[side], Ack: sent[1-side], ACK: true, Window: 1 << 15},
		gopacket.Payload(record))
	sent[side] += uint32(len(record))
	c.now = c.now.Add(packetGap)
	frame := c.frame.Bytes()
	c.err = cmp.Or(c.err, err, c.pcap.WritePacket(gopacket.CaptureInfo{Timestamp: c.now, CaptureLength: len(frame), Length: len(frame)}, frame))
}

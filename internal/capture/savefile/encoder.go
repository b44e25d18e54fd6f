package savefile

import (
	"bytes"
	"runtime"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// Encoder turns packets into batches of whole pcapng blocks. A file is a Header, and then any batches that
// follow each other. That holds for a compressed file too, since each of those is compressed by itself.
type Encoder struct {
	compress func([]byte) []byte
	pending  bytes.Buffer
	writer   *pcapgo.NgWriter // into pending; nil until the first link type is known
	links    []uint32         // by interface number
}

// NewEncoder returns an encoder for a file of this name, which says how it is compressed.
func NewEncoder(name string) *Encoder { return &Encoder{compress: compressionOf(name).newEncoder()} }

// Writing to memory cannot fail, and pcapgo refuses only what is not asked of it here. So its errors are dropped.

func newWriter(to *bytes.Buffer, link uint32, comment string) *pcapgo.NgWriter {
	section := pcapgo.NgSectionInfo{OS: runtime.GOOS, Application: "nfssniff", Comment: comment}
	writer, _ := pcapgo.NewNgWriterInterface(to, interfaceOf(link), pcapgo.NgWriterOptions{SectionInfo: section})
	return writer
}

func interfaceOf(link uint32) pcapgo.NgInterface {
	return pcapgo.NgInterface{LinkType: layers.LinkType(link), TimestampResolution: 9}
}

// Declare returns the number of a link type's interface. The first is in every header, and each later one in the batch of its first packet.
func (e *Encoder) Declare(link uint32) int {
	if id := slices.Index(e.links, link); id >= 0 {
		return id
	}
	if e.writer == nil {
		marks := e.pending.Len()
		e.writer = newWriter(&e.pending, link, "")
		_ = e.writer.Flush()
		e.pending.Truncate(marks)
	} else {
		_, _ = e.writer.AddInterface(interfaceOf(link))
	}
	e.links = append(e.links, link)
	return len(e.links) - 1
}

// Links is how many link types have been declared.
func (e *Encoder) Links() int { return len(e.links) }

// Header returns the start of a file whose first batch began when there were so many Links.
func (e *Encoder) Header(comment string, links int) []byte {
	if e.writer == nil {
		e.Declare(uint32(layers.LinkTypeRaw))
	}
	var header bytes.Buffer
	writer := newWriter(&header, e.links[0], comment)
	for _, link := range e.links[1:max(links, 1)] {
		_, _ = writer.AddInterface(interfaceOf(link))
	}
	_ = writer.Flush()
	return slices.Clone(e.compress(header.Bytes()))
}

// Add adds a packet. Unless dropped is nil, it says how many were lost since the last that said so.
func (e *Encoder) Add(p *capture.Packet, dropped *uint64) {
	info := gopacket.CaptureInfo{Timestamp: time.Unix(0, p.Time), CaptureLength: len(p.Data), Length: max(p.Length, len(p.Data)), InterfaceIndex: e.Declare(p.Link)}
	_ = e.writer.WritePacketWithOptions(info, p.Data, pcapgo.NgPacketOptions{Comments: comments(string(p.Notes)), DropCount: dropped})
	_ = e.writer.Flush()
}

// Mark adds a block of statistics, which says what was dropped and that the capture went on until now.
func (e *Encoder) Mark(stats capture.Stats, now int64) {
	if e.writer != nil {
		_ = e.writer.Flush()
	}
	e.pending.Write(statisticsBlock(stats, now))
}

// Pending is the size of the batch so far, before compression.
func (e *Encoder) Pending() int { return e.pending.Len() }

// Take ends the batch and returns it. It is valid until the next call of any method.
func (e *Encoder) Take() []byte {
	if e.pending.Len() == 0 {
		return nil
	}
	defer e.pending.Reset()
	return e.compress(e.pending.Bytes())
}

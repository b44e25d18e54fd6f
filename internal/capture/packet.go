// Package capture turns files and pipes into packets. It never looks inside a packet.
package capture

// Packet is one captured frame.
type Packet struct {
	Data   []byte // valid until the next call to Source.Next
	Time   int64  // nanoseconds since the Unix epoch
	Length int    // bytes on the wire; more than len(Data) if the snap length cut it
	Link   uint32 // the pcap link type
	Notes  []byte // lines of package note, valid as long as Data
}

// Source yields packets in capture order.
type Source interface {
	// Next fills p, or returns io.EOF at the end. A Packet with nil Data is a
	// heartbeat: a quiet live source says that time has reached p.Time.
	// Damage after which the earlier packets still stand ends the source with
	// io.EOF and a warning in Stats.
	Next(p *Packet) error
	// Stats describes the input so far. Call it from the goroutine that calls Next.
	Stats() Stats
	Close() error
}

// Stats is what a source knows about its own input.
type Stats struct {
	Dropped    uint64   // packets that the capturing kernel or device says it lost
	DropsKnown bool     // false if the format does not record drops
	End        int64    // until when the capture is known to have gone on, or 0 if only its packets say
	Warnings   []string // a sentence each, naming the file
	Notes      string   // for note.ReadTotals
}

// Sink takes what a Source yields.
type Sink interface {
	// Packet takes a packet or a heartbeat, and keeps nothing that p points to.
	Packet(p *Packet)
	// Finish comes last.
	Finish(Stats)
}

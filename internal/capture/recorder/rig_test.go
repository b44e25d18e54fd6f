package recorder

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

const (
	start  = int64(1_800_000_000e9)
	second = int64(time.Second)
	minute = int64(time.Minute)
)

// rig feeds a recorder with numbered packets.
type rig struct {
	*Recorder
	t     *testing.T
	dir   string
	sink  capture.Sink
	now   int64
	count uint32
	link  uint32
	notes []byte // for the next packet
	stats capture.Stats

	mu       sync.Mutex
	failures []error
	reported map[string]Kept // the last for each path
}

// newRig records to nfs.pcapng in a new directory, unless the options have a path.
func newRig(t *testing.T, o Options) *rig {
	t.Helper()
	if o.Path == "" {
		o.Path = filepath.Join(t.TempDir(), "nfs.pcapng")
	}
	r := &rig{t: t, dir: filepath.Dir(o.Path), now: start, link: 1, stats: capture.Stats{DropsKnown: true}, reported: map[string]Kept{}}
	if o.Spare == nil {
		o.Spare = func(string) bool { return false }
	}
	o.Stats, o.Keeping, o.Failed, o.Report = func() capture.Stats { return r.stats }, func(string) {}, r.fail, r.report
	var err error
	r.Recorder, err = Open(o)
	r.must(err)
	r.sink = savefile.Pace(r, o.Stats)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures = append(r.failures, err)
}

func (r *rig) report(w io.Writer, kept Kept, packets *io.SectionReader) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reported[kept.Path] = kept
	_, _ = fmt.Fprintf(w, "%d bytes", packets.Size())
}

// send adds packets of a size for some time, with a gap after each.
func (r *rig) send(size int, gap, length int64) {
	for end := r.now + length; r.now < end; r.now += gap {
		r.count++
		data := make([]byte, size)
		binary.BigEndian.PutUint32(data, r.count)
		r.sink.Packet(&capture.Packet{Data: data, Time: r.now, Link: r.link, Notes: r.notes})
		r.notes = nil
	}
}

// wait lets time pass with heartbeats alone.
func (r *rig) wait(length int64) {
	for end := r.now + length; r.now < end; r.now += second / 10 {
		r.sink.Packet(&capture.Packet{Time: r.now})
	}
}

// fault tells of one that is found as it happens, and returns its time.
func (r *rig) fault(kind string) int64 {
	r.Keep(Fault{Kind: kind, From: r.now, To: r.now, News: kind})
	return r.now
}

func (r *rig) end() Counts {
	r.sink.Finish(r.stats)
	return r.End()
}

func (r *rig) glob(pattern string) []string {
	r.t.Helper()
	names, err := filepath.Glob(filepath.Join(r.dir, pattern))
	r.must(err)
	return names
}

func (r *rig) ringFiles() []string { return r.glob("nfs_0*") }
func (r *rig) keptFiles() []string { return r.glob("nfs_faults/*.pcapng*") }

// onlyKept requires one kept file, and returns what it has and what its report was told.
func (r *rig) onlyKept() (contents, Kept) {
	r.t.Helper()
	names := r.keptFiles()
	if len(names) != 1 {
		r.t.Fatalf("kept %q, want one file", names)
	}
	return r.read(names...), r.reported[names[0]]
}

func (r *rig) sizeOf(names ...string) (total int64) {
	r.t.Helper()
	for _, name := range names {
		info, err := os.Stat(name)
		r.must(err)
		total += info.Size()
	}
	return total
}

// contents is what some files hold.
type contents struct {
	capture.Stats
	first, last capture.Packet
	packets     uint32
	missing     uint32 // between the first and the last
}

func number(p capture.Packet) uint32 { return binary.BigEndian.Uint32(p.Data) }

func (r *rig) read(names ...string) (c contents) {
	r.t.Helper()
	source, err := capture.Open(names, nil, nil)
	r.must(err)
	defer source.Close()
	for {
		var p capture.Packet
		err := source.Next(&p)
		if errors.Is(err, io.EOF) {
			break
		}
		r.must(err)
		p.Data, p.Notes = append([]byte(nil), p.Data[:4]...), append([]byte(nil), p.Notes...)
		if c.packets == 0 {
			c.first = p
		}
		c.last = p
		c.packets++
	}
	c.Stats = source.Stats()
	if len(c.Warnings) > 0 || c.packets == 0 {
		r.t.Fatalf("%q have %d packets, and the warnings %q", names, c.packets, c.Warnings)
	}
	c.missing = number(c.last) - number(c.first) + 1 - c.packets
	return c
}

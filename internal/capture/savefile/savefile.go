// Package savefile keeps a copy of a capture as pcapng.
package savefile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// private is the mode of a saved capture, which holds the contents of files.
const private = 0o600

// File is a capture being saved. It grows only by whole blocks, so that it can
// be read at any time. After a failure it takes no more packets.
type File struct {
	// Failed, if set, is told at once of the failure that ends the saving.
	Failed func(error)

	file    *os.File
	pending bytes.Buffer
	writer  *pcapgo.NgWriter // into pending; nil until the first link type is known
	links   map[uint32]int   // link type to interface number
	size    int64            // of the whole blocks in the file
	err     error
}

// Create empties or makes a file that only its owner can read. A device or a
// pipe is left as it is. owner may be nil.
func Create(path string, owner *privilege.Account) (*File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, private)
	if err != nil {
		return nil, describe(path, err)
	}
	if err := claim(file, owner); err != nil {
		_ = file.Close() // Nothing was written.
		return nil, describe(path, err)
	}
	return &File{file: file, links: map[uint32]int{}}, nil
}

func claim(file *os.File, owner *privilege.Account) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Mode().Perm() != private {
		if err := file.Chmod(private); err != nil {
			return fmt.Errorf("it cannot be made private: %w", cause(err))
		}
	}
	// A link must not hand over a file that the user never named.
	if named, err := os.Lstat(file.Name()); err == nil && os.SameFile(named, info) {
		owner.Give(file)
	}
	return file.Truncate(0)
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func describe(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cause(err))
}

// Declare writes the header for a link type, so that the file is a capture even
// before its first packet.
func (f *File) Declare(link uint32) {
	f.interfaceOf(link)
	f.flush()
}

func (f *File) interfaceOf(link uint32) int {
	id, known := f.links[link]
	if known {
		return id
	}
	var err error
	description := pcapgo.NgInterface{LinkType: layers.LinkType(link), TimestampResolution: 9}
	if f.writer == nil {
		section := pcapgo.NgSectionInfo{OS: runtime.GOOS, Application: "nfssniff"}
		f.writer, err = pcapgo.NewNgWriterInterface(&f.pending, description, pcapgo.NgWriterOptions{SectionInfo: section})
	} else {
		id, err = f.writer.AddInterface(description)
	}
	f.check(err)
	f.links[link] = id
	return id
}

func (f *File) add(p *capture.Packet) {
	id := f.interfaceOf(p.Link)
	if f.err != nil {
		return
	}
	info := gopacket.CaptureInfo{Timestamp: time.Unix(0, p.Time), CaptureLength: len(p.Data), Length: max(p.Length, len(p.Data)), InterfaceIndex: id}
	f.check(f.writer.WritePacketWithOptions(info, p.Data, pcapgo.NgPacketOptions{Comments: comments(string(p.Notes))}))
}

func (f *File) flush() {
	if f.err != nil || f.writer == nil {
		return
	}
	f.check(f.writer.Flush())
	n, err := f.pending.WriteTo(f.file)
	if err != nil {
		_ = f.file.Truncate(f.size) // This takes off a part of a block, unless the file is a device.
		f.check(err)
		return
	}
	f.size += n
}

// mark adds a block of statistics, which says what was dropped and that the capture went on until now.
func (f *File) mark(stats capture.Stats, now int64) {
	if f.err == nil && f.writer != nil {
		f.check(f.writer.Flush())
		f.pending.Write(statisticsBlock(stats, now))
	}
}

// finish adds the last statistics and closes the file.
func (f *File) finish(stats capture.Stats, last int64) {
	if f.writer == nil {
		f.interfaceOf(uint32(layers.LinkTypeRaw))
	}
	f.mark(stats, max(last, stats.End))
	f.flush()
	f.check(f.file.Close())
}

func (f *File) check(err error) {
	if err == nil || f.err != nil {
		return
	}
	f.err = fmt.Errorf("%w; later packets are analysed but not saved", describe(f.file.Name(), err))
	if f.Failed != nil {
		f.Failed(f.err)
	}
}

// A packet reaches the file at the next heartbeat, or else within these limits.
// They keep the writes few, and what a crash would lose small.
const (
	flushBytes = 256 << 10
	flushAfter = int64(100 * time.Millisecond)
)

// While no packet comes, the file is marked each time that the silence has grown by a
// quarter, within these limits. So it shows a hang even if the program is killed.
const (
	soonestMark = int64(time.Second)
	latestMark  = int64(time.Minute)
)

// Tee returns a source that saves each packet as it is read. The file is closed
// when the source ends or is closed. A failure to write is a warning in Stats.
func (f *File) Tee(source capture.Source) capture.Source { return &tee{source: source, file: f} }

type tee struct {
	source        capture.Source
	file          *File
	last, flushed int64 // packet times
	heard, marked int64 // the latest packet, and the latest packet or mark
	finished      bool
}

func (t *tee) Next(p *capture.Packet) error {
	if err := t.source.Next(p); err != nil {
		t.finish() // It comes before the last call of Stats, which can then tell of a failure.
		return err
	}
	t.last = p.Time
	if p.Data != nil {
		t.file.add(p)
		t.heard, t.marked = p.Time, p.Time
	} else if t.heard != 0 && p.Time-t.marked >= min(max((p.Time-t.heard)/4, soonestMark), latestMark) {
		t.file.mark(t.source.Stats(), p.Time)
		t.marked = p.Time
	}
	if p.Data == nil || t.file.pending.Len() >= flushBytes || p.Time-t.flushed >= flushAfter {
		t.file.flush()
		t.flushed = p.Time
	}
	return nil
}

func (t *tee) Stats() capture.Stats {
	stats := t.source.Stats()
	if t.file.err != nil {
		stats.Warnings = append(slices.Clip(stats.Warnings), t.file.err.Error())
	}
	return stats
}

func (t *tee) Close() error {
	t.finish()
	return t.source.Close()
}

func (t *tee) finish() {
	if !t.finished {
		t.finished = true
		t.file.finish(t.source.Stats(), t.last)
	}
}

package capture_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"github.com/klauspost/compress/zstd"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// packets returns packets of these sizes, a millisecond apart, each cut by 3 bytes.
func packets(sizes ...int) []capture.Packet {
	var all []capture.Packet
	for i, size := range sizes {
		all = append(all, capture.Packet{
			Data: bytes.Repeat([]byte{byte(i + 1)}, size), Time: wiretest.Start + int64(i)*1e6, Length: size + 3, Link: 1,
		})
	}
	return all
}

func info(p capture.Packet) gopacket.CaptureInfo {
	return gopacket.CaptureInfo{Timestamp: time.Unix(0, p.Time), CaptureLength: len(p.Data), Length: p.Length}
}

func microsecondPcap(all []capture.Packet) []byte {
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	check(w.WriteFileHeader(65535, layers.LinkTypeEthernet))
	for _, p := range all {
		check(w.WritePacket(info(p), p.Data))
	}
	return file.Bytes()
}

// Big-endian files are sequences of XDR words.
func bigEndianPcap(all []capture.Packet) []byte {
	file := wiretest.XDR(uint32(0xa1b23c4d), 2<<16|4, 0, 0, 65535, 1)
	for _, p := range all {
		file = append(file, wiretest.XDR(int(p.Time/1e9), int(p.Time%1e9), len(p.Data), p.Length, wiretest.Raw(p.Data))...)
	}
	return file
}

func oldPcap(all []capture.Packet) []byte {
	file := wiretest.XDR(uint32(0xa1b2c3d4), 2<<16|1, 0, 0, 65535, 1)
	for _, p := range all {
		file = append(file, wiretest.XDR(int(p.Time/1e9), int(p.Time%1e9/1e3), p.Length, len(p.Data), wiretest.Raw(p.Data))...)
	}
	return file
}

func modifiedPcap(all []capture.Packet) []byte {
	file := wiretest.XDR(uint32(0xa1b2cd34), 2<<16|4, 0, 0, 65535, 0x24000001) // with bits about the FCS
	for _, p := range all {
		file = append(file, wiretest.XDR(int(p.Time/1e9), int(p.Time%1e9/1e3), len(p.Data), p.Length, 0, 0, wiretest.Raw(p.Data))...)
	}
	return file
}

func snoop(all []capture.Packet) []byte {
	file := wiretest.XDR(wiretest.Raw("snoop\x00\x00\x00"), 2, 4)
	for _, p := range all {
		data := pad(p.Data)
		file = append(file, wiretest.XDR(p.Length, len(p.Data), 24+len(data), 0, int(p.Time/1e9), int(p.Time%1e9/1e3), data)...)
	}
	return file
}

func pad(data []byte) wiretest.Raw { return slices.Concat(data, make([]byte, -len(data)&3)) }

func block(kind int, body wiretest.Raw) wiretest.Raw {
	body = pad(body)
	return wiretest.XDR(kind, len(body)+12, body, len(body)+12)
}

func bigEndianPcapng(all []capture.Packet) []byte {
	file := wiretest.XDR(
		block(0x0a0d0d0a, wiretest.XDR(0x1a2b3c4d, 1<<16, int64(-1))),
		block(1, wiretest.XDR(1<<16, 0)),
		block(0xbad, wiretest.XDR("a custom block")))
	for _, p := range all {
		file = append(file, block(6, wiretest.XDR(0, p.Time/1e3, len(p.Data), p.Length, wiretest.Raw(p.Data)))...)
	}
	return file
}

// pcapng writes a section with an interface for each packet, and then the first interface's drop counts.
func pcapng(all []capture.Packet, drops ...uint64) []byte {
	var file bytes.Buffer
	w := must(pcapgo.NewNgWriter(&file, layers.LinkTypeEthernet))
	for _, p := range all {
		ci := info(p)
		ci.InterfaceIndex = must(w.AddInterface(pcapgo.NgInterface{LinkType: layers.LinkType(p.Link)}))
		check(w.WritePacket(ci, p.Data))
	}
	for _, dropped := range drops {
		check(w.WriteInterfaceStats(0, pcapgo.NgInterfaceStatistics{PacketsDropped: dropped}))
	}
	check(w.Flush())
	return file.Bytes()
}

var formats = map[string]func([]capture.Packet) []byte{
	"pcap":              microsecondPcap,
	"nanosecond pcap":   wiretest.Pcap,
	"big-endian pcap":   bigEndianPcap,
	"pcap 2.1":          oldPcap,
	"pcapng":            func(all []capture.Packet) []byte { return pcapng(all) },
	"big-endian pcapng": bigEndianPcapng,
	"modified pcap":     modifiedPcap,
	"snoop":             snoop,
}

type compressor interface {
	io.WriteCloser
	Flush() error
}

type plain struct{ io.Writer }

func (plain) Flush() error { return nil }
func (plain) Close() error { return nil }

var compressors = map[string]func(io.Writer) compressor{
	"plain": func(w io.Writer) compressor { return plain{w} },
	"gzip":  func(w io.Writer) compressor { return gzip.NewWriter(w) },
	"zstd":  func(w io.Writer) compressor { return must(zstd.NewWriter(w, zstd.WithWindowSize(1<<16))) },
}

// compress flushes after each part.
func compress(how string, parts ...[]byte) []byte {
	var file bytes.Buffer
	w := compressors[how](&file)
	for _, part := range parts {
		must(w.Write(part))
		check(w.Flush())
	}
	check(w.Close())
	return file.Bytes()
}

func drain(t *testing.T, source capture.Source) ([]capture.Packet, capture.Stats) {
	t.Helper()
	defer source.Close()
	all := []capture.Packet{}
	for {
		var p capture.Packet
		if err := source.Next(&p); errors.Is(err, io.EOF) {
			return all, source.Stats()
		} else if err != nil {
			t.Fatal(err)
		}
		p.Data, p.Notes = bytes.Clone(p.Data), append([]byte(nil), p.Notes...)
		all = append(all, p)
	}
}

func read(t *testing.T, file []byte) ([]capture.Packet, capture.Stats) {
	t.Helper()
	return drain(t, must(capture.NewReader("in", bytes.NewReader(file))))
}

func TestEveryFormatAndCompression(t *testing.T) {
	want := packets(0, 61, 200_000, 1514, 100_000, 600_000, 1) // across the buffer's end, and beyond its size
	for format, encode := range formats {
		for how := range compressors {
			file := compress(how, encode(want))
			for _, in := range []io.Reader{bytes.NewReader(file), iotest.DataErrReader(bytes.NewReader(file))} {
				got, stats := drain(t, must(capture.NewReader("in", in)))
				if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(stats, capture.Stats{}) {
					t.Errorf("%s, %s: got %d packets that differ, or %+v", format, how, len(got), stats)
				}
			}
		}
	}
}

func TestPcapngSectionsLinksAndDrops(t *testing.T) {
	want := packets(60, 61, 62)
	want[1].Link = 276
	got, stats := read(t, slices.Concat(pcapng(want[:2], 3, 5), pcapng(want[2:], 2), bigEndianPcapng(nil)))
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(stats, capture.Stats{Dropped: 7, DropsKnown: true}) {
		t.Errorf("got %v, %+v", got, stats)
	}
}

func TestPipeDeliversEachPacketAsItComes(t *testing.T) {
	all := packets(60, 61, 62)
	for format, encode := range formats {
		for how, newCompressor := range compressors {
			t.Run(format+" "+how, func(t *testing.T) {
				in, out := io.Pipe()
				watchdog := time.AfterFunc(time.Minute, func() { in.Close() })
				defer watchdog.Stop()
				delivered := make(chan bool, len(all))
				go func() {
					defer out.Close()
					w, sent := newCompressor(out), 0
					for i := range all {
						file := encode(all[:i+1])
						sent += must(w.Write(file[sent:]))
						check(w.Flush())
						<-delivered
					}
				}()
				source := must(capture.NewReader("in", in))
				defer source.Close()
				for _, want := range all {
					var got capture.Packet
					if err := source.Next(&got); err != nil || !reflect.DeepEqual(got, want) {
						t.Fatalf("got %v, %v", got, err)
					}
					delivered <- true
				}
			})
		}
	}
}

func TestCutAtEveryByte(t *testing.T) {
	all := packets(20, 21, 22)
	for _, format := range []string{"pcap", "big-endian pcapng", "snoop"} {
		encode := formats[format]
		for kept := range all {
			start, file := len(encode(all[:kept])), encode(all[:kept+1])
			want := fmt.Sprintf("in is cut short at byte %d; the packets before that were read.", start)
			for end := start + 1; end < len(file); end++ {
				got, stats := read(t, file[:end])
				if !reflect.DeepEqual(got, all[:kept]) || !slices.Equal(stats.Warnings, []string{want}) {
					t.Fatalf("%s cut at %d: %d packets, %q", format, end, len(got), stats.Warnings)
				}
			}
		}
	}
}

func TestCutInsideCompressionIsNeverSilent(t *testing.T) {
	all := packets(20, 21, 22)
	for format, encode := range formats {
		for _, how := range []string{"gzip", "zstd"} {
			first := encode(all[:1])
			file := compress(how, first, encode(all)[len(first):])
			var got []capture.Packet
			for end := 4; end < len(file); end++ {
				source, err := capture.NewReader("in", bytes.NewReader(file[:end]))
				message := fmt.Sprint(err)
				if err == nil {
					var stats capture.Stats
					got, stats = drain(t, source)
					message = strings.Join(stats.Warnings, "")
				}
				if !strings.Contains(message, "cut short") || len(got) > 0 && !reflect.DeepEqual(got, all[:len(got)]) {
					t.Fatalf("%s, %s, cut at %d of %d: %d packets, %q", format, how, end, len(file), len(got), message)
				}
			}
			if len(got) == 0 {
				t.Errorf("%s, %s: losing the last byte lost every packet", format, how)
			}
		}
	}
}

func TestDamageEndsTheCaptureWithItsOffset(t *testing.T) {
	all := packets(60, 61)
	for name, test := range map[string]struct{ good, bad []byte }{
		"zeros":             {bigEndianPcap(all), make([]byte, 4096)},
		"huge packet":       {bigEndianPcap(all), wiretest.XDR(0, 0, 1<<30, 1<<30)},
		"huge block":        {bigEndianPcapng(all), wiretest.XDR(6, 1<<30, 0)},
		"empty block":       {bigEndianPcapng(all), wiretest.XDR(6, 0, 0)},
		"lengths differ":    {bigEndianPcapng(all), wiretest.XDR(6, 12, 16)},
		"packet over block": {bigEndianPcapng(all), wiretest.XDR(6, 32, 0, 0, 0, 1<<30, 1<<30, 32)},
		"huge record":       {snoop(all), wiretest.XDR(60, 60, 1<<30, 0, 0, 0)},
		"short record":      {snoop(all), wiretest.XDR(60, 60, 24, 0, 0, 0)},
		"unknown interface": {bigEndianPcapng(all), wiretest.XDR(6, 32, 9, 0, 0, 0, 0, 32)},
	} {
		got, stats := read(t, slices.Concat(test.good, test.bad))
		want := fmt.Sprintf("in is damaged at byte %d (", len(test.good))
		if !reflect.DeepEqual(got, all) || len(stats.Warnings) != 1 || !strings.HasPrefix(stats.Warnings[0], want) {
			t.Errorf("%s: %d packets, %q", name, len(got), stats.Warnings)
		}
	}
}

func TestNextDoesNotAllocate(t *testing.T) {
	all := packets(slices.Repeat([]int{1514}, 1000)...)
	for _, file := range [][]byte{microsecondPcap(all), bigEndianPcapng(all), snoop(all)} {
		source := must(capture.NewReader("in", bytes.NewReader(file)))
		var p capture.Packet
		if n := testing.AllocsPerRun(len(all)-1, func() { check(source.Next(&p)) }); n != 0 {
			t.Errorf("%v allocations for a packet", n)
		}
	}
}

func BenchmarkPcap(b *testing.B) {
	file := wiretest.Pcap(packets(slices.Repeat([]int{66, 200, 1514}, 20_000)...))
	b.SetBytes(int64(len(file)))
	var p capture.Packet
	for b.Loop() {
		source := must(capture.NewReader("in", bytes.NewReader(file)))
		for err := error(nil); err == nil; {
			err = source.Next(&p)
		}
	}
}

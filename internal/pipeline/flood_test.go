package pipeline_test

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	tableSize = 1 << 17 // connections, and pending calls

	// Places in an Ethernet frame with IPv4 and TCP.
	sourceAt, targetAt, portAt, seqAt, payloadAt = 26, 30, 34, 38, 54
)

// flood is a source that repeats a packet, changed each time, every 10 µs.
type flood struct {
	packet  capture.Packet
	sent, n uint32
	change  func(frame []byte, i uint32)
}

func (f *flood) Next(p *capture.Packet) error {
	if f.sent == f.n {
		return io.EOF
	}
	f.change(f.packet.Data, f.sent)
	f.sent++
	f.packet.Time += 10_000
	*p = f.packet
	return nil
}

func (*flood) Stats() capture.Stats { return capture.Stats{} }
func (*flood) Close() error         { return nil }

func callFlood(n uint32, change func(frame []byte, i uint32)) *flood {
	c := wiretest.New()
	c.TCP("10.0.0.0:800", "172.16.0.0:2049").Call(wiretest.NFS, 3, 1, wiretest.XDR("a handle"), nil, wiretest.NoReply)
	return &flood{packet: c.Packets()[0], n: n, change: change}
}

// One address has too few ports, so it also calls several servers.
func fromOneAddress(frame []byte, i uint32) {
	binary.BigEndian.PutUint16(frame[portAt:], uint16(i))
	frame[targetAt+3] = byte(i >> 16)
}

func fromManyAddresses(frame []byte, i uint32) {
	binary.BigEndian.PutUint32(frame[sourceAt:], 10<<24+i)
}

func onOneConnection(frame []byte, i uint32) {
	binary.BigEndian.PutUint32(frame[seqAt:], i*uint32(len(frame)-payloadAt))
	binary.BigEndian.PutUint32(frame[payloadAt+4:], i)
}

// noise is 100 MB of random bytes to port 2049.
func noise() *flood {
	const segment = 1000
	c := wiretest.New()
	c.TCP("192.0.2.11:800", "192.0.2.1:2049").Send(make([]byte, segment))
	random := rand.NewChaCha8([32]byte{})
	return &flood{packet: c.Packets()[0], n: 100e6 / segment, change: func(frame []byte, i uint32) {
		binary.BigEndian.PutUint32(frame[seqAt:], i*segment)
		_, _ = random.Read(frame[payloadAt:]) // it never fails
	}}
}

func hugeMark() *wiretest.Capture {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("a", 1)
	client := server.Mount("192.0.2.11")
	client.GetAttr("a")
	client.Send(slices.Concat(wiretest.XDR(^uint32(0)), client.CallMessage(1, wiretest.NFS, 3, 1, nil)))
	client.GetAttr("a")
	return c
}

func renamedIntoItself() *wiretest.Capture {
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Mkdir("a")
	client.Mkdir("a/b")
	client.Create("a/b/f")
	client.Rename("a", "a/b/a")
	return c
}

// reportOn returns the result for a source, and the report as text.
func reportOn(t *testing.T, source capture.Source) (*analyze.Result, string, error) {
	input := pipeline.Input{Names: []string{"test"}, Open: func(*capture.Progress) (capture.Source, error) { return source, nil }}
	result, err := pipeline.Report(t.Context(), pipeline.Job{Input: input}, pipeline.ReportOptions{})
	if err != nil {
		return nil, "", err
	}
	var text strings.Builder
	err = terminal.Report(&text, report.New(result), terminal.Style{})
	return result, text.String(), err
}

func TestFloodsAreEvictedCountedAndShown(t *testing.T) {
	const extra = 12_345
	for name, test := range map[string]struct {
		change                func([]byte, uint32)
		connections, nameless uint64
	}{
		"connections from one address":    {fromOneAddress, extra, 0},
		"connections from many addresses": {fromManyAddresses, extra, tableSize + extra - (model.MaxHosts - 1)},
		"unanswered calls":                {onOneConnection, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r, text, err := reportOn(t, callFlood(tableSize+extra, test.change))
			if err != nil {
				t.Fatal(err)
			}
			want := exchange.Evictions{Connections: test.connections, Calls: extra}
			if r.Selected != tableSize+extra || r.Health.Evicted != want || r.Losses.HostOverflow != test.nameless {
				t.Errorf("%d calls, evictions %+v, losses %+v", r.Selected, r.Health.Evicted, r.Losses)
			}
			if !strings.Contains(text, "12,345") {
				t.Errorf("the report does not show the evictions:\n%s", text)
			}
		})
	}
}

func TestRandomBytesAreNamedAndCounted(t *testing.T) {
	if _, _, err := reportOn(t, noise()); err == nil || !strings.Contains(err.Error(), "100,000 packets on TCP port 2049") {
		t.Errorf("got %v", err)
	}
}

func TestMarkThatClaims2GiB(t *testing.T) {
	r, _, err := reportOn(t, hugeMark().Source())
	if err != nil {
		t.Fatal(err)
	}
	if r.Selected != 3 || r.Health.PassedBytes == 0 {
		t.Errorf("%d calls, with health %+v", r.Selected, r.Health)
	}
}

func TestDirectoryRenamedIntoItself(t *testing.T) {
	r, text, err := reportOn(t, renamedIntoItself().Source())
	if err != nil {
		t.Fatal(err)
	}
	if r.Selected != 5 || r.Losses.RefusedNames != 1 {
		t.Errorf("%d calls, losses %+v:\n%s", r.Selected, r.Losses, text)
	}
}

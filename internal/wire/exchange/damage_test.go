package exchange

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// workload reads and writes files, with each call in segments of another size.
func workload(sizes []int, mss func() int) packets {
	c := wiretest.New()
	s := c.Server("192.0.2.1", "/export")
	s.AddFile("f", 1<<20)
	m := s.Mount("192.0.2.11")
	for _, size := range sizes {
		m.MSS = mss()
		m.Write("f", 0, size, wiretest.Unstable, wiretest.NoWait)
		m.Read("f", 0, size, wiretest.NoWait)
		m.GetAttr("f")
	}
	return c.Packets()
}

func TestSegmentsNeverChangeTheMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(0, 3000), 1, 4).Draw(t, "sizes")
		want := track(t, workload(sizes, func() int { return 9000 }))
		got := track(t, workload(sizes, func() int { return rapid.IntRange(1, 2000).Draw(t, "mss") }))
		for _, r := range []*result{want, got} {
			for i := range r.Messages {
				r.Messages[i].Frame, r.Messages[i].FirstFrame = 0, 0
			}
		}
		if diff := cmp.Diff(want.Batch, got.Batch); diff != "" {
			t.Fatal(diff)
		}
	})
}

func load(t *testing.T, name string) (all packets) {
	source, err := capture.Open([]string{"../../../pcaps/" + name + ".pcap.zst"}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for err == nil {
		var p capture.Packet
		if err = source.Next(&p); err == nil {
			p.Data = slices.Clone(p.Data)
			all = append(all, p)
		}
	}
	if closeErr := source.Close(); closeErr != nil || !errors.Is(err, io.EOF) {
		t.Fatal(err, closeErr)
	}
	return all
}

// damage starts late, and drops, repeats, swaps and cuts packets.
func damage(t *rapid.T, all packets) (damaged packets) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rate := func(name string) float64 { return rapid.SampledFrom([]float64{0, 0.01, 0.1}).Draw(t, name) }
	drops, bursts, copies, swaps := rate("drops"), rate("bursts")/10, rate("copies"), rate("swaps")
	snap := rapid.SampledFrom([]int{1 << 20, 1 << 20, 256}).Draw(t, "snap length")
	start := 0
	if rapid.Bool().Draw(t, "starts late") {
		start = random.IntN(len(all))
	}
	for i := start; i < len(all); i++ {
		p := all[i]
		p.Data = p.Data[:min(len(p.Data), snap)]
		switch {
		case random.Float64() < bursts:
			i += 50
		case random.Float64() < drops:
		case random.Float64() < copies:
			damaged = append(damaged, p, p)
		case random.Float64() < swaps && len(damaged) > 0 && p.Time-damaged[len(damaged)-1].Time < clockSkew:
			damaged = slices.Insert(damaged, len(damaged)-1, p)
		default:
			damaged = append(damaged, p)
		}
	}
	return damaged
}

// The file data in capture-in-payload is an earlier capture of the same connection.
func TestDamageInventsNothing(t *testing.T) {
	for _, name := range []string{"capture-in-payload", "untar-async"} {
		t.Run(name, func(t *testing.T) {
			all := load(t, name)
			whole, sent := track(t, all), map[uint32]int64{}
			for i := range whole.Messages {
				if m := &whole.Messages[i]; m.Kind == Call {
					sent[whole.xid(m)] = m.Time
				}
			}
			rapid.Check(t, func(t *rapid.T) {
				r, found := track(t, damage(t, all)), map[uint32]bool{}
				for i := range r.Messages {
					m := &r.Messages[i]
					if m.Kind == Resend {
						t.Fatalf("frame %d is not a resend", m.Frame)
					}
					if m.Kind != Call {
						continue
					}
					xid := r.xid(m)
					if found[xid] || max(m.Time-sent[xid], sent[xid]-m.Time) > clockSkew {
						t.Fatalf("call %#x was not sent in frame %d", xid, m.Frame)
					}
					found[xid] = true
				}
			})
		})
	}
}

// One XID from every port would make a long chain in a table keyed by hosts alone.
func TestFloodIsEvictedAndCounted(t *testing.T) {
	const extra, sourceAt = 1000, 28 // the low half of the IPv4 source address
	c := wiretest.New()
	getattr(c.TCP(client, server), wiretest.NoReply)
	first := c.Packets()[0]
	flood := make(packets, max(maxConnections, maxPending)+extra)
	for i := range flood {
		flood[i] = first
		flood[i].Data = slices.Clone(first.Data)
		binary.BigEndian.PutUint16(flood[i].Data[sourceAt:], uint16(i>>16))
		binary.BigEndian.PutUint16(flood[i].Data[sourceAt+6:], uint16(i))
	}
	r := track(t, flood)
	if want := (Evictions{Connections: extra, Calls: extra}); r.health.Evicted != want {
		t.Errorf("evicted %+v, want %+v", r.health.Evicted, want)
	}
}

// FuzzTracker changes the bytes of a capture at the places that edits gives.
func FuzzTracker(f *testing.F) {
	var all packets
	for _, name := range []string{"a reconnect from the same port", "mirrored over UDP", "reordered", "a lost reply"} {
		c := wiretest.New()
		all = append(all, scenarios[name].build(scene{c, c.TCP(client, server)})...)
	}
	all = append(all, wiretest.Script("port=802 stamps c,syn,scale=2 6ms s,syn,scale=7 4ms c c1000+ 46ms s,win=0 9ms s "+
		"c1000 200ms c1000,back=1000 6ms s1000+,dsack 44ms c 6ms s1000", origins[1])...)
	f.Add([]byte{3, 47, 4, 9, 41, 1, 20, 66, 0})
	f.Fuzz(func(t *testing.T, edits []byte) {
		changed := slices.Clone(all)
		for ; len(edits) >= 3; edits = edits[3:] {
			if p := &changed[int(edits[0])%len(all)]; p.Data != nil {
				p.Data = slices.Clone(p.Data)
				p.Data[int(edits[1])%len(p.Data)] = edits[2]
			}
		}
		track(t, changed)
	})
}

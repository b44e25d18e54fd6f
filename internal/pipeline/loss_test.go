package pipeline_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Each kind of loss strikes three WRITEs, of two segments and a reply each.
func TestEachLossIsCountedAsItself(t *testing.T) {
	type packets = []capture.Packet
	type counts struct{ Calls, Holes, Resent, Cut, OneDirection, ClockSteps, RepliesWithoutCall uint64 }
	without := func(i int) func(packets) packets {
		return func(all packets) packets { return slices.Delete(all, i, i+1) }
	}
	for name, test := range map[string]struct {
		seq    uint32
		change func(all packets) packets
		want   counts
	}{
		"a start in mid-record":      {0, without(0), counts{Calls: 2, RepliesWithoutCall: 1}},
		"the capture drops a header": {0, without(3), counts{Calls: 2, Holes: 1, RepliesWithoutCall: 1}},
		"the capture drops data":     {0, without(4), counts{Calls: 3, Holes: 1}},
		"the capture drops a reply":  {0, without(5), counts{Calls: 3, Holes: 1}},
		"the sequence wraps":         {1<<32 - 3000, slices.Clone[packets], counts{Calls: 3}},
		"the network drops data": {0, func(all packets) packets {
			const ipIDAt = 18
			again := all[4]
			again.Data = slices.Clone(again.Data)
			again.Data[ipIDAt]++
			return slices.Insert(all, 5, again)
		}, counts{Calls: 3, Resent: 1}},
		"a short snap length": {0, func(all packets) packets {
			for i := range all {
				all[i].Data = all[i].Data[:min(len(all[i].Data), 256)]
			}
			return all
		}, counts{Calls: 3, Cut: 6}},
		"one direction only": {0, func(all packets) packets {
			return packets{all[0], all[1], all[3], all[4], all[6], all[7]}
		}, counts{Calls: 3, OneDirection: 1}},
		"time goes backwards": {0, func(all packets) packets {
			for i := 5; i < len(all); i++ {
				all[i].Time -= int64(time.Hour)
			}
			return all
		}, counts{Calls: 3, ClockSteps: 1}},
		"a reply before its call": {0, func(all packets) packets {
			return slices.Concat(all[:3], all[5:6], all[3:5], all[6:])
		}, counts{Calls: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			c := wiretest.New()
			server := c.Server("192.0.2.1", "/export")
			server.AddFile("f", 0)
			client := server.Attach("192.0.2.11")
			client.SetSeq(test.seq, test.seq)
			for range 3 {
				client.Write("f", 0, 2000, wiretest.FileSync)
			}
			r, text, err := reportOn(t, wiretest.Source(test.change(c.Packets())))
			if err != nil {
				t.Fatal(err)
			}
			h := r.Health
			got := counts{r.Selected, h.Holes, h.Resent, h.CutPackets, h.OneDirection, h.ClockSteps, h.RepliesWithoutCall}
			if got != test.want || h.Evicted != (exchange.Evictions{}) {
				t.Errorf("got %+v, want %+v:\n%s", got, test.want, text)
			}
		})
	}
}

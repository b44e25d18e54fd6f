package decode

import "testing"

// decodeAll does all that a user does with an exchange, and returns a figure that depends on it.
func decodeAll(c *Call, call, reply []byte) int {
	_, _ = ParseHeader(&c.Header, call)
	_, sent, _ := FileData(&c.Header, call, 0)
	_, received, _ := FileData(&c.Header, reply, 0)
	_ = c.Decode(call)
	_ = c.DecodeReply(reply)
	n := sent + received + len(c.Main().Proc.String()) + len(c.Status.String())
	for e := range c.Main().Entries {
		n += len(e.Name)
	}
	return n
}

func TestNoAllocations(t *testing.T) {
	var c Call
	for _, s := range samples {
		call, reply := s.call(), s.reply()
		if n := testing.AllocsPerRun(10, func() { decodeAll(&c, call, reply) }); n != 0 {
			t.Errorf("%s: %v allocations", s.proc, n)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, s := range []sample{getattrSample, readSample, writeSample, readdirplusSample} {
		b.Run(s.proc, func(b *testing.B) {
			var c Call
			call, reply := s.call(), s.reply()
			b.ReportAllocs()
			for b.Loop() {
				decodeAll(&c, call, reply)
			}
		})
	}
}

// BenchmarkCompound decodes one COMPOUND for each NFSv4 operation that has a sample.
func BenchmarkCompound(b *testing.B) {
	var exchanges [][2][]byte
	for _, s := range operationSamples {
		call, reply := s.between()
		exchanges = append(exchanges, [2][]byte{call, reply})
	}
	var c Call
	b.ReportAllocs()
	for b.Loop() {
		for _, e := range exchanges {
			decodeAll(&c, e[0], e[1])
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(exchanges)), "ns/call")
}

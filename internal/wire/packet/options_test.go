package packet

import (
	"reflect"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// optionsAck is what withOptions acknowledges. Sequence numbers wrap 150 bytes later.
const optionsAck = 1<<32 - 150

// withOptions is a TCP frame with these options, padded with zeros.
func withOptions(options string) []byte {
	tcp4, _, _, _ := frames()
	padded := append([]byte(options), make([]byte, -len(options)&3)...)
	ackAndLength := append(wiretest.XDR(uint32(optionsAck)), byte(tcpSize+len(padded))<<2)
	return inIP(protoTCP, patched(tcp4[tcp4At:tcp4At+tcpSize], 8, ackAndLength...), padded, []byte(payload))
}

// sack is an option whose edges are counted from the ACK.
func sack(edges ...int) string {
	option := []byte{optionSACK, byte(2 + 4*len(edges))}
	for _, edge := range edges {
		option = append(option, wiretest.XDR(optionsAck+uint32(edge))...)
	}
	return string(option)
}

const (
	nops   = "\x01\x01"
	stamps = "\x08\x0a\x00\x00\x00\x07\x00\x00\x00\x09"
	scale7 = "\x03\x03\x07"
)

// optionValues are the fields of a Segment that come from options.
type optionValues struct {
	timestamp, echo uint32
	scale           uint8
	dsack           bool
}

func valuesOf(s *Segment) optionValues { return optionValues{s.Timestamp, s.Echo, s.Scale, s.DSACK} }

var optionTests = map[string]struct {
	options   string
	want      optionValues
	malformed bool // Then gopacket is no oracle.
}{
	"the usual timestamps":      {options: nops + stamps, want: optionValues{timestamp: 7, echo: 9}},
	"the SYN of Linux":          {options: "\x02\x04\x05\xb4\x04\x02" + stamps + "\x01" + scale7, want: optionValues{7, 9, 8, false}},
	"a shift of zero":           {options: "\x03\x03\x00", want: optionValues{scale: 1}},
	"the largest shift":         {options: "\x03\x03\x0e", want: optionValues{scale: 15}},
	"too large a shift":         {options: "\x03\x03\xff", want: optionValues{scale: 15}},
	"a scale after the end":     {options: "\x00\x02" + scale7},
	"a block below the ACK":     {options: nops + stamps + nops + sack(-100, 0), want: optionValues{7, 9, 0, true}},
	"a block past the ACK":      {options: sack(-100, 1)},
	"a block past the wrap":     {options: sack(100, 200)},
	"a block within the second": {options: sack(160, 170, 100, 200), want: optionValues{dsack: true}},
	"a block like the second":   {options: sack(100, 200, 100, 200), want: optionValues{dsack: true}},
	"a block that starts early": {options: sack(99, 200, 100, 200)},
	"a block that ends late":    {options: sack(100, 201, 100, 200)},
	"half a block":              {options: sack(-100), malformed: true},
	"a short timestamp":         {options: "\x08\x06\x00\x00\x00\x07" + scale7, want: optionValues{scale: 8}, malformed: true},
	"a long scale":              {options: "\x03\x04\x07\x07", malformed: true},
	"a length of one":           {options: "\x1e\x01" + scale7, malformed: true},
	"a length past the header":  {options: scale7 + stamps[:5], want: optionValues{scale: 8}, malformed: true},
}

func TestOptions(t *testing.T) {
	for name, test := range optionTests {
		p := whole(linkEthernet, withOptions(test.options))
		var got Segment
		if !new(Walker).Walk(&p, &got) || valuesOf(&got) != test.want || string(got.Payload) != payload {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
		if test.malformed {
			continue
		}
		if want, _ := oracle(p); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, but gopacket has %+v", name, got, want)
		}
	}
}

func TestOnlyWholeOptionsAreRead(t *testing.T) {
	const at = tcp4At + tcpSize
	f := withOptions(nops + stamps + scale7 + sack(-100, 0))
	for kept := range 26 {
		var want optionValues
		if kept >= 12 {
			want.timestamp, want.echo = 7, 9
		}
		if kept >= 15 {
			want.scale = 8
		}
		want.dsack = kept == 25
		var got Segment
		p := capture.Packet{Data: slices.Clip(f[:at+kept]), Length: len(f), Link: linkEthernet}
		if !new(Walker).Walk(&p, &got) || valuesOf(&got) != want {
			t.Errorf("with %d bytes: got %+v, want %+v", kept, valuesOf(&got), want)
		}
	}
}

func TestOptionsDoNotOutliveTheirPacket(t *testing.T) {
	tcp4, udp4, _, _ := frames()
	for _, next := range [][]byte{tcp4, udp4} {
		found, _ := walkAll(new(Walker), []capture.Packet{
			whole(linkEthernet, withOptions(stamps+scale7+sack(-100, 0))), whole(linkEthernet, next),
		})
		if got := valuesOf(&found[1]); got != (optionValues{}) {
			t.Errorf("got %+v", got)
		}
	}
}

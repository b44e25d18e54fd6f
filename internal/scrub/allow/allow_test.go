package allow

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// The tests of package scrub send every procedure through the list, with markers.

var xdr = wiretest.XDR

const callbackNumber = 0x40000000

func callOf(program, version, procedure uint32, args wiretest.Raw) []byte {
	return xdr(1, 0, 2, program, version, procedure, 0, "", 0, "", args)
}

// nameInDecode returns "" for what decode knows only by its number.
func nameInDecode(call []byte) string {
	var c decode.Call
	_ = c.Decode(call) // The arguments are missing, but the name is known before them.
	name := c.Ops[0].Proc.String()
	if strings.HasPrefix(name, "PROC_") || strings.HasPrefix(name, "OP_") {
		return ""
	}
	return name
}

func TestTheListHasWhatDecodeKnows(t *testing.T) {
	listed := map[string]bool{decode.Proc(0).String(): true}
	for _, program := range []decode.Program{decode.NFS, decode.Mount, decode.Portmap, decode.NLM, decode.NFSACL, statd, callbackNumber, 100004} {
		for version := range uint32(6) {
			for number := range uint32(64) {
				h := decode.Header{Program: program, Version: version, Procedure: number}
				got, want := procedureOf(&h).name, nameInDecode(callOf(uint32(program), version, number, xdr("", 0, 0, 0)))
				listed[got] = true
				if got != want {
					t.Errorf("procedure %d of %v %d is %q in the list, and %q in decode", number, program, version, got, want)
				}
			}
		}
	}
	for number := range uint32(opIllegal + 1) {
		for _, names := range [][2]string{
			{operations[number].name, nameInDecode(callOf(wiretest.NFS, 4, 1, xdr("", 2, 1, number)))},
			{callbacks[number].name, nameInDecode(callOf(callbackNumber, 1, 1, xdr("", 2, 0, 1, number)))},
		} {
			listed[names[0]] = true
			if names[0] != names[1] {
				t.Errorf("operation %d is %q in the list, and %q in decode", number, names[0], names[1])
			}
		}
	}
	for _, name := range decode.ProcNames() { // This notices a new program.
		if !listed[name] {
			t.Errorf("%s is not in the list", name)
		}
	}
}

func copied(f field, key *pseudonym.Key, in []byte) []byte {
	c := copier{in: in, out: make([]byte, len(in)), end: len(in), key: key}
	f(&c)
	c.settle(false)
	return c.out
}

func TestOfAUniversalAddressOnlyThePortStays(t *testing.T) {
	for address, want := range map[string]string{
		"10.1.200.3.8.1": "0000000000.8.1", "2001:db8::1.78.80": "00000000000.78.80", "::ffff:10.1.2.3.8.1": "0000000000000000000",
		"10.1.2.3": "00000000", "/run/a.1.2": "0000000000", "": "",
	} {
		if got := copied(universalAddress, pseudonym.New(), xdr(address)); !bytes.Equal(got, xdr(want)) {
			t.Errorf("%s: got %q, want %s", address, got, want)
		}
	}
}

func TestLimitsOfTheFields(t *testing.T) {
	text := func(n int) wiretest.Raw { return xdr(strings.Repeat("a", n)) }
	bitmapOf := func(n int) wiretest.Raw { return xdr(n, wiretest.Raw(make([]byte, 4*n))) }
	for what, test := range map[string]struct {
		field       field
		last, first wiretest.Raw // that fits, and that does not
	}{
		"small":  {small, xdr(1 << 24), xdr(1<<24 + 1)},
		"handle": {handle, text(128), text(129)},
		"name":   {name, text(1 << 16), text(1<<16 + 1)},
		"bitmap": {bitmap, bitmapOf(8), bitmapOf(9)},
		"list":   {list(word), xdr(1, 7, 0), xdr(2, 7, 0)},
		"padded": {word, xdr(7, 0, 0), xdr(7, 0, 1)},
	} {
		if got := copied(test.field, nil, test.last); !bytes.Equal(got, test.last) {
			t.Errorf("%s: a value within the limit became %.40x", what, got)
		}
		if got := copied(test.field, nil, test.first); slices.Min(got) != unknownByte {
			t.Errorf("%s: a value beyond the limit became %.40x", what, got)
		}
	}
}

func TestNothingStaysIfFileDataHasNoPlace(t *testing.T) {
	var r Record
	r.Copy(&stream.Record{Bytes: wiretest.ReplyMessage(1, xdr(0, "some text")), Reply: true, Skipped: 1}, nil, nil)
	if !r.Misunderstood || !isZero(r.Bytes) {
		t.Errorf("got %+v", r)
	}
}

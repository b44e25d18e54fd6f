package decode

import (
	"errors"
	"math"
	"testing"
)

func TestFileData(t *testing.T) {
	const rest = math.MaxInt32
	write2, read2 := target{100003, 2, 8}.call(), target{100003, 2, 6}.call()
	write := v3(7).call(fileFH, uint64(0), 5, 0, 5)
	signedWrite := v3(7).callWith(gssCredential(0, 2), xdr(64, 9, fileFH, uint64(0), 5, 0, 5))
	encrypted, foreign := v3(1).callWith(gssCredential(0, 3), nil), target{400000, 1, 1}.call()
	read := readSample.call()
	write4, unknown4 := nfs4Target.call("tag", 1, 3, 22, fileFH, 38, sid, uint64(0), 0, 5), nfs4Target.call("tag", 2, 2, 99)
	for what, tt := range map[string]struct {
		call, head []byte // head is the message as far as its run
		length     int
	}{
		"WRITE call":         {write, write, 8},
		"WRITE reply":        {write, writeSample.reply(), 0},
		"empty WRITE":        {write, v3(7).call(fileFH, uint64(0), 0, 0, 0), 0},
		"READ call":          {read, read, 0},
		"READ reply":         {read, reply(0, filePost, 9, 0, 9), 12},
		"bare READ reply":    {read, reply(0, 0, 8, 1, 8), 8},
		"failed READ":        {read, reply(5, filePost), 0},
		"denied READ":        {read, xdr(testXID, 1, 1, 1, 5), 0},
		"GETATTR":            {getattrSample.call(), nil, 0},
		"krb5i WRITE":        {signedWrite, signedWrite, 8},
		"krb5p call":         {encrypted, encrypted, rest},
		"krb5p reply":        {encrypted, replyWith(gssVerifier, nil), rest},
		"COMPOUND call":      {write4, write4, 8},
		"COMPOUND reply":     {write4, reply(0, "", 2, 22, 0, 25, 0, 1, 9), 12},
		"failed COMPOUND":    {write4, reply(5, "", 2, 22, 0, 25, 5), 0},
		"unknown operation":  {unknown4, unknown4, rest},
		"NFSv2 WRITE":        {write2, write2, rest},
		"NFSv2 READ reply":   {read2, reply(0), rest},
		"an unknown program": {foreign, foreign, rest},
	} {
		t.Run(what, func(t *testing.T) {
			var h Header
			if _, err := ParseHeader(&h, tt.call); err != nil {
				t.Fatal(err)
			}
			checkRun(t, &h, tt.head, tt.length)
		})
	}
}

func checkRun(t *testing.T, h *Header, head []byte, want int) {
	t.Helper()
	for _, record := range [][]byte{head, xdr(head, "more")} {
		offset, length, err := FileData(h, record, 0)
		if err != nil || length != want || want > 0 && offset != len(head) {
			t.Errorf("got %d bytes at %d, %v; want %d at %d", length, offset, err, want, len(head))
		}
	}
	if _, length, err := FileData(h, head, 1); length != 0 || err != nil && !h.isCompound() {
		t.Errorf("second run: %d bytes, %v", length, err)
	}
	for n := range head {
		if _, _, err := FileData(h, head[:n], 0); want > 0 && !errors.Is(err, ErrShort) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
}

// withoutData cuts a record as a reader of the stream does, and reads the rest into c.
func withoutData(read func(*Call, []byte, int) error, c *Call, record []byte) error {
	for skipped := 0; ; skipped++ {
		offset, length, _ := FileData(&c.Header, record, skipped)
		if length == 0 {
			return read(c, record, skipped)
		}
		record = xdr(record[:offset], record[offset:][min(length, len(record)-offset):])
	}
}

func TestCuttingFileDataChangesNothing(t *testing.T) {
	var c Call
	for _, s := range samples {
		_, _ = ParseHeader(&c.Header, s.call())
		if err := withoutData((*Call).DecodeSkipping, &c, s.call()); err != nil {
			t.Fatalf("%s call: %v", s.proc, err)
		}
		if err := withoutData((*Call).DecodeReplySkipping, &c, s.reply()); err != nil {
			t.Fatalf("%s reply: %v", s.proc, err)
		}
		s.check(t, &c)
	}
}

package decode

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustDecode(t testing.TB, c *Call, call, reply []byte, skipped int) {
	t.Helper()
	if err := c.DecodeSkipping(call, skipped); err != nil || c.Status != NoReply || c.Main().Status != NoReply {
		t.Fatalf("Decode: status %v, error %v", c.Status, err)
	}
	if err := c.DecodeReplySkipping(reply, skipped); err != nil {
		t.Fatalf("DecodeReply: %v", err)
	}
}

func (s sample) check(t *testing.T, c *Call) {
	t.Helper()
	if got := c.Main().Proc.String(); got != s.proc || c.Status != s.want.Status {
		t.Errorf("got %s %v, want %s %v", got, c.Status, s.proc, s.want.Status)
	}
	if diff := cmp.Diff([]Op{s.want}, c.Ops, cmpopts.IgnoreFields(Op{}, "Proc", "encoded", "listing", "joined", "ofNFS", "tie")); diff != "" {
		t.Errorf("%s (-want +got):\n%s", s.proc, diff)
	}
}

func TestArgumentsAndResults(t *testing.T) {
	var c Call // shared, so that anything left over from the call before shows
	for _, s := range samples {
		mustDecode(t, &c, s.call(), s.reply(), 0)
		s.check(t, &c)
	}
}

func TestKerberosBodiesDecodeLikePlainOnes(t *testing.T) {
	signed := func(body []byte) []byte { return xdr(string(xdr(9, body)), "checksum") }
	var c Call
	for _, s := range samples {
		mustDecode(t, &c, s.target.callWith(gssCredential(0, 1), s.args), replyWith(gssVerifier, s.results), 0)
		s.check(t, &c)
		mustDecode(t, &c, s.target.callWith(gssCredential(0, 2), signed(s.args)), replyWith(gssVerifier, signed(s.results)), 0)
		s.check(t, &c)
	}
}

func TestEncryptedBodyIsNotRead(t *testing.T) {
	var c Call
	err := c.Decode(v3(1).callWith(gssCredential(0, 3), fileFH))
	if op := c.Main(); !errors.Is(err, ErrUnsupported) || op.Handle != nil || op.Proc.String() != "GETATTR" {
		t.Errorf("call: %+v, %v", op, err)
	}
	err = c.DecodeReply(replyWith(gssVerifier, getattrSample.results))
	if !errors.Is(err, ErrUnsupported) || c.Status != Encrypted || c.Main().Attr.Valid {
		t.Errorf("reply: %v, %v", c.Status, err)
	}
}

func TestKerberosReplyToCutCredentialIsUnknown(t *testing.T) {
	var c Call
	_ = c.Decode(v3(1).callWith(gssCredential(0, 2), nil)[:40])
	if _ = c.DecodeReply(replyWith(gssVerifier, xdr(8, 9, 0))); c.Status != Unknown {
		t.Errorf("status %v", c.Status)
	}
}

func TestEveryPrefixIsShort(t *testing.T) {
	var c Call
	for _, s := range samples {
		call, reply := s.call(), s.reply()
		for n := range call {
			want := s.proc
			if n < 24 {
				want = "UNKNOWN"
			}
			if err := c.Decode(call[:n]); !errors.Is(err, ErrShort) || c.Ops[0].Proc.String() != want {
				t.Fatalf("%s call cut at %d: %v, %v", s.proc, n, c.Ops[0].Proc, err)
			}
		}
		for n := range reply {
			_ = c.Decode(call)
			err := c.DecodeReply(reply[:n])
			wrongStatus := c.Status != Unknown && (c.Status != s.want.Status || n < 28)
			if !errors.Is(err, ErrShort) || wrongStatus {
				t.Fatalf("%s reply cut at %d: %v, %v", s.proc, n, c.Status, err)
			}
		}
	}
}

func TestCutKeepsWhatCameBefore(t *testing.T) {
	var c Call
	_ = c.Decode(v3(3).call(where))
	_ = c.DecodeReply(reply(0, fileFH, filePost, dirPost[:40]))
	want := found(KindLookup, 0)
	want.DirAttr = Attr{}
	sample{proc: "LOOKUP", want: want}.check(t, &c)
}

func TestRefusals(t *testing.T) {
	for want, body := range map[string][]byte{
		"RPC_MISMATCH":  xdr(1, 0, 2, 2),
		"AUTH_ERROR":    xdr(1, 1, 5),
		"PROG_UNAVAIL":  xdr(0, noAuth, 1),
		"PROG_MISMATCH": xdr(0, noAuth, 2, 3, 4),
		"PROC_UNAVAIL":  xdr(0, noAuth, 3),
		"GARBAGE_ARGS":  xdr(0, noAuth, 4),
		"SYSTEM_ERR":    xdr(0, noAuth, 5),
	} {
		var c Call
		mustDecode(t, &c, getattrSample.call(), xdr(testXID, 1, body), 0)
		if c.Status.String() != want || !c.Status.Failed() || c.Main().Status != c.Status {
			t.Errorf("got %v, want %s", c.Status, want)
		}
	}
}

func TestMalformed(t *testing.T) {
	var c Call
	mustDecode(t, &c, v3(3).call(strings.Repeat("h", 128), strings.Repeat("n", 1024)), reply(2, 0), 0)
	for what, record := range map[string][]byte{
		"long handle":     v3(1).call(strings.Repeat("h", 129)),
		"long name":       v3(3).call(dirFH, strings.Repeat("n", 1025)),
		"long credential": v3(0).callWith(xdr(1, 401), nil),
		"huge data":       v3(7).call(fileFH, uint64(0), 1, 0, -1),
		"RPC version 3":   xdr(testXID, 0, 3, 100003, 3, 0, noAuth, noAuth),
		"a reply":         reply(0),
	} {
		if err := c.Decode(record); !errors.Is(err, ErrMalformed) {
			t.Errorf("call with %s: %v", what, err)
		}
	}
	for what, record := range map[string][]byte{
		"a call":          getattrSample.call(),
		"reply_stat":      xdr(testXID, 1, 2),
		"accept_stat":     xdr(testXID, 1, 0, noAuth, 6),
		"reserved status": reply(-1 << 31),
	} {
		_ = c.Decode(getattrSample.call())
		if err := c.DecodeReply(record); !errors.Is(err, ErrMalformed) || c.Status != Unknown {
			t.Errorf("reply with %s: %v, %v", what, c.Status, err)
		}
	}
}

func TestHeader(t *testing.T) {
	for _, tt := range []struct {
		credential []byte
		auth       Auth
		uid        uint32
	}{
		{noAuth, AuthNone, 0},
		{sysAuth, AuthSys, 1000},
		{xdr(1, "bad"), AuthOther, 0},
		{xdr(3, "des"), AuthOther, 0},
		{gssCredential(0, 1), AuthGSS, 0},
		{gssCredential(0, 2), AuthGSSIntegrity, 0},
		{gssCredential(0, 3), AuthGSSPrivacy, 0},
		{gssCredential(1, 3), AuthGSSControl, 0},
		{xdr(7, ""), AuthTLS, 0},
	} {
		record := v3(1).callWith(tt.credential, fileFH)
		want := Header{XID: testXID, Program: NFS, Version: 3, Procedure: 1, UID: tt.uid, Auth: tt.auth}
		if tt.auth == AuthSys {
			want.Groups = 2
		}
		var h Header
		if args, err := ParseHeader(&h, record); err != nil || h != want || args != len(record)-len(fileFH) {
			t.Errorf("got %+v, %d, %v; want %+v", h, args, err, want)
		}
		want.UID, want.Groups, want.Auth = 0, 0, AuthOther
		if _, err := ParseHeader(&h, record[:24]); !errors.Is(err, ErrShort) || h != want {
			t.Errorf("cut: got %+v, %v; want %+v", h, err, want)
		}
	}
}

func TestMinorVersion(t *testing.T) {
	var c Call
	if err := c.Decode(target{100003, 4, 1}.call("tag", 2, 0)); err != nil || c.Minor != 2 {
		t.Errorf("COMPOUND: %d, %v", c.Minor, err)
	}
	if err := c.Decode(getattrSample.call()); err != nil || c.Minor != 0 {
		t.Errorf("GETATTR: %d, %v", c.Minor, err)
	}
}

func TestCallback(t *testing.T) {
	for procedure, want := range map[uint32]bool{2: false, 5: true, 7: false, 10: true, 12: true, 15: false} {
		lock := Call{Header: Header{Program: NLM, Procedure: procedure}}
		nfs := Call{Header: Header{Program: NFS, Procedure: procedure}}
		if lock.Callback() != want || nfs.Callback() {
			t.Errorf("procedure %d: NLM %v, NFS %v", procedure, lock.Callback(), nfs.Callback())
		}
	}
}

func TestEntries(t *testing.T) {
	plus := []Entry{{Name: name, Handle: file, Attr: fileAttr}, {Name: []byte(".."), Attr: Attr{FileID: 3}}}
	for _, tt := range []struct {
		sample
		cut     int
		entries []Entry
	}{
		{readdirSample, 0, []Entry{{Name: []byte("."), Attr: Attr{FileID: 8}}, {Name: name, Attr: Attr{FileID: 7}}}},
		{readdirplusSample, 0, plus},
		{readdirplusSample, 12, plus[:1]},
		{getattrSample, 0, nil},
	} {
		var c Call
		_ = c.Decode(tt.call())
		_ = c.DecodeReply(reply(tt.results[:len(tt.results)-tt.cut]))
		for range c.Main().Entries {
			break // must not disturb the next pass
		}
		var got []Entry
		for e := range c.Main().Entries {
			got = append(got, *e)
		}
		if diff := cmp.Diff(tt.entries, got); diff != "" {
			t.Errorf("%s less %d bytes (-want +got):\n%s", tt.proc, tt.cut, diff)
		}
	}
}

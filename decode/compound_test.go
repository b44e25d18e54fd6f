package decode

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	nfs4Target = target{100003, 4, 1}

	sequence, sequenced = xdr(53, sessionBytes, 1, 0, 0, 1), done(53, sessionBytes, 1, 0, 9, 9, 0)
	putRoot, getFH      = xdr(24), xdr(10)
	getAttr, closeOp    = xdr(9, someBits), xdr(4, 1, sid)
	openOp              = xdr(18, openHead, 0, 0, "a.txt")
)

func compound(ops ...[]byte) []byte { return nfs4Target.call("tag", 2, len(ops), bytes.Join(ops, nil)) }

func results(status int, ops ...[]byte) []byte {
	return reply(status, "tag", len(ops), bytes.Join(ops, nil))
}

func done(number int, results ...any) []byte { return xdr(number, 0, xdr(results...)) }

func putFH(handle []byte) []byte { return xdr(22, handle) }

func lookup(name string) []byte { return xdr(15, name) }

func names(c *Call) string {
	var list []string
	for i := range c.Ops {
		list = append(list, c.Ops[i].Proc.String())
	}
	return strings.Join(list, " ")
}

func TestMainOperation(t *testing.T) {
	onFile := putFH(fileFH)
	var c Call
	for want, ops := range map[string][][]byte{
		"COMPOUND":        nil,
		"SEQUENCE":        {sequence},
		"GETATTR":         {sequence, onFile, getAttr},
		"CLOSE":           {sequence, onFile, getAttr, closeOp},
		"ACCESS":          {onFile, xdr(3, 31), getAttr},
		"OPEN":            {onFile, lookup("a"), openOp, getFH, xdr(3, 31), getAttr},
		"PUTROOTFH":       {putRoot, getFH, getAttr},
		"SECINFO_NO_NAME": {putRoot, xdr(52, 0)},
		"DELEGRETURN":     {onFile, xdr(34, sid, modeAttr), getAttr, xdr(8, sid)},
	} {
		if err := c.Decode(compound(ops...)); err != nil || c.Main().Proc.String() != want || c.Minor != 2 {
			t.Errorf("%s stands for %s, want %s; %v", c.Main().Proc, names(&c), want, err)
		}
	}
}

func TestHandlesAreFollowed(t *testing.T) {
	var c Call
	mustDecode(t, &c, compound(putFH(dirFH), xdr(32), openOp, getFH, getAttr, xdr(31), getAttr),
		results(0, done(22), done(32), done(18, opened, 0), done(10, fileFH), done(9, sizeAttr), done(31), done(9, sizeAttr)), 0)
	var got [][]byte
	for i := range c.Ops {
		got = append(got, c.Ops[i].Handle)
	}
	if want := [][]byte{dir, dir, dir, file, file, dir, dir}; !cmp.Equal(got, want) || !bytes.Equal(c.Main().Result, file) {
		t.Errorf("handles %q, result %q", got, c.Main().Result)
	}

	_ = c.Decode(compound(putFH(dirFH), xdr(32), putFH(xdr(string(toDir))), xdr(29, "a.txt", "b")))
	if op := c.Main(); !bytes.Equal(op.Handle, dir) || !bytes.Equal(op.ToHandle, toDir) {
		t.Errorf("RENAME from %q to %q", op.Handle, op.ToHandle)
	}
}

func TestWalkWithoutHandlesIsOnePath(t *testing.T) {
	var c Call
	for _, tt := range []struct {
		start, started, handle []byte
		kind                   Kind
		path                   string
	}{
		{putFH(dirFH), done(22), dir, KindLookup, "a/b/c"},
		{putRoot, done(24), nil, KindMount, "/a/b/c"},
	} {
		mustDecode(t, &c, compound(tt.start, lookup("a"), lookup("b"), lookup("c"), getFH),
			results(0, tt.started, done(15), done(15), done(15), done(10, fileFH)), 0)
		if op := c.Main(); op.Kind != tt.kind || string(op.Name) != tt.path || !bytes.Equal(op.Handle, tt.handle) || !bytes.Equal(op.Result, file) {
			t.Errorf("%s: got %+v", tt.path, op)
		}
	}
}

func TestServerStopsAtAFailure(t *testing.T) {
	var c Call
	mustDecode(t, &c, compound(sequence, putFH(fileFH), closeOp), results(70, sequenced, xdr(22, 70)), 0)
	if got := []Status{c.Status, c.Ops[0].Status, c.Ops[1].Status, c.Main().Status}; !slices.Equal(got, []Status{Stale, OK, Stale, NoReply}) {
		t.Errorf("statuses %v", got)
	}
}

func TestUnknownOperationKeepsWhatCameBefore(t *testing.T) {
	var c Call
	err := c.Decode(compound(putFH(fileFH), getAttr, xdr(99, "args"), closeOp))
	if op := c.Main(); !errors.Is(err, ErrUnsupported) || names(&c) != "PUTFH GETATTR OP_99" || op.Proc.String() != "OP_99" || !bytes.Equal(op.Handle, file) {
		t.Fatalf("%s: %v", names(&c), err)
	}
	err = c.DecodeReply(results(0, done(22), done(9, fullAttr), done(99, "results"), done(4, sid)))
	if !errors.Is(err, ErrUnsupported) || c.Status != OK || c.Ops[1].Attr != fileAttr {
		t.Errorf("%v, %+v, %v", c.Status, c.Ops[1].Attr, err)
	}
	_ = c.Decode(compound(xdr(99)))
	if err := c.DecodeReply(results(opIllegal, xdr(opIllegal, opIllegal))); err != nil || c.Main().Status.String() != "OP_ILLEGAL" {
		t.Errorf("refused: %v, %v", c.Main().Status, err)
	}
}

func TestReplyNamesWhatACutCallHid(t *testing.T) {
	var c Call
	call := compound(putFH(fileFH), getAttr, closeOp)
	if _ = c.Decode(call[:len(call)-len(closeOp)]); c.Main().Proc.String() != "COMPOUND" || !bytes.Equal(c.Main().Handle, file) {
		t.Fatalf("cut call: %s", names(&c))
	}
	err := c.DecodeReply(results(0, done(22), done(9, fullAttr), done(4, sid)))
	if op := c.Main(); err != nil || names(&c) != "PUTFH GETATTR CLOSE" || op.Kind != KindClose || !bytes.Equal(op.Handle, file) {
		t.Errorf("%s: %v", names(&c), err)
	}
}

func TestCutOpenDoesNotDescribeItsDirectory(t *testing.T) {
	var c Call
	call := compound(putFH(dirFH), openOp, getFH, getAttr)
	_ = c.Decode(call[:len(call)-len(getAttr)-len(getFH)-8])
	err := c.DecodeReply(results(0, done(22), done(18, opened, 0), done(10, fileFH), done(9, sizeAttr)))
	if last := c.Ops[len(c.Ops)-1]; err != nil || !last.Attr.Valid || !bytes.Equal(last.Handle, file) {
		t.Errorf("%s: the attributes are of %q; %v", names(&c), last.Handle, err)
	}
}

func TestCutReadPlusCountsItsData(t *testing.T) {
	var c Call
	call := compound(putFH(fileFH), xdr(68, sid, long, 4096))
	_ = c.Decode(call[:len(call)-4])
	err := c.DecodeReply(results(0, done(22), done(68, 0, 2, 0, long, "hello", 1, long, uint64(1<<30))))
	if err != nil || c.Main().Count != 5 {
		t.Errorf("%d bytes; %v", c.Main().Count, err)
	}
}

func TestMalformedCompound(t *testing.T) {
	var c Call
	if err := c.Decode(compound(slices.Repeat([][]byte{getFH}, maxOperations)...)); err != nil {
		t.Errorf("as many operations as the limit: %v", err)
	}
	for what, record := range map[string][]byte{
		"too many operations": compound(slices.Repeat([][]byte{getFH}, maxOperations+1)...),
		"long bitmap":         compound(xdr(9, maxBitmapWords+1, make([]byte, 64))),
	} {
		if err := c.Decode(record); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", what, err)
		}
	}
	for what, record := range map[string][]byte{
		"another operation": results(0, done(4, sid)),
		"too many results":  results(0, done(9, sizeAttr), done(9, sizeAttr)),
		"too few values":    results(0, done(9, 1, 0x18, string(xdr(long)))),
	} {
		_ = c.Decode(compound(getAttr))
		if err := c.DecodeReply(record); !errors.Is(err, ErrMalformed) || c.Status != OK {
			t.Errorf("%s: %v, %v", what, c.Status, err)
		}
	}
}

func TestCompoundEntries(t *testing.T) {
	var c Call
	unreadable := xdr(1, 1<<11, string(xdr(5)))
	mustDecode(t, &c, compound(putFH(dirFH), xdr(26, long, long, 512, 4096, someBits)),
		results(0, done(22), done(26, long, 1, long, "a.txt", fullAttr, 1, long, "b", unreadable, 0, 1)), 0)
	var got []Entry
	for e := range c.Main().Entries {
		got = append(got, *e)
	}
	if diff := cmp.Diff([]Entry{{Name: name, Handle: file, Attr: fileAttr}, {Name: toName}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestKerberosCompound(t *testing.T) {
	var c Call
	args, answer := xdr("", 1, 2, putFH(fileFH), closeOp), xdr(0, "", 2, done(22), done(4, sid))
	signed := func(body []byte) []byte { return xdr(string(xdr(9, body)), "checksum") }
	mustDecode(t, &c, nfs4Target.callWith(gssCredential(0, 2), signed(args)), replyWith(gssVerifier, signed(answer)), 0)
	if names(&c) != "PUTFH CLOSE" || c.Main().Status != OK {
		t.Errorf("krb5i: %s", names(&c))
	}
	_ = c.Decode(nfs4Target.callWith(gssCredential(0, 3), args))
	if _ = c.DecodeReply(replyWith(gssVerifier, answer)); names(&c) != "COMPOUND" || c.Status != Encrypted {
		t.Errorf("krb5p: %s, %v", names(&c), c.Status)
	}
}

func TestCompoundAllocatesNothing(t *testing.T) {
	var c Call
	for _, s := range operationSamples {
		call, reply := s.between()
		if n := testing.AllocsPerRun(10, func() {
			_, _ = c.Decode(call), c.DecodeReply(reply)
			_, _, _ = FileData(&c.Header, reply, 0)
			c.Ops[1].Entries(func(*Entry) bool { return true })
		}); n > 0 {
			t.Errorf("%s: %v allocations", s.name, n)
		}
	}
}

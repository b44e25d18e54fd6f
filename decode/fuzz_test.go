package decode

import "testing"

func FuzzDecode(f *testing.F) {
	for _, s := range samples {
		f.Add(s.call(), s.reply(), uint8(0))
	}
	for _, s := range operationSamples {
		call, reply := s.between()
		f.Add(call, reply, uint8(0))
	}
	f.Add(compound(putRoot, lookup("a"), lookup("b"), getFH), results(0, done(24), done(15), done(15), done(10, fileFH)), uint8(0))
	f.Add(v3(7).callWith(gssCredential(0, 2), xdr(64, 9, writeSample.args)), replyWith(gssVerifier, nil), uint8(1))
	f.Fuzz(func(t *testing.T, call, reply []byte, skipped uint8) {
		var c Call
		_ = c.DecodeSkipping(call, int(skipped))
		if len(c.Ops) == 0 || c.Status != NoReply {
			t.Fatalf("after the call: %d operations, status %v", len(c.Ops), c.Status)
		}
		_ = c.DecodeReplySkipping(reply, int(skipped))
		op := c.Main()
		if c.Status == NoReply || op.Proc.String() == "" {
			t.Fatalf("after the reply: %q, status %v", op.Proc, c.Status)
		}
		if len(c.Ops) > maxOperations+1 {
			t.Fatalf("%d operations", len(c.Ops))
		}
		for i := range c.Ops {
			checkLimits(t, &c.Ops[i])
		}
		for _, record := range [][]byte{call, reply} {
			if offset, length, _ := FileData(&c.Header, record, int(skipped)); offset < 0 || offset > len(record) || length < 0 {
				t.Fatalf("run of %d bytes at %d, in a record of %d", length, offset, len(record))
			}
		}
	})
}

func checkLimits(t *testing.T, op *Op) {
	t.Helper()
	if max(len(op.Handle), len(op.ToHandle), len(op.Result)) > maxHandle || max(len(op.Name), len(op.ToName), len(op.ClientOwner())) > maxName {
		t.Fatalf("over a limit: %+v", op)
	}
	for status := range op.Tested {
		if status > Unknown || len(op.ClientOwner()) > 0 {
			t.Fatalf("%s tested a state with the status %v", op.Proc, status)
		}
	}
	if len(op.Token()) > maxName || op.Outcome().String() == "" {
		t.Fatalf("over a limit: %+v", op)
	}
	for handle := range op.DataHandles {
		if len(handle) > maxHandle {
			t.Fatalf("a data server's handle has %d bytes", len(handle))
		}
	}
	for e := range op.Entries {
		if len(e.Handle) > maxHandle || len(e.Name) > maxName {
			t.Fatalf("over a limit: %+v", e)
		}
	}
}

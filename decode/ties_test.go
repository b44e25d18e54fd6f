package decode

import (
	"bytes"
	"testing"
)

func TestTokensTieCallsTogether(t *testing.T) {
	const callbackProgram, nlm = 0x40000000, 100021
	other, state := xdr(9, 9, 9, 9), sid[4:]
	lock := func(locker ...any) []byte { return compound(xdr(12, 2, 0, long, long, xdr(locker...))) }
	offload := func(outcome ...any) []byte {
		return target{callbackProgram, 1, 1}.call("", 2, 0, 1, 15, fileFH, sid, xdr(outcome...))
	}
	for name, c := range map[string]struct {
		call, reply, token []byte
		outcome            Status
	}{
		"a session":         {compound(xdr(53, sessionBytes, 1, 2, 3, 1)), nil, sessionBytes, NoReply},
		"a new session":     {compound(xdr(43, long, 1, 2, channelAttrs, channelAttrs, 1, 0)), results(0, done(43, sessionBytes, 1, 2, channelAttrs, channelAttrs)), sessionBytes, NoReply},
		"a new lock owner":  {lock(1, 1, other, 2, owner), nil, nil, NoReply},
		"its lock":          {lock(1, 1, other, 2, owner), results(0, done(12, sid)), state, NoReply},
		"its next lock":     {lock(0, sid, 2), nil, state, NoReply},
		"its unlock":        {compound(xdr(14, 1, 3, sid, long, long)), nil, state, NoReply},
		"a client's owner":  {compound(xdr(42, long, "id", 1, 0, 0)), nil, nil, NoReply},
		"a lock's message":  {target{nlm, 4, 9}.call("cookie", "host", string(file), "owner", 7, long, long), nil, []byte("cookie"), NoReply},
		"its result":        {target{nlm, 4, 14}.call("cookie", 1), nil, []byte("cookie"), Denied},
		"a finished copy":   {offload(0, wrote), nil, nil, OK},
		"one out of space":  {offload(28, long), nil, nil, NoSpc},
		"a synchronous one": {target{nlm, 4, 4}.call("cookie", "host", string(file), "owner", 7, long, long), nil, nil, NoReply},
	} {
		var call Call
		if err := call.Decode(c.call); err != nil || c.reply != nil && call.DecodeReply(c.reply) != nil {
			t.Fatalf("%s cannot be read", name)
		}
		if op := call.Main(); !bytes.Equal(op.Token(), c.token) || op.Outcome() != c.outcome {
			t.Errorf("%s has the token %q and the outcome %v", name, op.Token(), op.Outcome())
		}
	}
}

func TestOnlyAuthSysNamesAMachine(t *testing.T) {
	for want, credential := range map[string][]byte{"node7": xdr(1, string(xdr(77, "node7", 0, 0, 0))), "": gssCredential(0, 1)} {
		var c Call
		if err := c.Decode(v3(1).callWith(credential, fileFH)); err != nil || string(c.Machine()) != want {
			t.Errorf("got %q and %v, want %q", c.Machine(), err, want)
		}
	}
}

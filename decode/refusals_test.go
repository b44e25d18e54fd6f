package decode

import (
	"slices"
	"testing"
)

func TestAuthErrorGivesTheReason(t *testing.T) {
	var c Call
	for _, test := range []struct {
		reply []byte
		want  string
	}{
		{xdr(testXID, 1, 1, 1, 5), "AUTH_TOOWEAK"},
		{reply(13), ""}, // The reason of an earlier reply does not linger.
		{xdr(testXID, 1, 1, 1, 14), "RPCSEC_GSS_CTXPROBLEM"},
		{xdr(testXID, 1, 1, 1), ""},
		{xdr(testXID, 1, 1, 1, 99), ""},
	} {
		mustDecode(t, &c, v3(1).call(fileFH), test.reply, 0)
		if got := c.AuthError(); got != test.want {
			t.Errorf("%x gives %q, want %q", test.reply, got, test.want)
		}
	}
	if c.Groups != 2 {
		t.Errorf("the credential lists 2 groups, not %d", c.Groups)
	}
}

func TestOwnerAndModeOfNFSv4(t *testing.T) {
	const ownership = 1<<(attrMode-32) | 1<<(attrOwner-32) | 1<<(attrGroup-32)
	var c Call
	for owner, known := range map[string]bool{"4294967295": true, "4294967296": false, "alice@example.org": false, "": false, "-1": false} {
		attrs := xdr(2, 0, ownership, string(xdr(0o104750, owner, "27")))
		mustDecode(t, &c, compound(getAttr), results(0, done(9, attrs)), 0)
		want := Attr{Mode: 0o4750, GID: 27}
		if known {
			want.HasOwner, want.UID = true, 1<<32-1
		}
		if got := c.Main().Attr; got != want {
			t.Errorf("the owner %q gives %+v", owner, got)
		}
	}
}

func TestClientOwnerAndTestedStatesStayWithTheirOperations(t *testing.T) {
	var c Call
	exchange, setClient := xdr(42, uint64(1), "host-a", 0, 0, 0), xdr(35, uint64(1), "host-b", 1, "tcp", "", 1)
	mustDecode(t, &c, compound(xdr(55, 2, sid, sid), exchange, setClient), results(13, done(55, 2, 0, 10087), xdr(42, 13)), 0)
	for i, want := range []string{"", "host-a", "host-b"} {
		op := &c.Ops[i]
		if got := string(op.ClientOwner()); got != want {
			t.Errorf("%s has the owner %q, want %q", op.Proc, got, want)
		}
		if tested := slices.Collect(op.Tested); !slices.Equal(tested, []Status{OK, 10087}[:2*max(1-i, 0)]) {
			t.Errorf("%s has tested %v", op.Proc, tested)
		}
		if len(slices.Collect(op.Entries)) > 0 {
			t.Errorf("%s has entries", op.Proc)
		}
	}
}

func TestAnUnregisteredServiceIsUnavailable(t *testing.T) {
	const getPort, statd = 3, 100024
	var c Call
	for _, test := range []struct {
		version, program int
		result           any
		want             Status
	}{
		{2, int(NFS), 0, progUnavail}, {2, int(Mount), 0, progUnavail}, {4, int(NFS), "", progUnavail},
		{2, int(NFS), 2049, OK}, {3, int(NFS), "192.0.2.1.8.1", OK}, {2, statd, 0, OK},
	} {
		mustDecode(t, &c, target{int(Portmap), test.version, getPort}.call(test.program, 3, 6, 0), reply(test.result), 0)
		if c.Status != test.want {
			t.Errorf("%+v gives %v", test, c.Status)
		}
	}
}

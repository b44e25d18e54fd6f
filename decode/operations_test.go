package decode

import (
	"errors"
	"hash/crc64"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// operationSample is one NFSv4 operation, encoded as its RFC says, and what is read from it.
type operationSample struct {
	name          string
	number        int
	args, results []byte
	want          Op // but for Handle
}

var (
	sid, sessionBytes = xdr(1, 2, 3, 4), xdr(5, 6, 7, 8)
	long              = uint64(1 << 40)
	owner             = xdr(long, "owner")
	ownerSum          = crc64.Checksum(owner, checksums)
	serverSum         = crc64.Checksum(xdr(long, "major", "scope"), checksums)
	noBits, someBits  = xdr(0), xdr(2, 0x10, 2)
	cinfo             = xdr(1, uint64(7), uint64(8))
	changed           = Attr{Valid: true, Change: 8}
	modeAttr          = xdr(2, 0, 2, string(xdr(0o644)))
	sizeAttr          = xdr(1, 0x10, string(xdr(uint64(0))))
	nfsTime           = xdr(uint64(20), 21)
	anACE             = xdr(0, 0, 1, "who")
	openHead          = xdr(0, 1, 0, owner)
	opened            = xdr(sid, cinfo, 4, noBits)
	channelAttrs      = xdr(0, 4096, 4096, 2048, 8, 16, 0)
	implID            = xdr(1, "example.org", "nfs", nfsTime)
	authSysBody       = xdr(1, 77, "client", 0, 0, 2, 4, 27)
	wrote             = xdr(1, sid, long, 2, long)

	// type, change, size, fsid, handle, fileid, mode, owner, group, mtime, mounted_on_fileid
	fullAttr = xdr(2, 0x18011a, 0xa00032, string(xdr(1, uint64(30_000_000_031), uint64(1<<33), uint64(0xf51d), uint64(0),
		fileFH, uint64(7), 0o644, "1000", "100", nfsTime, long)))
)

var operationSamples = []operationSample{
	{"ACCESS", 3, xdr(31), xdr(31, 3), Op{Kind: KindAccess}},
	{"CLOSE", 4, xdr(1, sid), sid, Op{Kind: KindClose}},
	{"COMMIT", 5, xdr(long, 16), xdr(uint64(99)), Op{Kind: KindCommit, Offset: long, Count: 16, Verifier: 99}},
	{"CREATE", 6, xdr(2, "a.txt", modeAttr), xdr(cinfo, noBits), Op{Kind: KindCreate, Name: name, DirAttr: changed}},
	{"CREATE", 6, xdr(5, "target", "a.txt", modeAttr), xdr(cinfo, someBits), Op{Kind: KindCreate, Name: name, DirAttr: changed}},
	{"CREATE", 6, xdr(3, 8, 1, "a.txt", modeAttr), xdr(cinfo, noBits), Op{Kind: KindCreate, Name: name, DirAttr: changed}},
	{"DELEGPURGE", 7, xdr(long), nil, Op{Kind: KindSession}},
	{"DELEGRETURN", 8, sid, nil, Op{Kind: KindReturn}},
	{"GETATTR", 9, someBits, fullAttr, Op{Kind: KindGetAttr, Attr: fileAttr, Result: file}},
	{"GETATTR", 9, xdr(1, 1<<12), xdr(1, 1<<12, string(xdr(1, anACE))), Op{Kind: KindAccess}},
	{"GETATTR", 9, xdr(1, 1<<22), xdr(1, 1<<22, string(xdr(long))), Op{Kind: KindStatFS}},
	{"GETATTR", 9, xdr(1, 1<<24|1), xdr(1, 1<<24|1, string(xdr(someBits, 1, "a", 1, 1, "host", 1, "b"))), Op{Kind: KindSession}},
	{"GETATTR", 9, xdr(2, 0, 1<<(45-32)), xdr(0, ""), Op{Kind: KindGetAttr}},
	{"GETATTR", 9, xdr(3, 0, 0, 1<<(80-64)), xdr(0, ""), Op{Kind: KindAccess}},
	{"GETFH", 10, nil, fileFH, Op{Result: file}},
	{"LINK", 11, xdr("b"), cinfo, Op{Kind: KindLink, ToHandle: dir, ToName: toName, ToAttr: changed}},
	{"LOCK", 12, xdr(4, 0, long, uint64(5), 1, 1, sid, 2, owner), sid, Op{Kind: KindLock, Flags: Exclusive | Blocking, Offset: long, Count: 5, Owner: ownerSum}},
	{"LOCK", 12, xdr(1, 0, long, ^uint64(0), 0, sid, 2), sid, Op{Kind: KindLock, Offset: long}},
	{"LOCKT", 13, xdr(2, long, uint64(5), owner), nil, Op{Flags: Exclusive, Offset: long, Count: 5, Owner: ownerSum}},
	{"LOCKU", 14, xdr(1, 3, sid, long, uint64(5)), sid, Op{Kind: KindUnlock, Offset: long, Count: 5}},
	{"LOOKUP", 15, xdr("a.txt"), nil, Op{Kind: KindLookup, Name: name}},
	{"LOOKUPP", 16, nil, nil, Op{}},
	{"NVERIFY", 17, sizeAttr, nil, Op{}},
	{"OPEN", 18, xdr(openHead, 0, 0, "a.txt"), xdr(opened, 0), Op{Kind: KindOpen, Name: name}},
	{"OPEN", 18, xdr(openHead, 0, 4), xdr(opened, 1, sid, 0, anACE), Op{Kind: KindOpen, Flags: Delegated}},
	{"OPEN", 18, xdr(openHead, 0, 1, 0), xdr(opened, 2, sid, 0, 1, long, anACE), Op{Kind: KindOpen, Flags: Delegated | WriteDelegated, Count: long}},
	{"OPEN", 18, xdr(openHead, 0, 4), xdr(opened, 5, sid, 0, 2, 3, 512, anACE), Op{Kind: KindOpen, Flags: Delegated | WriteDelegated, Count: 1536}},
	{"OPEN", 18, xdr(openHead, 0, 4), xdr(opened, 2, sid, 0, 3, long, anACE), Op{Kind: KindOpen, Flags: Delegated | WriteDelegated}},
	{"OPEN", 18, xdr(openHead, 0, 2, sid, "a.txt"), xdr(opened, 3, 1, 0), Op{Kind: KindOpen, Name: name}},
	{"OPEN", 18, xdr(openHead, 1, 0, sizeAttr, 0, "a.txt"), xdr(opened, 3, 0), Op{Kind: KindOpen, Flags: Creates | SetsSize, Name: name, DirAttr: changed}},
	{"OPEN", 18, xdr(openHead, 1, 2, long, 0, "a.txt"), xdr(opened, 0), Op{Kind: KindOpen, Flags: Creates | Exclusive, Name: name, DirAttr: changed}},
	{"OPEN", 18, xdr(openHead, 1, 3, long, modeAttr, 0, "a.txt"), xdr(opened, 0), Op{Kind: KindOpen, Flags: Creates | Exclusive, Name: name, DirAttr: changed}},
	{"OPENATTR", 19, xdr(0), nil, Op{}},
	{"OPEN_CONFIRM", 20, xdr(sid, 1), sid, Op{}},
	{"OPEN_DOWNGRADE", 21, xdr(sid, 1, 1, 0), sid, Op{}},
	{"PUTFH", 22, dirFH, nil, Op{}},
	{"PUTPUBFH", 23, nil, nil, Op{Kind: KindSession}},
	{"PUTROOTFH", 24, nil, nil, Op{Kind: KindMount, Name: []byte("/")}},
	{"READ", 25, xdr(sid, long, 4096), xdr(1, "hello"), Op{Kind: KindRead, Flags: EOF, Offset: long, Count: 5}},
	{"READDIR", 26, xdr(long, uint64(2), 512, 4096, someBits), xdr(long, 1, long, "a.txt", fullAttr, 0, 1), Op{Kind: KindReadDir, Flags: EOF, Offset: long}},
	{"READLINK", 27, nil, xdr("target"), Op{Kind: KindReadLink}},
	{"REMOVE", 28, xdr("a.txt"), cinfo, Op{Kind: KindRemove, Name: name, DirAttr: changed}},
	{"RENAME", 29, xdr("a.txt", "b"), xdr(cinfo, cinfo), Op{Kind: KindRename, Name: name, ToHandle: dir, ToName: toName, DirAttr: changed, ToAttr: changed}},
	{"RENEW", 30, xdr(long), nil, Op{Kind: KindSession}},
	{"RESTOREFH", 31, nil, nil, Op{}},
	{"SAVEFH", 32, nil, nil, Op{}},
	{"SECINFO", 33, xdr("a.txt"), xdr(2, 1, 6, "\x2a\x86\x48\x86\xf7\x12\x01\x02\x02", 0, 1), Op{Kind: KindSession}},
	{"SETATTR", 34, xdr(sid, 2, 0x10, 1<<22, string(xdr(long, 0))), someBits, Op{Kind: KindSetAttr, Flags: SetsSize | SetsTimes}},
	{"SETCLIENTID", 35, xdr(long, "id", 0x40000000, "tcp", "192.0.2.1.3.4", 1), xdr(long, long), Op{Kind: KindSession}},
	{"SETCLIENTID_CONFIRM", 36, xdr(long, long), nil, Op{Kind: KindSession}},
	{"VERIFY", 37, sizeAttr, nil, Op{}},
	{"WRITE", 38, xdr(sid, long, 2, "hello"), xdr(4, 2, uint64(99)), Op{Kind: KindWrite, Flags: Stable | Committed, Offset: long, Count: 4, Verifier: 99}},
	{"RELEASE_LOCKOWNER", 39, owner, nil, Op{Kind: KindSession, Owner: ownerSum}},
	{"BACKCHANNEL_CTL", 40, xdr(0x40000000, 2, 0, authSysBody), nil, Op{Kind: KindSession}},
	{"BIND_CONN_TO_SESSION", 41, xdr(sessionBytes, 3, 0), xdr(sessionBytes, 3, 0), Op{Kind: KindSession}},
	{"EXCHANGE_ID", 42, xdr(long, "id", 1, 0, implID), xdr(long, 1, 1, 0, long, "major", "scope", implID), Op{Kind: KindSession, Owner: serverSum}},
	{"EXCHANGE_ID", 42, xdr(long, "id", 1, 1, someBits, noBits, 0), xdr(long, 1, 1, 1, someBits, noBits, long, "major", "scope", 0), Op{Kind: KindSession, Owner: serverSum}},
	{"CREATE_SESSION", 43, xdr(long, 1, 2, channelAttrs, channelAttrs, 0x40000000, 1, authSysBody), xdr(sessionBytes, 1, 2, channelAttrs, channelAttrs), Op{Kind: KindSession}},
	{"DESTROY_SESSION", 44, sessionBytes, nil, Op{Kind: KindSession}},
	{"FREE_STATEID", 45, sid, nil, Op{Kind: KindSession}},
	{"GET_DIR_DELEGATION", 46, xdr(0, someBits, nfsTime, nfsTime, noBits, noBits), xdr(0, long, sid, someBits, noBits, noBits), Op{}},
	{"GETDEVICEINFO", 47, xdr(sessionBytes, 3, 4096, noBits), xdr(3, "body", noBits), Op{Kind: KindSession}},
	{"GETDEVICELIST", 48, xdr(1, 16, long, long), xdr(long, long, 1, sessionBytes, 1), Op{Kind: KindSession}},
	{"LAYOUTCOMMIT", 49, xdr(long, long, 0, sid, 1, long, 1, nfsTime, 1, ""), xdr(1, long), Op{Kind: KindSetAttr}},
	{"LAYOUTGET", 50, xdr(0, 3, 1, long, long, long, sid, 4096), xdr(1, sid, 1, long, long, 1, 3, "body"), Op{}},
	{"LAYOUTGET", 50, layoutGetArgs, xdr(1, sid, 2, segment(1, fileLayout("a", "b")), segment(4, mirrored)), Op{}},
	{"LAYOUTRETURN", 51, xdr(0, 1, 1, 1, long, long, sid, ""), xdr(1, sid), Op{}},
	{"SECINFO_NO_NAME", 52, xdr(0), xdr(1, 1), Op{Kind: KindSession}},
	{"SEQUENCE", 53, xdr(sessionBytes, 1, 2, 3, 1), xdr(sessionBytes, 1, 2, 63, 9, 0), Op{Kind: KindSession, Offset: 3, Count: 10}},
	{"SEQUENCE", 53, xdr(sessionBytes, 1, 0, 0, 1), xdr(sessionBytes, 1, 0, 7, 63, 0), Op{Kind: KindSession, Count: 8}},
	{"SET_SSV", 54, xdr("ssv", "digest"), xdr("digest"), Op{Kind: KindSession}},
	{"TEST_STATEID", 55, xdr(2, sid, sid), xdr(2, 0, 0), Op{Kind: KindSession}},
	{"WANT_DELEGATION", 56, xdr(0, 1, 1), xdr(0), Op{}},
	{"DESTROY_CLIENTID", 57, xdr(long), nil, Op{Kind: KindSession}},
	{"RECLAIM_COMPLETE", 58, xdr(0), nil, Op{Kind: KindSession}},
	{"ALLOCATE", 59, xdr(sid, long, long), nil, Op{Kind: KindSetAttr}},
	{"COPY", 60, xdr(sid, sid, long, long, long, 1, 1, 1, 1, "host"), xdr(wrote, 1, 1), Op{Kind: KindSetAttr, Flags: Copies | Deferred, Offset: long, Count: long}},
	{"COPY", 60, xdr(sid, sid, long, uint64(4), uint64(5), 1, 1, 0), xdr(0, long, 2, long, 1, 1), Op{Kind: KindSetAttr, Flags: Copies, Offset: 4, Count: 5}},
	{"COPY_NOTIFY", 61, xdr(sid, 3, "tcp", "192.0.2.1.8.1"), xdr(nfsTime, sid, 1, 2, "nfs://host"), Op{}},
	{"DEALLOCATE", 62, xdr(sid, long, long), nil, Op{Kind: KindSetAttr}},
	{"IO_ADVISE", 63, xdr(sid, long, long, 1, 2), xdr(1, 2), Op{}},
	{"LAYOUTERROR", 64, xdr(long, long, sid, 1, sessionBytes, 5, 25), nil, Op{}},
	{"LAYOUTSTATS", 65, xdr(long, long, sid, long, long, long, long, sessionBytes, 1, ""), nil, Op{}},
	{"OFFLOAD_CANCEL", 66, sid, nil, Op{}},
	{"OFFLOAD_STATUS", 67, sid, xdr(long, 1, 0), Op{}},
	{"READ_PLUS", 68, xdr(sid, long, 4096), xdr(0, 3, 0, long, "hello", 1, long, uint64(100), 0, long, "x"), Op{Kind: KindRead, Offset: long, Count: 106}},
	{"SEEK", 69, xdr(sid, long, 1), xdr(0, long), Op{}},
	{"WRITE_SAME", 70, xdr(sid, 2, long, long, long, long, 1, long, "pattern"), wrote, Op{Kind: KindSetAttr}},
	{"CLONE", 71, xdr(sid, sid, long, long, long), nil, Op{Kind: KindSetAttr, Flags: Copies, Offset: long, Count: long}},
	{"GETXATTR", 72, xdr("key"), xdr("value"), Op{}},
	{"SETXATTR", 73, xdr(0, "key", "value"), cinfo, Op{Kind: KindSetAttr, Attr: changed}},
	{"LISTXATTRS", 74, xdr(long, 4096), xdr(long, 2, "key", "other", 1), Op{}},
	{"REMOVEXATTR", 75, xdr("key"), cinfo, Op{Kind: KindSetAttr, Attr: changed}},
}

// between puts the operation after a PUTFH, and before a READLINK that is only
// found if the operation was stepped over exactly.
func (s operationSample) between() (call, reply []byte) {
	return compound(putFH(dirFH), xdr(s.number, s.args), xdr(27)), results(0, done(22), done(s.number, s.results), done(27, "end"))
}

func (s operationSample) check(t *testing.T, c *Call) {
	t.Helper()
	if got := names(c); got != "PUTFH "+s.name+" READLINK" || c.Ops[2].Status != OK || len(c.body.rest()) > 0 {
		t.Fatalf("%s: read as %s, with %d bytes left", s.name, got, len(c.body.rest()))
	}
	if diff := cmp.Diff(s.want, c.Ops[1], cmpopts.IgnoreFields(Op{}, "Proc", "Handle", "encoded", "listing", "joined", "ofNFS", "tie")); diff != "" {
		t.Errorf("%s (-want +got):\n%s", s.name, diff)
	}
}

func TestEveryOperation(t *testing.T) {
	var c Call
	covered := map[int]bool{}
	for _, s := range operationSamples {
		call, reply := s.between()
		mustDecode(t, &c, call, reply, 0)
		s.check(t, &c)
		covered[s.number] = true

		if err := errors.Join(withoutData((*Call).DecodeSkipping, &c, call), withoutData((*Call).DecodeReplySkipping, &c, reply)); err != nil {
			t.Fatalf("%s without its data: %v", s.name, err)
		}
		s.check(t, &c)
	}
	if len(covered) != 73 {
		t.Errorf("the samples cover %d of operations 3 to 75", len(covered))
	}
}

func TestEveryPrefixOfACompoundIsShort(t *testing.T) {
	var c Call
	for _, s := range operationSamples {
		call, reply := s.between()
		for n := range call {
			if err := c.Decode(call[:n]); !errors.Is(err, ErrShort) || c.Main().Kind == KindGetAttr {
				t.Fatalf("%s call cut at %d: %v, %v", s.name, n, c.Main().Proc, err)
			}
		}
		for n := range reply {
			_ = c.Decode(call)
			if err := c.DecodeReply(reply[:n]); !errors.Is(err, ErrShort) || c.Status != OK && c.Status != Unknown {
				t.Fatalf("%s reply cut at %d: %v, %v", s.name, n, c.Status, err)
			}
		}
	}
}

func TestACutSequenceAllowsNoSlots(t *testing.T) {
	var c Call
	reply := results(0, sequenced)
	for cut, want := range map[int]uint64{4: 10, 5: 0} { // Only the flags follow the slots.
		if err := errors.Join(c.Decode(compound(sequence)), c.DecodeReply(reply[:len(reply)-cut])); !errors.Is(err, ErrShort) || c.Ops[0].Count != want {
			t.Errorf("without %d bytes: %d slots, want %d; %v", cut, c.Ops[0].Count, want, err)
		}
	}
}

func TestEveryCallback(t *testing.T) {
	notes := xdr(1, someBits, "note")
	sequence := xdr(11, sessionBytes, 1, 0, 0, 0, 1, sessionBytes, 1, 4, 5)
	var c Call
	for want, tt := range map[string]struct{ args, results, handle []byte }{
		"CB_GETATTR":              {xdr(3, fileFH, someBits), sizeAttr, file},
		"CB_RECALL":               {xdr(4, sid, 0, fileFH), nil, file},
		"CB_LAYOUTRECALL":         {xdr(5, 1, 1, 0, 1, fileFH, long, long, sid), nil, file},
		"CB_NOTIFY":               {xdr(6, sid, fileFH, notes), nil, file},
		"CB_PUSH_DELEG":           {xdr(7, fileFH, 1, sid, 0, anACE), nil, file},
		"CB_RECALL_ANY":           {xdr(8, 0, someBits), nil, nil},
		"CB_RECALLABLE_OBJ_AVAIL": {xdr(9, 0, someBits), nil, nil},
		"CB_RECALL_SLOT":          {xdr(10, 4), nil, nil},
		"CB_WANTS_CANCELLED":      {xdr(12, 1, 0), nil, nil},
		"CB_NOTIFY_LOCK":          {xdr(13, fileFH, owner), nil, file},
		"CB_NOTIFY_DEVICEID":      {xdr(14, notes), nil, nil},
		"CB_OFFLOAD":              {xdr(15, fileFH, sid, 0, wrote), nil, file},
	} {
		call := target{0x40000000, 1, 1}.call("", 1, 0, 3, sequence, tt.args, sequence)
		sequenced := done(11, sessionBytes, 1, 0, 0, 0)
		mustDecode(t, &c, call, results(0, sequenced, xdr(tt.args[:4], 0, tt.results), sequenced), 0)
		if op := c.Main(); names(&c) != "CB_SEQUENCE "+want+" CB_SEQUENCE" || op.Proc.String() != want ||
			string(op.Handle) != string(tt.handle) || !c.Callback() || c.Program.String() != "nfs_cb" {
			t.Errorf("%s: read as %s on %q", want, names(&c), op.Handle)
		}
	}
}

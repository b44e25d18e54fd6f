package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// Operation numbers, from RFC 8881.
const (
	opClose     = 4
	opGetFH     = 10
	opLock      = 12
	opOpen      = 18
	opPutFH     = 22
	opPutRootFH = 24
	opReturn    = 8
	opRecall    = 4
)

var (
	xdr     = wiretest.XDR
	stateID = wiretest.Raw(make([]byte, 16))
)

// operation is one step of a COMPOUND, with the status and result that it gets.
type operation struct {
	number int
	args   wiretest.Raw
	status decode.Status
	result wiretest.Raw
}

func putFH(handle string) operation { return operation{number: opPutFH, args: xdr(handle)} }
func getFH(handle string) operation { return operation{number: opGetFH, result: xdr(handle)} }

// compound sends an NFSv4.1 call. Only its last operation may fail.
func compound(conn *wiretest.Conn, ops ...operation) {
	args, results := xdr("", 1, len(ops)), xdr(uint32(ops[len(ops)-1].status), "", len(ops))
	for _, op := range ops {
		args, results = xdr(args, op.number, op.args), xdr(results, op.number, uint32(op.status), op.result)
	}
	conn.Call(wiretest.NFS, 4, 1, args, results)
}

func openDB(conn *wiretest.Conn, status decode.Status, delegation wiretest.Raw) {
	open := operation{number: opOpen, args: xdr(0, 1, 0, uint64(1), "owner", 0, 0, "db"), status: status}
	if status != decode.OK {
		compound(conn, putFH("root"), open)
		return
	}
	open.result = xdr(stateID, true, uint64(1), uint64(1), 0, 0, delegation)
	compound(conn, putFH("root"), open, getFH("file"))
}

func lockDB(conn *wiretest.Conn, status decode.Status, result wiretest.Raw) {
	const writeLock = 2
	args := xdr(writeLock, false, uint64(0), uint64(10), true, 0, stateID, 0, uint64(1), "locker")
	compound(conn, putFH("file"), operation{opLock, args, status, result})
}

func saved(t *testing.T, c *wiretest.Capture) string {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(t, "nfs.pcap", c.Pcap())
	return " nfs.pcap"
}

func expectAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// contention has two clients meet over one file: its delegation, and then a lock.
func contention() *wiretest.Capture {
	const pause, callbackProgram = 100 * time.Millisecond, 0x40000000
	c := wiretest.New()
	c.Latency = 10 * time.Millisecond
	first, second := c.TCP("192.0.2.11:700", "192.0.2.1:2049"), c.TCP("192.0.2.12:700", "192.0.2.1:2049")
	compound(first, operation{number: opPutRootFH}, getFH("root"))
	openDB(first, decode.Grace, nil)
	c.Sleep(pause)
	openDB(first, decode.OK, xdr(1, stateID, false, 0, 0, 0, "EVERYONE@"))
	openDB(second, decode.Jukebox, nil)
	first.Receive(first.Record(first.CallMessage(99, callbackProgram, 1, 1, xdr("", 1, 0, 1, opRecall, stateID, false, "file"))))
	c.Sleep(c.Latency)
	first.Send(first.Record(wiretest.ReplyMessage(99, xdr(0, "", 1, opRecall, 0))))
	compound(first, putFH("file"), operation{number: opReturn, args: stateID})
	c.Sleep(pause)
	openDB(second, decode.OK, xdr(0))
	lockDB(first, decode.OK, stateID)
	lockDB(second, decode.Denied, xdr(uint64(0), uint64(10), 2, uint64(1), "locker"))
	compound(second, putFH("file"), operation{number: opClose, args: xdr(0, stateID), result: stateID})
	return c
}

func TestContentionIsTold(t *testing.T) {
	file := saved(t, contention())
	expectAll(t, succeed(t, "timeline --width 120 --file db"+file),
		"OPEN, GRACE", "OPEN, got a delegation", "OPEN, DELAY, told to try later, delegated to 192.0.2.11",
		"192.0.2.11 CB_RECALL", "DELEGRETURN", "LOCK, DENIED, held by 192.0.2.11",
		"o open or close", "k taking or waiting for a lock", "! error or retry")
	expectAll(t, succeed(t, "timeline --proc cb_recall,delegreturn"+file), "o open or close")
	expectAll(t, succeed(t, "calls"+file), "DELAY", "nfs_cb.CB_RECALL", "/db  delegation")
	expectAll(t, succeed(t, "--format json"+file), `"DELAY": 1`)
}

func TestEncryptedCompoundsHaveNoMinorVersionOrVerdict(t *testing.T) {
	const authGSS, privacy = 6, 3
	c := wiretest.New()
	conn := c.TCP("192.0.2.11:700", "192.0.2.1:2049")
	for xid := range uint32(5) {
		credential := []byte(xdr(1, 0, xid, privacy, "context"))
		conn.Send(conn.Record(xdr(xid+1, 0, 2, wiretest.NFS, 4, 1, authGSS, credential, authGSS, "checksum", "ciphertext")))
		c.Sleep(time.Millisecond)
		if xid < 4 { // the capture ends before the last reply
			conn.Receive(conn.Record(wiretest.ReplyMessage(xid+1, xdr("ciphertext"))))
		}
	}
	file := saved(t, c)
	expectAll(t, succeed(t, file), "NFSv4/TCP sec=krb5p", "no errors seen", "! 5 calls encrypted by krb5p\n", "most of these calls are encrypted", "NFSv4's operations")
	expectAll(t, succeed(t, "calls --format json"+file), `"minor_version":null,"proc":"COMPOUND","ops":["COMPOUND"],"status":"ENCRYPTED"`)
	if got := execute(t, nil, "diff @healthy"+file); got.code == exitResult || !strings.Contains(got.stderr, "encrypted") {
		t.Errorf("diff gave %+v", got)
	}
}

func TestUnknownOperationIsCounted(t *testing.T) {
	c := wiretest.New()
	compound(c.TCP("192.0.2.11:700", "192.0.2.1:2049"), putFH("file"), operation{number: 200})
	file := saved(t, c)
	expectAll(t, succeed(t, file), "1 call with an unknown NFSv4 operation")
	expectAll(t, succeed(t, "--format json"+file), `"unknown_operation_calls": 1`, `"unreadable_calls": 0`)
}

func TestRowOfACompound(t *testing.T) {
	type row struct {
		Proc  string
		Ops   []string
		Minor int `json:"minor_version"`
	}
	var got row
	if err := json.NewDecoder(strings.NewReader(succeed(t, "calls --format json --proc close @v42-untar-du"))).Decode(&got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(row{"CLOSE", []string{"SEQUENCE", "PUTFH", "GETATTR", "CLOSE"}, 2}, got); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]int{"v3-untar-du": 0, "v40-untar-du": 150, "v42-untar-du": 150} {
		if seen := strings.Count(succeed(t, "timeline --format json @"+name), `"close_seen":true`); seen != want {
			t.Errorf("%s: %d flushes with a CLOSE seen, want %d", name, seen, want)
		}
	}
}

func TestAServerThatCallsAPortmapperIsNoClient(t *testing.T) {
	if out := succeed(t, "--by client @locks"); strings.Contains(out, "\n192.0.2.1 ") {
		t.Errorf("the server has a row:\n%s", out)
	}
}

func TestAWaitForALockIsNoError(t *testing.T) {
	out := succeed(t, "timeline --width 80 @locks")
	expectAll(t, out, "kkkkkkkk", "waiting for a lock")
	if strings.Contains(out, "error or retry") {
		t.Errorf("the lanes show an error:\n%s", out)
	}
}

package flows_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func readAll(t *testing.T, name string) []*flows.Call {
	t.Helper()
	return readFile(t, sample.Path(t, name))
}

func readFile(t *testing.T, path string) []*flows.Call {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader, err := flows.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var calls []*flows.Call
	for {
		call, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return calls
		}
		if err != nil {
			t.Fatal(err)
		}
		calls = append(calls, call)
	}
}

func TestWarningsTellOfACutFile(t *testing.T) {
	c := wiretest.New()
	c.Server("192.0.2.1", "/export").Attach("192.0.2.11").GetAttr("")
	file := c.Pcap()
	for less := range 2 {
		reader, err := flows.NewReader(bytes.NewReader(file[:len(file)-less]))
		if err != nil {
			t.Fatal(err)
		}
		if call, err := reader.Next(); err != nil || (call.Status == decode.NoReply) != (less > 0) {
			t.Fatalf("less %d bytes: %+v, %v", less, call, err)
		}
		_, err = reader.Next()
		got := reader.Warnings()
		if !errors.Is(err, io.EOF) || len(got) != less || less > 0 && !strings.Contains(got[0], "cut short") {
			t.Errorf("less %d bytes: %v, %q", less, err, got)
		}
		if err := reader.Close(); err != nil {
			t.Error(err)
		}
	}
}

// mainOperations has the COMPOUNDs that the kernel does not name after an operation in them.
var mainOperations = map[string]string{
	"OPEN_NOATTR": "OPEN", "SYMLINK": "CREATE", "LOOKUP_ROOT": "PUTROOTFH", "GET_LEASE_TIME": "PUTROOTFH",
	"FSINFO": "GETATTR", "PATHCONF": "GETATTR", "SERVER_CAPS": "GETATTR", "STATFS": "GETATTR",
}

// checkCall holds a call to the kernel's record of it.
func checkCall(t *testing.T, call *flows.Call, truth sample.RPC) {
	t.Helper()
	if truth.Program != fmt.Sprint("nfsv", call.Version) || call.Status == decode.NoReply {
		t.Fatalf("%#x is %v version %d with status %v; the kernel sent %+v", call.XID, call.Program, call.Version, call.Status, truth)
	}
	want := truth.Proc
	switch {
	case call.Version == 4 && call.Auth == decode.AuthGSSPrivacy:
		want = "COMPOUND" // its operations are encrypted
	case call.Version == 4 && mainOperations[want] != "":
		want = mainOperations[want]
	}
	if proc := call.Main().Proc.String(); proc != want {
		t.Fatalf("%#x is %s, not %s", call.XID, proc, want)
	}
	late := call.Time.Sub(time.Unix(0, truth.Start))
	if truth.Duration > 0 && (late < -time.Millisecond || late > truth.Duration+50*time.Millisecond) {
		t.Fatalf("%#x was sent %v into a system call of %v", call.XID, late, truth.Duration)
	}
}

func TestEveryCallIsOneThatTheKernelSent(t *testing.T) {
	for _, name := range sample.Names() {
		t.Run(name, func(t *testing.T) {
			truth, failures := sample.Truth(t, name), 0
			var previous time.Time
			for _, call := range readAll(t, name) {
				if call.Time.Before(previous) {
					t.Fatalf("%#x is out of order", call.XID)
				}
				if previous = call.Time; call.Program != decode.NFS || call.Procedure == 0 {
					continue
				}
				checkCall(t, call, truth[call.XID])
				delete(truth, call.XID)
				if call.Status.Failed() {
					failures++
				}
			}
			for xid, rpc := range truth {
				if (rpc.Program == "nfsv3" || rpc.Program == "nfsv4") && rpc.Proc != "NULL" {
					t.Fatalf("%#x %s is missing", xid, rpc.Proc)
				}
			}
			for _, count := range sample.Counts(t, name) {
				if count.Proc != "NULL" {
					failures -= count.Errors
				}
			}
			if failures != 0 {
				t.Errorf("%+d failures, against the kernel's counters", failures)
			}
		})
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	if _, err := flows.NewReader(strings.NewReader("some text that is no capture at all")); err == nil {
		t.Error("no error")
	}
}

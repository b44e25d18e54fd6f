package main

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// rpcMessage is a call or a reply.
type rpcMessage struct {
	xid   string
	reply bool
}

func framesOfTshark(t *testing.T, path string) map[rpcMessage]uint64 {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), sample.Need(t, "tshark"), "-r", path, "-o", "tcp.try_heuristic_first:TRUE",
		"-Y", "rpc.xid", "-T", "fields", "-e", "frame.number", "-e", "rpc.xid", "-e", "rpc.msgtyp").Output()
	if err != nil {
		t.Fatal(err)
	}
	frames := map[rpcMessage]uint64{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		frame, _ := strconv.ParseUint(fields[0], 10, 64)
		xids := strings.Split(fields[1], ",") // A packet can end several.
		for i, kind := range strings.Split(fields[2], ",") {
			m := rpcMessage{xids[i], kind == "1"}
			frames[m] = cmp.Or(frames[m], frame) // A packet may have been captured twice.
		}
	}
	return frames
}

func TestFramesAreThoseInWhichTsharkShowsTheCalls(t *testing.T) {
	for name, capture := range map[string][]byte{
		"untar":       plainSample(t, "untar-sync"),
		"large calls": plainSample(t, "v41-write-kinds"),
		"nconnect":    plainSample(t, "ipv6-nconnect-any"),
		"cut packets": snapped(t, "untar-sync", 400),
	} {
		path := filepath.Join(t.TempDir(), "capture.pcap")
		writeFile(t, path, capture)
		frames, long, compared := framesOfTshark(t, path), 0, 0
		rows := jsonValues[struct {
			XID   string
			Frame uint64
			First uint64 `json:"first_frame"`
			Reply uint64 `json:"reply_frame"`
		}](t, succeed(t, "calls --format json "+path))
		for _, row := range rows {
			if row.First < row.Frame {
				long++
			}
			call, reply := frames[rpcMessage{row.XID, false}], frames[rpcMessage{row.XID, true}]
			if call == 0 || reply == 0 { // tshark loses its place after some cut packets.
				continue
			}
			compared++
			if row.First > row.Frame || row.Frame != call || row.Reply != reply {
				t.Fatalf("%s: got %+v, but tshark has the frames %d and %d", name, row, call, reply)
			}
		}
		if compared < len(rows)*99/100 || (long == 0) != (name == "cut packets") {
			t.Errorf("%s: %d of %d calls were compared, and %d are shown after their first frame", name, compared, len(rows), long)
		}
	}
}

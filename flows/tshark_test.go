package flows_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// tsharkOperations returns the numbers of the operations in each COMPOUND, by XID.
func tsharkOperations(t *testing.T, path string) map[uint32]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), sample.Need(t, "tshark"), "-r", path, "-o", "tcp.try_heuristic_first:TRUE",
		"-Y", "rpc.msgtyp == 0 && nfs.procedure_v4 == 1",
		"-T", "fields", "-e", "rpc.xid", "-e", "nfs.ops.count", "-e", "nfs.opcode").Output()
	if err != nil {
		t.Fatal(err)
	}
	lists := map[uint32]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		counts, numbers := strings.Split(fields[1], ","), strings.Split(fields[2], ",")
		for i, xid := range strings.Split(fields[0], ",") { // a packet can end several calls
			id, _ := strconv.ParseUint(xid, 0, 32)
			n, _ := strconv.Atoi(counts[i])
			lists[uint32(id)], numbers = fmt.Sprint(numbers[:n]), numbers[n:]
		}
	}
	return lists
}

func TestOperationsEqualThoseOfTshark(t *testing.T) {
	paths := []string{sample.Path(t, "v40-untar-du"), sample.Path(t, "v42-untar-du")}
	public := filepath.Join("..", "..", "shared", "public", "nfstrace-v40.pcap.zst")
	if _, err := os.Stat(public); err == nil { // another project's capture, so not in the repository
		paths = append(paths, public)
	}
	for _, path := range paths {
		want, compounds := tsharkOperations(t, path), 0
		for _, call := range readFile(t, path) {
			if call.Program != decode.NFS || call.Procedure == 0 {
				continue
			}
			compounds++
			var got []uint32
			for i := range call.Ops {
				got = append(got, uint32(call.Ops[i].Proc)&0xffff)
			}
			if fmt.Sprint(got) != want[call.XID] {
				t.Errorf("%s frame %d: %v, but tshark has %s", path, call.Frame, got, want[call.XID])
			}
		}
		if compounds == 0 || compounds != len(want) {
			t.Errorf("%s: %d compounds, but tshark has %d", path, compounds, len(want))
		}
		t.Logf("%s: %d compounds", path, compounds)
	}
}

package decode

import (
	"bytes"
	"slices"
	"testing"
)

var (
	layoutGetArgs = xdr(0, 4, 1, long, long, long, sid, 4096)
	// Two mirrors: one of two stripes, and one whose server has a handle for each of two versions.
	mirrored = xdr(long, 2, 2, dataServer("a"), dataServer("b"), 1, dataServer("c", "d"), 0, 0)
)

func segment(kind int, body []byte) []byte { return xdr(long, long, 2, kind, string(body)) }

func fileLayout(handles ...any) []byte {
	return xdr(sessionBytes, 65536, 0, long, len(handles), xdr(handles...))
}

func dataServer(handles ...any) []byte {
	return xdr(sessionBytes, 1, sid, len(handles), xdr(handles...), "1000", "1000")
}

func TestALayoutListsTheHandlesOfItsDataServers(t *testing.T) {
	for name, c := range map[string]struct {
		segments []byte
		want     string
	}{
		"files":                 {xdr(1, segment(1, fileLayout("a", "b"))), "a b"},
		"files with no handles": {xdr(1, segment(1, fileLayout())), string(file)},
		"flexible files":        {xdr(1, segment(4, mirrored)), "a b c d"},
		"blocks, then files":    {xdr(2, segment(3, mirrored), segment(1, fileLayout("e"))), "e"},
		"a body that is cut":    {xdr(2, segment(4, mirrored[:130]), segment(1, fileLayout("e"))), "a b"},
		"an empty body":         {xdr(1, segment(1, nil)), ""},
	} {
		var call Call
		mustDecode(t, &call, compound(putFH(fileFH), xdr(50, layoutGetArgs)), results(0, done(22), done(50, 1, sid, c.segments)), 0)
		if got := bytes.Join(slices.Collect(call.Main().DataHandles), []byte(" ")); string(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		for range call.Main().DataHandles {
			break // It must not go on.
		}
	}
}

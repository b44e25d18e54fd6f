package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// snapped returns a sample as tcpdump -s would have captured it.
func packetsOf(t *testing.T, name string) (packets []capture.Packet) {
	t.Helper()
	source, err := capture.Open([]string{sample.Path(t, name)}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for p := (capture.Packet{}); source.Next(&p) == nil; {
		p.Data = bytes.Clone(p.Data)
		packets = append(packets, p)
	}
	return packets
}

func snapped(t *testing.T, name string, length int) []byte {
	t.Helper()
	packets := packetsOf(t, name)
	for i, p := range packets {
		packets[i].Data = p.Data[:min(len(p.Data), length)]
	}
	return wiretest.Pcap(packets)
}

func TestShortSnapLengthClaimsOnlyWhatItShows(t *testing.T) {
	for length, tt := range map[int]struct{ want, never string }{
		150: {"not be the whole cause, since most of these calls are cut short", "Nothing stands out"},
		256: {"150 pieces of data, and waited for the server to store each. They averaged 11 KB", "4.0"},
	} {
		var out strings.Builder
		in := bytes.NewReader(snapped(t, "v42-untar-du", length))
		run(t.Context(), []string{"-"}, &process{in, &out, &out, os.Getenv})
		if header, _, _ := strings.Cut(strings.Join(strings.Fields(out.String()), " "), "RUN START"); !strings.Contains(header, tt.want) || strings.Contains(header, tt.never) {
			t.Errorf("cut at %d bytes:\n%s", length, header)
		}
	}
}

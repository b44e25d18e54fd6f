package capture_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// mergedOrder merges files whose packets are named by letters, and returns those in the order read.
func mergedOrder(t *testing.T, seconds map[rune]int64, files ...string) (order string) {
	t.Helper()
	directory := t.TempDir()
	for i, names := range files {
		var packets []capture.Packet
		for _, name := range names {
			packets = append(packets, capture.Packet{Data: []byte{byte(name)}, Length: 1, Link: 1, Time: wiretest.Start + seconds[name]*int64(time.Second)})
		}
		if err := os.WriteFile(filepath.Join(directory, fmt.Sprint(i)), wiretest.Pcap(packets), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	source, err := capture.Open([]string{directory}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for p := new(capture.Packet); source.Next(p) == nil; {
		order += string(p.Data)
	}
	return order
}

func TestAWildStampDoesNotHoldBackItsFile(t *testing.T) {
	seconds := map[rune]int64{'a': 0, 'b': 10, 'c': 20, 'd': 30, 'e': 40, 'f': 50, '+': 3600, '-': -3600}
	for want, files := range map[string][]string{
		"a+bcdef": {"a+bc", "def"},
		"+abcdef": {"+abc", "def"},
		"abcd-ef": {"abc", "d-ef"},
		"abcde-f": {"ace-", "bdf"},
		"abcdef":  {"ace", "bdf"},
	} {
		if got := mergedOrder(t, seconds, files...); got != want {
			t.Errorf("%q: got %s, want %s", files, got, want)
		}
	}
}

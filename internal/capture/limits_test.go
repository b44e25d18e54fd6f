package capture

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestTooManyFilesAreRefused(t *testing.T) {
	_, err := Open(slices.Repeat([]string{"limits.go"}, maxFiles+1), nil, nil)
	if err == nil || !strings.Contains(err.Error(), "over the limit of 100000 files") {
		t.Errorf("got %v", err)
	}
}

// The guard is read alone, as the decoder would clear gigabytes first.
func TestXzLimitsEmptyBlocksWithLargeWindows(t *testing.T) {
	const header = "\xfd7zXZ\x00\x00\x00CRC."
	const block = "\x02\x00\x21\x01\x1e\x00\x00\x00CRC.\x00\x00\x00\x00" // 128 MiB
	for blocks, refused := range map[int]bool{32: false, 34: true} {
		g := &xzGuard{in: bufio.NewReader(strings.NewReader(header + strings.Repeat(block, blocks)))}
		g.step = g.stream
		if _, err := io.ReadAll(g); err == nil || strings.Contains(err.Error(), "too many small blocks") != refused {
			t.Errorf("%d blocks: got %v", blocks, err)
		}
	}
}

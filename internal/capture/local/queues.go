package local

import (
	"bufio"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// maxQueues bounds the mount points that are counted, since containers bring new ones without end.
const maxQueues = 1 << 10

// queues adds up what mountstats counts from the first sample on.
type queues struct {
	file   *os.File
	last   map[string]note.Queue // by device, which mounts of one file system share with their counters
	totals map[string]note.Queue // by mount point
	notes  []byte
}

func (q *queues) sample(mounts []note.Mount) {
	first, now := q.last == nil, map[string]note.Queue{}
	if first {
		q.totals = map[string]note.Queue{}
	}
	var counters map[string]note.Queue
	if q.file != nil && len(mounts) > 0 {
		counters = parseMountStats(io.NewSectionReader(q.file, 0, math.MaxInt64))
	}
	for _, m := range mounts {
		is, found := counters[m.Dir]
		if _, done := now[m.Device]; done || !found {
			continue
		}
		now[m.Device] = is
		was := q.last[m.Device]
		if is.Calls < was.Calls { // Another mount has taken the device's number.
			was = note.Queue{}
		}
		if sum, known := q.totals[m.Dir]; !first && is.Calls > was.Calls && (known || len(q.totals) < maxQueues) {
			q.totals[m.Dir] = note.Queue{
				Dir: safe.UTF8(linux.Unescape(m.Dir)), Calls: sum.Calls + is.Calls - was.Calls, Queued: sum.Queued + is.Queued - was.Queued, OnWire: sum.OnWire + is.OnWire - was.OnWire,
			}
		}
	}
	q.last, q.notes = now, nil
	for _, dir := range slices.Sorted(maps.Keys(q.totals)) {
		q.notes = note.Append(q.notes, q.totals[dir])
	}
}

// parseMountStats sums each mount's procedures, whose lines _print_rpc_iostats in net/sunrpc/stats.c writes.
// The libraries for this file open it by name, which a process that has dropped root cannot.
func parseMountStats(r io.Reader) map[string]note.Queue {
	const calls, queued, onWire = 1, 6, 7
	all, dir, inProcedures := map[string]note.Queue{}, "", false
	for lines := bufio.NewScanner(r); lines.Scan(); {
		words := strings.Fields(lines.Text())
		number := func(at int) int64 {
			n, _ := strconv.ParseInt(words[at], 10, 64) // The kernel wrote it.
			return n
		}
		switch {
		case len(words) > 4 && words[0] == "device":
			dir, inProcedures = safe.UTF8(words[4]), false
			delete(all, dir) // It hides any that was mounted there before.
		case len(words) > 0 && words[0] == "per-op":
			inProcedures = true
		case inProcedures && len(words) > onWire:
			sum := all[dir]
			sum.Calls += uint64(number(calls))
			sum.Queued += number(queued) * int64(time.Millisecond)
			sum.OnWire += number(onWire) * int64(time.Millisecond)
			all[dir] = sum
		}
	}
	return all
}

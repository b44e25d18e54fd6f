package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// These tests put a pause or an error into real traffic, and compare the report with that of the untouched capture.

var (
	upsetSeed  = flag.Uint64("upset.seed", 1, "the seed of the pauses and errors")
	upsetCount = flag.Int("upset.count", 2, "how many pauses, and how many errors, each sample gets")
)

var (
	outageKinds = []string{"server-stall", "network-outage", "mtu-black-hole"}
	errorKinds  = []string{"failing-calls", "write-error", "access-denied", "stale-handle", "mount-refused"}
	faultKinds  = slices.Concat(outageKinds, errorKinds, []string{"server-restart", "state-recovery", "rewrite-loop", "silly-rename"})
)

type listedCall struct {
	XID, Program, Proc, Status, Client, Transport string
	Version, Frame                                int
	Ops                                           []string
	Time, Seconds                                 float64
}

// claims are what the commands say of a capture, in seconds.
type claims struct {
	faults            map[string]float64
	wait              float64
	patterns, savings float64 // summed over the other findings
	predicted         float64 // the most that caching everything would save
}

func claimsOn(t *testing.T, packets []capture.Packet) claims {
	t.Helper()
	path := filepath.Join(t.TempDir(), "upset.pcap")
	writeFile(t, path, wiretest.Pcap(packets))
	report := decoded[struct {
		Wait     float64
		Findings []struct {
			Kind           string
			Seconds, Saves float64
			Budget         budget
		}
	}](t, execute(t, nil, "--format json "+path).stdout)
	c := claims{faults: map[string]float64{}, wait: report.Wait}
	for _, f := range report.Findings {
		if slices.Contains(faultKinds, f.Kind) {
			c.faults[f.Kind] += f.Seconds
		} else { // A client that sleeps until another gives up a lock does wait longer if that other is held up.
			c.patterns, c.savings = c.patterns+f.Seconds-f.Budget["other_clients"], c.savings+f.Saves
		}
	}
	c.predicted = decoded[struct {
		Saved struct{ Most float64 } `json:"seconds_saved"`
	}](t, execute(t, nil, "whatif --format json --mount actimeo=3600,nocto "+path).stdout).Saved.Most
	return c
}

// upset is a sample, with the randomness that is its own.
type upset struct {
	*rand.Rand
	packets []capture.Packet
	calls   []listedCall // those of NFS that succeeded
	before  claims
}

func forEachSample(t *testing.T, test func(*testing.T, *upset)) {
	names := sample.Names()
	for _, name := range sample.Tickets() {
		names = append(names, "tickets/"+name+[]string{"", ".server"}[len(names)%2])
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := &upset{Rand: rand.New(rand.NewPCG(*upsetSeed, uint64(crc32.ChecksumIEEE([]byte(name))))), packets: packetsOf(t, name)}
			for line := range strings.Lines(execute(t, nil, "calls --format json @"+name).stdout) {
				if c := decoded[listedCall](t, line); c.Program == "nfs" && c.Status == "OK" {
					u.calls = append(u.calls, c)
				}
			}
			u.before = claimsOn(t, u.packets)
			test(t, u)
		})
	}
}

// checkNoGrowth allows for calls that another finding now has, or that had none, but not for time that was not there.
func (u *upset) checkNoGrowth(t *testing.T, what string, after claims) {
	t.Helper()
	const rounding = 0.01
	slack := max(u.before.wait-u.before.patterns, 0) + 0.1*u.before.wait + rounding
	if b := u.before; after.patterns > b.patterns+slack || after.savings > b.savings+slack || after.predicted > 1.05*b.predicted+slack {
		t.Errorf("%s:\nbefore %+v\nafter  %+v", what, b, after)
	}
}

func (u *upset) paused(at float64, length time.Duration) []capture.Packet {
	packets := slices.Clone(u.packets)
	for i, p := range packets {
		if float64(p.Time)/1e9 > at {
			packets[i].Time += int64(length)
		}
	}
	return packets
}

func TestAPauseIsAnOutageAndNoPatternPaysForIt(t *testing.T) {
	forEachSample(t, func(t *testing.T, u *upset) {
		for range *upsetCount {
			length := 5 * time.Second << u.IntN(9)
			c := u.calls[u.IntN(len(u.calls))]
			at := c.Time + c.Seconds*(0.1+0.8*u.Float64())
			if at < float64(u.packets[1].Time)/1e9 || at > float64(u.packets[len(u.packets)-2].Time)/1e9 {
				continue // To move the first or last packet alone, and not its TCP timestamp, is to give it a wild stamp.
			}
			what := fmt.Sprintf("a pause of %v in the %s of frame %d, at %.6f", length, c.Proc, c.Frame, at)
			after := claimsOn(t, u.paused(at, length))
			found := 0.0
			for _, kind := range slices.Concat(outageKinds, []string{"server-restart"}) { // A stall next to a restart is part of it.
				found += after.faults[kind] - u.before.faults[kind]
			}
			if found < 0.9*length.Seconds() {
				t.Errorf("%s gives %v", what, after.faults)
			}
			u.checkNoGrowth(t, what, after)
		}
		// This one may fall where no call is open.
		first, last := u.calls[0].Time, u.calls[len(u.calls)-1].Time
		at := first + (last-first)*u.Float64()
		u.checkNoGrowth(t, fmt.Sprintf("a pause at %.6f", at), claimsOn(t, u.paused(at, time.Minute)))
	})
}

// operations are the numbers of the NFSv4 operations that the samples' calls are named after (RFC 7863).
var operations = map[string]int{
	"ACCESS": 3, "CLOSE": 4, "COMMIT": 5, "CREATE": 6, "DELEGRETURN": 8, "GETATTR": 9, "LINK": 11, "LOCK": 12, "LOCKU": 14,
	"LOOKUP": 15, "OPEN": 18, "READ": 25, "READDIR": 26, "REMOVE": 28, "RENAME": 29, "SETATTR": 34, "WRITE": 38,
}

// fail puts a status into a call's reply, in every packet that has it. It returns the first of
// those, or 0 if the reply is sealed or split.
func fail(packets []capture.Packet, c *listedCall, status int) (first int) {
	xid, _ := strconv.ParseUint(c.XID, 0, 32)
	const verifier = 0 // AUTH_NONE
	header := wiretest.XDR(uint32(xid), 1, 0, verifier, "", 0, 0)
	for i := c.Frame; i < len(packets) && float64(packets[i].Time)/1e9 < c.Time+c.Seconds+0.01; i++ {
		at := bytes.Index(packets[i].Data, header)
		if at < 0 {
			continue
		}
		packets[i].Data = bytes.Clone(packets[i].Data)
		result := packets[i].Data[at+len(header)-4:]
		binary.BigEndian.PutUint32(result, uint32(status))
		if c.Version == 3 {
			clear(result[4:min(len(result), 20)]) // No attributes follow.
		} else if op := bytes.Index(result[min(len(result), 12):], wiretest.XDR(operations[c.Proc], 0)); op >= 0 {
			copy(result[8:], wiretest.XDR(slices.Index(c.Ops, c.Proc)+1))
			clear(result[12+op+8 : min(len(result), 12+op+12)])
			copy(result[12+op+4:], wiretest.XDR(status))
		}
		first = cmp.Or(first, i)
	}
	return first
}

// alone reports whether no other call is open at any time in c.
func (u *upset) alone(c *listedCall) bool {
	return !slices.ContainsFunc(u.calls, func(o listedCall) bool {
		return o.Frame != c.Frame && o.Time <= c.Time+c.Seconds && c.Time <= o.Time+o.Seconds
	})
}

func TestAFrequentErrorIsAFindingAndNoPatternPaysForIt(t *testing.T) {
	// PERM, IO, NXIO, ACCES, INVAL, FBIG, NOSPC, ROFS, NAMETOOLONG, DQUOT, BADHANDLE and SERVERFAULT.
	statuses := []int{1, 5, 6, 13, 22, 27, 28, 30, 63, 69, 10001, 10006}
	const frequent = 20
	forEachSample(t, func(t *testing.T, u *upset) {
		byProc := map[string][]listedCall{}
		var keys []string
		for _, c := range u.calls {
			key := c.Client + " " + c.Proc
			if c.Version == 3 || operations[c.Proc] != 0 {
				byProc[key] = append(byProc[key], c)
			}
			if len(byProc[key]) == frequent {
				keys = append(keys, key)
			}
		}
		u.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		for _, key := range keys[:min(len(keys), *upsetCount)] {
			packets, calls, status, failed := slices.Clone(u.packets), byProc[key], statuses[u.IntN(len(statuses))], 0
			slow := map[int]bool{} // These replies come late, so that there is time to be charged to the wrong finding.
			for _, i := range u.Perm(len(calls))[:frequent+u.IntN(len(calls)-frequent+1)] {
				if reply := fail(packets, &calls[i], status); reply > 0 {
					failed++
					slow[reply] = failed <= frequent && u.alone(&calls[i])
				}
			}
			var delay time.Duration
			for i := range packets {
				if slow[i] {
					delay += 200 * time.Millisecond
				}
				packets[i].Time += int64(delay)
			}
			what := fmt.Sprintf("status %d in %d of the %d calls of %s", status, failed, len(calls), key)
			after := claimsOn(t, packets)
			grew := func(kind string) bool {
				cost, found := after.faults[kind]
				earlier, old := u.before.faults[kind]
				return found && (!old || cost > earlier)
			}
			if failed >= frequent && !slices.ContainsFunc(errorKinds, grew) {
				t.Errorf("%s gives %v", what, after.faults)
			}
			u.checkNoGrowth(t, what, after)
		}
	})
}

func TestNoSampleRaisesAFalseAlarm(t *testing.T) {
	broken := map[string]string{
		"disk-full": "write-error", "server-restart": "server-restart", "v42-restart": "server-restart",
		"namespace": "stale-handle", "v42-namespace": "stale-handle", // A program in each uses a directory that is gone.
	}
	forEachSample(t, func(t *testing.T, u *upset) {
		var kinds []string
		for _, kind := range faultKinds {
			if _, found := u.before.faults[kind]; found {
				kinds = append(kinds, kind)
			}
		}
		if got, want := strings.Join(kinds, " "), broken[filepath.Base(t.Name())]; got != want {
			t.Errorf("the faults are %q, want %q", got, want)
		}
	})
}

package model_test

import (
	"maps"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// budgetOf adds up the budgets of the calls of one client.
func budgetOf(r *record, client string) (sum event.Budget) {
	for i := range r.events {
		if ev := &r.events[i]; r.Host(ev.Client).String() == client {
			sum.Add(&ev.Budget)
		}
	}
	return sum
}

// Running a capture also checks that each call's budget adds up to its wait.
func TestBothEndsOfATicketShowTheSameBudget(t *testing.T) {
	for _, name := range sample.Tickets() {
		t.Run(name, func(t *testing.T) {
			atClient, atServer := runSample(t, "tickets/"+name), runSample(t, "tickets/"+name+".server")
			client := atClient.Host(atClient.events[0].Client).String()
			want, got := budgetOf(atClient, client), budgetOf(atServer, client)
			tolerance := want.Total() / 10
			if name == "reordering" { // The client also waits for segments that were overtaken after the server's capture.
				tolerance = want.Total() / 4
			}
			for party := range event.Parties {
				if difference := got[party] - want[party]; max(difference, -difference) > tolerance || tolerance == 0 {
					t.Errorf("%s: %v at the server, but %v at the client", party, time.Duration(got[party]), time.Duration(want[party]))
				}
			}
		})
	}
}

func TestAWidenedWaitApproachesWhatTheKernelMeasured(t *testing.T) {
	for _, c := range []struct {
		capture, truth string
		percent        time.Duration // the least part of the system calls' time
	}{
		{"tickets/far-copy.server", "tickets/far-copy", 80},
		{"tickets/route-change.server", "tickets/route-change", 80},
		// The client's own link is impaired, and only its least delay shows. The latencies alone are a fifth.
		{"lossy", "lossy", 33},
	} {
		truth, syscalls := sample.Truth(t, c.truth), map[int64]time.Duration{}
		var waited, measured time.Duration
		for _, ev := range runSample(t, c.capture).events {
			if rpc := truth[ev.XID]; rpc.Duration > 0 && ev.Waited {
				waited += time.Duration(ev.Wait)
				syscalls[rpc.Start] = rpc.Duration
			}
		}
		for _, took := range syscalls {
			measured += took
		}
		if waited > measured || waited <= measured*c.percent/100 {
			t.Errorf("%s: the calls waited for %v, in system calls that took %v", c.capture, waited, measured)
		}
	}
}

func TestTheCausesOfTickets(t *testing.T) {
	for _, c := range []struct {
		ticket string
		kind   decode.Kind
		want   map[string]int // by the kernel's system call and the model's cause
	}{
		// The first flush of the database comes before anything shows that it is locked.
		{"sqlite-nolock", decode.KindWrite, map[string]int{"fsync sync": 122, "fsync close": 1}},
		{"sqlite-nolock", decode.KindGetAttr, map[string]int{
			"open open": 41, "read invalidated": 39, "stat invalidated": 41, "read open": 2, "stat open": 2,
		}},
		{"rsync-tree", decode.KindWrite, map[string]int{"close close": 120}},
		{"rsync-tree", decode.KindGetAttr, map[string]int{"stat invalidated": 120}},
		{"append-log", decode.KindGetAttr, map[string]int{"open open": 199}},
	} {
		name := "tickets/" + c.ticket
		truth := sample.Truth(t, name)
		for _, capture := range []string{name, name + ".server"} {
			got := map[string]int{}
			for _, ev := range runSample(t, capture).events {
				if ev.Kind == c.kind {
					got[truth[ev.XID].Syscall+" "+ev.Cause.String()]++
				}
			}
			if !maps.Equal(got, c.want) {
				t.Errorf("%s: got %v, want %v", capture, got, c.want)
			}
		}
	}
}

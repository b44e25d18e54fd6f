package jsonreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

func bottleneckJSON(r *report.Report) string {
	if party, slow := r.Bottleneck(); slow {
		return party.String()
	}
	return "none"
}

func budgetJSON(b *event.Budget) (o object) {
	for party := range event.Parties {
		o = append(o, field{party.String(), seconds(b[party])})
	}
	return o
}

func linkJSON(l summary.Link) object {
	known := l.Vantage != event.UnknownVantage
	return object{
		{"client", l.Client.Addr},
		{"client_name", nameOf(l.Client)},
		{"server", l.Server},
		{"nfs_calls", l.Calls},
		{"round_trip", orNull(known, seconds(l.Least))},
		{"longest_round_trip", orNull(known, seconds(l.Most))},
		{"vantage", orNull(known, l.Vantage.String())},
		{"confirmed", known && l.Confirmed},
	}
}

func transferJSON(t *runs.Transfer) any {
	return orNull(t.Calls > 0, object{
		{"bytes", t.Bytes}, {"calls", t.Calls}, {"bytes_per_second", t.Rate()}, {"request_bytes", t.Size()}, {"in_flight", fraction(t.InFlight())},
	})
}

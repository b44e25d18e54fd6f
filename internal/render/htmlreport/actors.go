package htmlreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/report"
)

// actor is a chart.Actor in words.
type actor struct {
	Client   string `json:"client"`
	Process  string `json:"process,omitempty"`
	Obstacle string `json:"obstacle,omitempty"` // It follows the words "waited for".
}

func nameActors(actors []chart.Actor, hosts event.Catalog) []actor {
	named := make([]actor, len(actors))
	for i, a := range actors {
		named[i] = actor{safe.Text(clientName(a.Client, hosts)), safe.Text(processName(a.Process)), safe.Text(obstacle(a, hosts))}
	}
	return named
}

func clientName(id event.HostID, hosts event.Catalog) string {
	if id == 0 {
		return "(other clients)"
	}
	return report.ClientName(hosts.Client(id))
}

func processName(p chart.Process) string {
	switch {
	case p.Others:
		return "(other processes)"
	case p == chart.Process{}:
		return ""
	}
	return report.ProcessIn(p.Command, p.PID, p.Kernel, p.Cgroup)
}

func obstacle(a chart.Actor, hosts event.Catalog) string {
	switch {
	case a.Refused && a.Holder == 0:
		return "a lock whose holder is not known"
	case a.Refused && a.Holder == a.Client:
		return "a lock held by another process on " + clientName(a.Holder, hosts)
	case a.Refused:
		return "a lock held by " + clientName(a.Holder, hosts)
	case a.Holder != 0:
		return "a delegation held by " + clientName(a.Holder, hosts)
	}
	return ""
}

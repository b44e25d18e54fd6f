package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// Roles learns from the calls which hosts are clients and which are servers. It has a row for each host of the model.
type Roles struct{ hosts table.Rows[role] }

type role struct{ client, server bool }

// ClientOf returns the client that a call concerns, and must see every call. Both sides run a portmapper
// and a status monitor, so a server's call to one of those belongs to the client that it called.
func (r *Roles) ClientOf(e *event.Call) event.HostID {
	if e.Program == decode.NFS || e.Program == decode.Mount || e.Program == decode.NLM || e.Is(event.Callback) {
		r.hosts.At(uint32(e.Client)).client = true
		r.hosts.At(uint32(e.Server)).server = true
		return e.Client
	}
	if *r.hosts.At(uint32(e.Client)) == (role{server: true}) {
		return e.Server
	}
	return e.Client
}

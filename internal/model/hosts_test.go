package model

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestAHostKeepsItsNumberAmongMany(t *testing.T) {
	all := newHosts()
	for range 2 {
		for n := range event.HostID(4096) {
			if id := all.id(&exchange.Addr{14: byte(n >> 8), 15: byte(n)}); id != n+1 {
				t.Fatalf("host %d has the number %d", n+1, id)
			}
		}
	}
}

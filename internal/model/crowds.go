package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// defaultNames are those of machines that were never given one, so several may have them.
var defaultNames = []string{"", unnamed, "localhost", "localhost.localdomain"}

// crowd counts the connections that one client uses at once to one server, where no session ties
// them together. With nconnect they are one host's. But they may as well be those of several behind NAT.
type crowd struct {
	opened uint32 // connections so far
	alive  uint32 // those that have been used since the newest began
}

// member is a connection's place in its crowd.
type member struct {
	crowd  *crowd
	opened uint32 // the crowd's, when the connection was last used
}

// count takes a call for a program's work.
func (t *connections) count(c *connection) {
	if c.crowd == nil {
		if t.crowds[c.route] == nil {
			t.crowds.put(c.route, new(crowd))
		}
		c.crowd = t.crowds[c.route]
		*c.crowd = crowd{opened: c.crowd.opened + 1}
	}
	if c.opened == c.crowd.opened {
		return
	}
	c.opened = c.crowd.opened
	c.crowd.alive++
	if host := &t.hosts.all[c.client]; c.crowd.alive > linux.MaxConnections || c.crowd.alive > 1 && slices.Contains(defaultNames, host.name) {
		host.doubtful = true
	}
}

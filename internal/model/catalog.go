package model

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// catalog implements event.Catalog.
type catalog struct {
	event.Files
	model *Model
}

// Catalog returns what explains the numbers in the events.
func (m *Model) Catalog() event.Catalog { return &catalog{m.files.tree, m} }

func (c *catalog) Host(id event.HostID) netip.Addr         { return c.model.hosts.address(id) }
func (c *catalog) Exports() []event.Export                 { return c.model.exports.list }
func (c *catalog) Operations(n event.OpList) []decode.Proc { return c.model.opLists.list(n) }

func (c *catalog) View(id event.ViewID) (event.HostID, event.FileID) {
	v := c.model.files.view(id)
	return v.client, v.file
}

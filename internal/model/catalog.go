package model

import (
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// catalog implements event.Catalog.
type catalog struct {
	event.Files
	model *Model
}

// Catalog returns what explains the numbers in the events.
func (m *Model) Catalog() event.Catalog { return &catalog{m.files.shown, m} }

func (c *catalog) Host(id event.HostID) netip.Addr         { return c.model.hosts.address(id) }
func (c *catalog) Exports() []event.Export                 { return c.model.exports.list }
func (c *catalog) Operations(n event.OpList) []decode.Proc { return c.model.opLists.list(n) }

func (c *catalog) Client(id event.HostID) event.Client { return c.model.hosts.client(id) }
func (c *catalog) ClientAddresses(id event.HostID) []netip.Addr {
	return c.model.hosts.clientAddresses(id)
}
func (c *catalog) ServerAddresses(id event.HostID) []netip.Addr {
	return c.model.hosts.serverAddresses(id)
}

func (c *catalog) View(id event.ViewID) (event.HostID, event.FileID) {
	v := c.model.files.view(id)
	return v.client, v.file
}

func (c *catalog) OnServer() event.Files { return c.model.files.tree }

func (c *catalog) Aliases(id event.FileID, path []byte) (aliases [][]byte) {
	for p := range c.model.files.points.holding(id, path) {
		aliases = append(aliases, p.replaceExport(slices.Clone(path), 0))
	}
	return aliases
}

func (c *catalog) MountPoints() (points []event.MountPoint) {
	for _, p := range c.model.files.points.list {
		points = append(points, p.MountPoint)
	}
	return points
}

func (c *catalog) ExportOf(id event.FileID) event.Share {
	m := c.model
	share := event.Share{Server: m.hosts.address(m.files.tree.Server(id)), Path: m.exports.of(id)}
	if share.Path == "" {
		share.FSID, share.HasFSID = m.files.tree.Servers.FSID(m.files.tree.Volume(id))
	}
	return share
}

package model

import (
	"path"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// maxMachines is how many clients' own captures can be merged with their mounts.
const maxMachines = 200

// machines are the clients on which a capture was taken, and that have told of their mounts. They are numbered from 1.
type machines struct {
	hosts    *hosts
	all      []note.Host
	byClient table.Rows[uint8] // one more than its number, or 0 until that is asked for
	latest   uint8             // the one whose mounts are being told
	run      bool              // see note.Host
}

// tell returns the number of a machine, or 0 if there are too many.
func (t *machines) tell(host note.Host) uint8 {
	at := slices.IndexFunc(t.all, func(known note.Host) bool { return known.ID == host.ID })
	switch {
	case at >= 0:
		t.all[at] = host
	case len(t.all) == maxMachines:
		return 0
	default:
		at, t.all = len(t.all), append(t.all, host)
	}
	t.byClient = table.Rows[uint8]{}
	return uint8(at + 1)
}

// of returns the number of the latest machine that has a client's address, or 0.
func (t *machines) of(client event.HostID) uint8 {
	number := t.byClient.At(uint32(client))
	if *number == 0 {
		*number = 1
		for at, machine := range t.all {
			if slices.Contains(machine.Addresses, t.hosts.address(client)) {
				*number = uint8(at + 2)
			}
		}
	}
	return *number - 1
}

// noteSink applies the notes that come with packets.
type noteSink struct{ *Model }

func (s noteSink) Caller(xid uint32, c *note.Caller) { s.callers.byXID.put(xid, c) }

func (s noteSink) Host(h note.Host) {
	s.machines.latest, s.machines.run = s.machines.tell(h), s.machines.run || h.Run
	s.files.points.lists++
	s.settings.unmountAll(s.machines.latest)
}

func (s noteSink) Mount(told note.Mount) bool {
	m, err := mount.ParseOwn(told)
	if err != nil || s.machines.latest == 0 {
		return false
	}
	addr := exchange.Addr(m.Addr.As16())
	server := s.hosts.id(&addr)
	if !s.files.points.add(server, event.MountPoint{Export: m.Export, Dir: m.Dir}) {
		return false
	}
	s.settings.Adopt(m, s.machines.latest)
	for _, dir := range told.Directories {
		s.files.nameDirectory(server, dir.Handle, path.Join(m.Export, linux.Unescape(dir.Path)))
	}
	return true
}

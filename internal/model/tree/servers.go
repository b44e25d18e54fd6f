package tree

import (
	"cmp"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Servers knows which addresses share their files.
type Servers struct {
	tree  *Tree
	homes []event.HostID // by HostID, as far as any has been joined to another
}

// Home returns the host under which the files of a server are kept. For a server with several addresses, that is one of them.
func (s *Servers) Home(server event.HostID) event.HostID {
	if int(server) < len(s.homes) {
		return s.homes[server]
	}
	return server
}

// Find returns the number of a server's handle, or 0 if it has none yet.
func (s *Servers) Find(server event.HostID, handle []byte) event.FileID {
	server = s.Home(server)
	return event.FileID(s.tree.byHandle.Find(hashOf(server, handle), func(row uint32) bool { return s.tree.is(event.FileID(row), server, handle) }))
}

// FSID returns what its server calls a file system.
func (s *Servers) FSID(v Volume) (fsid uint64, known bool) {
	if v == 0 {
		return 0, false
	}
	return s.tree.volumes.fsids[v-1], true
}

// Join makes one server of two. A handle that both have had stays two files, since calls on each
// have been counted. The one of the lower host gets the other's names, and all later calls.
func (s *Servers) Join(a, b event.HostID) {
	to, from := min(s.Home(a), s.Home(b)), max(s.Home(a), s.Home(b))
	if to == from {
		return
	}
	for len(s.homes) <= int(from) {
		s.homes = append(s.homes, event.HostID(len(s.homes)))
	}
	for host, home := range s.homes {
		if home == from {
			s.homes[host] = to
		}
	}
	s.renameTwins(s.moveFiles(from, to))
}

// moveFiles gives the files of one server to another, and returns those that the other has already.
func (s *Servers) moveFiles(from, to event.HostID) (twins map[event.FileID]event.FileID) {
	t := s.tree
	twins = map[event.FileID]event.FileID{}
	for id := event.FileID(1); id <= t.Last(); id++ {
		f := t.file(id)
		if f.server != from || f.handle == 0 {
			continue
		}
		handle := t.text.Get(f.handle)
		if twin := s.Find(to, handle); twin != 0 {
			twins[id] = twin
			continue
		}
		t.byHandle.Remove(hashOf(from, handle), uint32(id))
		t.byHandle.Add(hashOf(to, handle), uint32(id))
		f.server, f.volume = to, 0
	}
	return twins
}

// renameTwins moves the names of some files, and the names in them, to their twins.
func (s *Servers) renameTwins(twins map[event.FileID]event.FileID) {
	t := s.tree
	for row := range t.links.Last() {
		l := *t.links.At(row + 1)
		dir, dirMoves := twins[l.dir]
		file, fileMoves := twins[l.file]
		if l.gone || !dirMoves && !fileMoves {
			continue
		}
		name := append([]byte(nil), t.text.Get(l.name)...) // The link may be freed.
		if l.dir == 0 {
			t.Mount(file, name)
			continue
		}
		t.unlink(row + 1)
		t.Learn(cmp.Or(dir, l.dir), name, cmp.Or(file, l.file))
	}
}

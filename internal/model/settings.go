package model

import (
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// settings tells which of the given mounts each call went through: by its server, its file's path or
// file system, and its version of NFS. It decides once for a file that has a path.
type settings struct {
	*mount.Settings
	tree     *tree.Tree
	hosts    *hosts
	exports  *exports
	machines *machines

	servers  table.Bits          // those that a table for all has been applied to
	exported table.Bits          // the settings of own mounts whose exports are listed
	byFile   table.Rows[decided] // by FileID
	byVolume sideTable[volumeKey, event.MountID]
	volumes  map[*mount.Mount]tree.Volume // of the roots that the wire has shown

	path       []byte
	candidates []*mount.Mount
}

// basis is what a decision holds for, apart from the file.
type basis struct {
	major     uint8 // of NFS, and never 0
	addresses uint8 // the server's so far, since a mount may name one that it gains
	machine   uint8 // of the client, if the mounts are its own
}

type decided struct {
	basis
	id event.MountID
}

type volumeKey struct {
	basis
	server event.HostID
	volume tree.Volume
}

func (s *settings) keyOf(server event.HostID, volume tree.Volume, major, machine uint8) volumeKey {
	return volumeKey{basis{major, uint8(len(s.hosts.all[server].asServer)), machine}, server, volume}
}

// unmountAll takes the start of a new list of a machine's own mounts.
func (s *settings) unmountAll(machine uint8) {
	if !s.Own {
		return
	}
	for i := range s.Mounts {
		if s.Mounts[i].Machine == machine {
			s.Mounts[i].Unmounted = true
		}
	}
	s.byFile, s.byVolume = table.Rows[decided]{}, nil
}

// namesServer reports whether a mount is known to be of the server at an address, by that or by another of its addresses.
func (s *settings) namesServer(m *mount.Mount, server netip.Addr) bool {
	return m.Addr == server || slices.Contains(s.hosts.all[s.hosts.byAddr[server.As16()]].asServer, m.Addr)
}

// of returns the setting of a call whose file has been located.
func (s *settings) of(h *held) event.MountID {
	switch {
	case len(s.Mounts) == 0:
		return 0
	case s.ForAll:
		if h.IsNFS() && s.servers.Add(uint32(h.Server)) {
			server := s.hosts.address(h.Server)
			s.Servers = append(s.Servers, server)
			s.Named = s.Named || s.namesServer(&s.Mounts[0], server)
		}
		return 0
	case !s.Own:
		return s.ofMachine(h, 0)
	case s.machines.of(h.Client) == 0: // It is another host, on a server or a mirror port.
		return 0
	}
	id := s.ofMachine(h, s.machines.of(h.Client))
	if mounts := s.At(id).Mounts; s.exported.Add(uint32(id)) && len(mounts) > 0 &&
		!slices.ContainsFunc(mounts, func(m *mount.Mount) bool { return m.Export != mounts[0].Export }) {
		s.exports.mounted(h, []byte(mounts[0].Export))
	}
	return id
}

func (s *settings) ofMachine(h *held, machine uint8) event.MountID {
	major := uint8(3) // Only NFSv3 has side protocols.
	if h.IsNFS() && h.Version.Major == 4 || h.Proc.IsOperation() {
		major = 4
	}
	if h.File != 0 {
		return s.ofFile(h.File, major, machine)
	}
	if h.IsNFS() && h.Is(event.Undecoded) { // Any other call without a file belongs to no one mount.
		return s.ofVolume(s.keyOf(h.home, 0, major, machine))
	}
	return 0
}

func (s *settings) ofFile(file event.FileID, major, machine uint8) event.MountID {
	known, key := s.byFile.At(uint32(file)), s.keyOf(s.tree.Server(file), s.tree.Volume(file), major, machine)
	if known.basis == key.basis {
		return known.id
	}
	if dir := s.byFile.Peek(uint32(s.tree.Parent(file))); dir.basis == key.basis && dir.id != 0 && !s.tree.IsDir(file) && key.volume != 0 {
		*known = *dir // Only a directory is the root of a mount.
		return known.id
	}
	if !s.tree.Named(file) {
		return s.ofVolume(key)
	}
	s.path = s.tree.AppendPath(s.path[:0], file)
	id, final := s.ofPath(key)
	if final {
		*known = decided{key.basis, id}
	}
	return id
}

// ofPath decides for the file at s.path. That is not final for a root whose file system is yet to be learned.
func (s *settings) ofPath(key volumeKey) (id event.MountID, final bool) {
	match := s.matchOn(key.server)
	// A mount that was given without its export has an empty one, and every path is within that.
	match.Mounts = s.choose(match.Server, key.basis, func(m *mount.Mount) bool { return within(s.path, m.Export) })
	if len(match.Mounts) == 0 {
		return s.ofOtherPath(key, match), true
	}
	// Of exports inside each other, the deepest is the shortest way to the file.
	deepest := slices.MaxFunc(match.Mounts, func(a, b *mount.Mount) int { return len(a.Export) - len(b.Export) })
	final = true
	for _, m := range match.Mounts {
		if m.Export == string(s.path) {
			final = key.volume != 0
			s.learnVolume(m, key.volume)
		}
		if isOuter(m, deepest) && m.Options.Differs(deepest.Options) != 0 {
			match.Outer = m
		}
	}
	match.Mounts = slices.DeleteFunc(match.Mounts, func(m *mount.Mount) bool { return isOuter(m, deepest) })
	return s.Number(match), final
}

func isOuter(m, deepest *mount.Mount) bool { return m.Export != "" && m.Export != deepest.Export }

// ofOtherPath decides for a file that is in none of the mounts' exports.
func (s *settings) ofOtherPath(key volumeKey, match mount.Match) event.MountID {
	if len(s.choose(match.Server, key.basis, func(m *mount.Mount) bool { return within(m.Export, s.path) })) > 0 {
		return 0 // NFSv4 walks through it on the way to an export.
	}
	if !slices.ContainsFunc(s.exports.list, func(x event.Export) bool { return x.Server == key.server && within(s.path, x.Path) }) {
		return s.ofVolume(key) // The path is from a list of names, which may have it as the client sees it.
	}
	match.Unlisted = s.path
	return s.Number(match)
}

// ofVolume decides for a file with no path. It is in no mount whose root is on another file system,
// as the client makes a mount of its own for each that it crosses into.
func (s *settings) ofVolume(key volumeKey) event.MountID {
	id, ok := s.byVolume[key]
	if !ok {
		match := s.matchOn(key.server)
		match.Mounts = s.choose(match.Server, key.basis, func(m *mount.Mount) bool {
			return key.volume == 0 || s.volumes[m] == 0 || s.volumes[m] == key.volume
		})
		id = s.Number(match)
		s.byVolume.put(key, id)
	}
	return id
}

// matchOn returns a match that has only its server yet.
func (s *settings) matchOn(server event.HostID) mount.Match {
	match := mount.Match{Server: s.hosts.address(server)}
	for i := range s.Mounts {
		if s.namesServer(&s.Mounts[i], match.Server) {
			match.ServerNamed = true
		}
	}
	return match
}

func (s *settings) learnVolume(m *mount.Mount, volume tree.Volume) {
	if s.volumes[m] == 0 {
		s.volumes[m] = volume
		clear(s.byVolume)
	}
}

// choose returns the mounts that fit and name the server, or else those that fit and have no address.
// If some of them can have the version, it returns only those. They are valid until the next call.
func (s *settings) choose(server netip.Addr, on basis, fits func(*mount.Mount) bool) []*mount.Mount {
	found := s.candidates[:0]
	for i := range s.Mounts {
		if m := &s.Mounts[i]; m.Machine == on.machine && !m.Unmounted && (!m.Addr.IsValid() || s.namesServer(m, server)) && fits(m) {
			found = append(found, m)
		}
	}
	s.candidates = found
	found = prefer(found, func(m *mount.Mount) bool { return m.Addr.IsValid() })
	return prefer(found, func(m *mount.Mount) bool { return m.Major == 0 || m.Major == on.major })
}

// prefer keeps the mounts that are better, unless none is.
func prefer(mounts []*mount.Mount, better func(*mount.Mount) bool) []*mount.Mount {
	if !slices.ContainsFunc(mounts, better) {
		return mounts
	}
	return slices.DeleteFunc(mounts, func(m *mount.Mount) bool { return !better(m) })
}

func (s *settings) forget(file event.FileID) {
	s.byFile.Clear(uint32(file))
}

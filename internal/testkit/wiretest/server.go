package wiretest

import (
	"net/netip"
	"path"
	"strings"
)

// Server is an NFSv3 server with a model file system, which keeps handles and
// attributes but no data. Paths are relative to the export, whose root is "".
// Its methods change files from elsewhere, without a packet.
type Server struct {
	capture  *Capture
	address  netip.Addr
	export   string
	root     *file
	lastID   uint64
	verifier uint64
}

type file struct {
	id, size     uint64
	mode, links  uint32
	mtime, ctime int64
	entries      map[string]*file // nil unless it is a directory
}

// Server returns a server at an address such as "192.0.2.1", with one empty export.
func (c *Capture) Server(address, export string) *Server {
	s := &Server{capture: c, address: netip.MustParseAddr(address), export: export, verifier: 1}
	s.root = s.newFile(true)
	return s
}

// AddFile makes a file, and any directories above it that are missing.
func (s *Server) AddFile(name string, size uint64) {
	s.AddDir(path.Dir(name))
	f := s.newFile(false)
	f.size = size
	s.link(name, f)
}

// AddDir makes a directory, and any above it that are missing.
func (s *Server) AddDir(name string) {
	if s.find(name) == nil {
		s.AddDir(path.Dir(name))
		s.link(name, s.newFile(true))
	}
}

// Change modifies a file as another client would: its mtime and ctime move on.
func (s *Server) Change(name string) { s.modify(s.file(name)) }

// ChangeVerifier gives later WRITE and COMMIT replies a new verifier, as a restart does.
func (s *Server) ChangeVerifier() { s.verifier++ }

// Handle returns a file's handle. Servers hand out the same handles in the same order.
func (s *Server) Handle(name string) []byte { return s.file(name).handle() }

func (s *Server) newFile(directory bool) *file {
	s.lastID++
	f := &file{id: s.lastID, mode: 0o644, mtime: s.capture.now, ctime: s.capture.now}
	if directory {
		f.mode, f.size, f.links, f.entries = 0o755, 4096, 1, map[string]*file{}
	}
	return f
}

func (s *Server) find(name string) *file {
	f := s.root
	for part := range strings.SplitSeq(name, "/") {
		if f != nil && part != "" && part != "." {
			f = f.entries[part]
		}
	}
	return f
}

func (s *Server) file(name string) *file {
	f := s.find(name)
	if f == nil {
		panic("wiretest: the server has no " + name)
	}
	return f
}

func (s *Server) parent(name string) *file { return s.file(path.Dir(name)) }

func (s *Server) link(name string, f *file) {
	dir := s.parent(name)
	dir.entries[path.Base(name)] = f
	f.links++
	s.touch(f)
	s.modify(dir)
}

func (s *Server) unlink(name string) {
	dir, f := s.parent(name), s.file(name)
	delete(dir.entries, path.Base(name))
	f.links--
	s.touch(f)
	s.modify(dir)
}

// touch moves ctime on even if the clock stands still, so that every change shows.
func (s *Server) touch(f *file) { f.ctime = max(s.capture.now, f.ctime+1) }

func (s *Server) modify(f *file) {
	s.touch(f)
	f.mtime = f.ctime
}

func (f *file) handle() []byte { return XDR(0x01000601, 0x5eed, f.id) }

// attributes encodes a fattr3.
func (f *file) attributes() Raw {
	const regular, directory, owner, device, fileSystem = 1, 2, 1000, uint64(0), uint64(1)
	kind := regular
	if f.entries != nil {
		kind = directory
	}
	return XDR(kind, f.mode, f.links, owner, owner, f.size, f.size, device, fileSystem, f.id,
		nfsTime(Start), nfsTime(f.mtime), nfsTime(f.ctime))
}

// after encodes a post_op_attr.
func (f *file) after() Raw { return XDR(true, f.attributes()) }

// before encodes a pre_op_attr.
func (f *file) before() Raw { return XDR(true, f.size, nfsTime(f.mtime), nfsTime(f.ctime)) }

func nfsTime(t int64) Raw { return XDR(uint32(t/1e9), uint32(t%1e9)) }

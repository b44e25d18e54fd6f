package wiretest

import (
	"maps"
	"net/netip"
	"path"
	"slices"
)

// Stability is how far a WRITE asks for its data to be stored.
type Stability uint32

// The values of stable_how.
const (
	Unstable Stability = iota
	DataSync
	FileSync
)

// procedure is an NFSv3 procedure (RFC 1813).
type procedure struct {
	number uint32
	absent int // optional attributes in a failed reply, all left out
}

var (
	getAttr     = procedure{1, 0}
	setAttr     = procedure{2, 2}
	lookup      = procedure{3, 1}
	access      = procedure{4, 1}
	read        = procedure{6, 1}
	write       = procedure{7, 2}
	create      = procedure{8, 2}
	mkdir       = procedure{9, 2}
	remove      = procedure{12, 2}
	rename      = procedure{14, 4}
	link        = procedure{15, 3}
	readDirPlus = procedure{17, 1}
	commit      = procedure{21, 2}
)

// Client makes NFSv3 calls on a [Server]'s files. It has no cache: each method
// is exactly one call, which takes effect when it is sent.
type Client struct {
	*Conn
	// Commits is the least stability that WRITE replies report. A Linux server
	// echoes what was asked for; some others always say FileSync.
	Commits Stability

	fs *Server
}

// Mount sends MNT from an address such as "192.0.2.11", which names the
// export's root, and then opens a TCP connection to port 2049.
func (s *Server) Mount(client string) *Client {
	const mountPort, mnt, ok, authSys = 20048, 1, 0, 1
	s.capture.UDP(s.ends(client, mountPort)).
		Call(MOUNT, 3, mnt, XDR(s.export), XDR(ok, s.root.handle(), 1, authSys))
	c := s.Attach(client)
	c.Handshake()
	return c
}

// Attach returns a client that mounted before the capture began: nothing is
// sent. Each call gives another connection, as with nconnect.
func (s *Server) Attach(client string) *Client { return s.Over(s.capture.TCP(s.ends(client, 2049))) }

// Over returns a client that uses conn, for UDP or for chosen ports.
func (s *Server) Over(conn *Conn) *Client { return &Client{Conn: conn, fs: s} }

func (s *Server) ends(client string, port uint16) (from, to string) {
	const firstPort = 700
	s.capture.ports++
	return netip.AddrPortFrom(netip.MustParseAddr(client), firstPort+s.capture.ports).String(),
		netip.AddrPortFrom(s.address, port).String()
}

// do sends a call. execute applies it and encodes what follows the status.
func (c *Client) do(p procedure, args Raw, options []Option, execute func() Raw) *Call {
	call := c.newCall(options)
	result := make(Raw, 4*p.absent)
	if call.status == 0 {
		result = execute()
	}
	return call.send(NFS, 3, p.number, args, XDR(call.status, result))
}

// entry encodes a diropargs3.
func (c *Client) entry(name string) Raw { return XDR(c.fs.parent(name).handle(), path.Base(name)) }

// GetAttr sends GETATTR.
func (c *Client) GetAttr(name string, options ...Option) *Call {
	f := c.fs.file(name)
	return c.do(getAttr, XDR(f.handle()), options, f.attributes)
}

// SetAttr sends a SETATTR that sets a file's times, as utime does.
func (c *Client) SetAttr(name string, options ...Option) *Call {
	const clientTime = 2
	now := XDR(clientTime, nfsTime(c.capture.now))
	return c.setAttr(name, XDR(false, false, false, false, now, now), options, c.fs.modify)
}

// Truncate sends a SETATTR that sets a file's size.
func (c *Client) Truncate(name string, size uint64, options ...Option) *Call {
	return c.setAttr(name, XDR(false, false, false, true, size, 0, 0), options, func(f *file) {
		f.size = size
		c.fs.modify(f)
	})
}

func (c *Client) setAttr(name string, attributes Raw, options []Option, apply func(*file)) *Call {
	const guarded = false
	f := c.fs.file(name)
	return c.do(setAttr, XDR(f.handle(), attributes, guarded), options, func() Raw {
		before := f.before()
		apply(f)
		return XDR(before, f.after())
	})
}

// Lookup sends LOOKUP for the last part of name. A missing file gets NOENT.
func (c *Client) Lookup(name string, options ...Option) *Call {
	const noEntry = 2
	dir, f := c.fs.parent(name), c.fs.find(name)
	if f != nil {
		return c.do(lookup, c.entry(name), options, func() Raw { return XDR(f.handle(), f.after(), dir.after()) })
	}
	call := c.newCall(append([]Option{Status(noEntry)}, options...))
	return call.send(NFS, 3, lookup.number, c.entry(name), XDR(call.status, dir.after()))
}

// Access sends ACCESS, and is granted everything.
func (c *Client) Access(name string, options ...Option) *Call {
	const everything = 0x3f
	f := c.fs.file(name)
	return c.do(access, XDR(f.handle(), everything), options, func() Raw { return XDR(f.after(), everything) })
}

// Read sends READ, and gets zeros up to the end of the file.
func (c *Client) Read(name string, offset uint64, count int, options ...Option) *Call {
	f := c.fs.file(name)
	return c.do(read, XDR(f.handle(), offset, count), options, func() Raw {
		got := min(uint64(count), f.size-min(offset, f.size))
		return XDR(f.after(), uint32(got), offset+got >= f.size, make([]byte, got))
	})
}

// Write sends a WRITE of count zeros.
func (c *Client) Write(name string, offset uint64, count int, how Stability, options ...Option) *Call {
	return c.WriteData(name, offset, make([]byte, count), how, options...)
}

// WriteData sends a WRITE of data.
func (c *Client) WriteData(name string, offset uint64, data []byte, how Stability, options ...Option) *Call {
	f := c.fs.file(name)
	return c.do(write, XDR(f.handle(), offset, len(data), uint32(how), data), options, func() Raw {
		before := f.before()
		f.size = max(f.size, offset+uint64(len(data)))
		c.fs.modify(f)
		return XDR(before, f.after(), len(data), uint32(max(how, c.Commits)), c.fs.verifier)
	})
}

// Commit sends COMMIT for a whole file.
func (c *Client) Commit(name string, options ...Option) *Call {
	f := c.fs.file(name)
	return c.do(commit, XDR(f.handle(), uint64(0), 0), options, func() Raw {
		return XDR(f.before(), f.after(), c.fs.verifier)
	})
}

// Create sends an unchecked CREATE. The name always gets a new, empty file.
func (c *Client) Create(name string, options ...Option) *Call {
	const unchecked = 0
	return c.add(create, name, XDR(unchecked, true, 0o644, false, false, false, 0, 0), options)
}

// Mkdir sends MKDIR.
func (c *Client) Mkdir(name string, options ...Option) *Call {
	return c.add(mkdir, name, XDR(true, 0o755, false, false, false, 0, 0), options)
}

func (c *Client) add(p procedure, name string, how Raw, options []Option) *Call {
	return c.do(p, XDR(c.entry(name), how), options, func() Raw {
		dir, f := c.fs.parent(name), c.fs.newFile(p == mkdir)
		before := dir.before()
		c.fs.link(name, f)
		return XDR(true, f.handle(), f.after(), before, dir.after())
	})
}

// Remove sends REMOVE.
func (c *Client) Remove(name string, options ...Option) *Call {
	return c.do(remove, c.entry(name), options, func() Raw {
		dir := c.fs.parent(name)
		before := dir.before()
		c.fs.unlink(name)
		return XDR(before, dir.after())
	})
}

// Rename sends RENAME. The server allows anything, even a directory into itself.
func (c *Client) Rename(from, to string, options ...Option) *Call {
	return c.do(rename, XDR(c.entry(from), c.entry(to)), options, func() Raw {
		source, target := c.fs.parent(from), c.fs.parent(to)
		sourceBefore, targetBefore := source.before(), target.before()
		if c.fs.find(to) != c.fs.file(from) {
			c.fs.link(to, c.fs.file(from))
			c.fs.unlink(from)
		}
		return XDR(sourceBefore, source.after(), targetBefore, target.after())
	})
}

// Link sends LINK, which gives the file existing another name.
func (c *Client) Link(existing, name string, options ...Option) *Call {
	f, dir := c.fs.file(existing), c.fs.parent(name)
	return c.do(link, XDR(f.handle(), c.entry(name)), options, func() Raw {
		before := dir.before()
		c.fs.link(name, f)
		return XDR(f.after(), before, dir.after())
	})
}

// ReadDirPlus sends READDIRPLUS, and gets the whole directory in name order.
func (c *Client) ReadDirPlus(name string, options ...Option) *Call {
	const cookie, verifier, limit = uint64(0), uint64(0), 1 << 20
	dir := c.fs.file(name)
	return c.do(readDirPlus, XDR(dir.handle(), cookie, verifier, limit, limit), options, func() Raw {
		result := XDR(dir.after(), verifier)
		for i, entry := range slices.Sorted(maps.Keys(dir.entries)) {
			f := dir.entries[entry]
			result = append(result, XDR(true, f.id, entry, uint64(i+1), f.after(), true, f.handle())...)
		}
		const more, end = false, true
		return XDR(result, more, end)
	})
}

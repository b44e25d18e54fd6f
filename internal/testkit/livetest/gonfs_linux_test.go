package livetest

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5"
	nfsclient "github.com/vmware/go-nfs-client/nfs"
	"github.com/vmware/go-nfs-client/nfs/rpc"
	"github.com/vmware/go-nfs-client/nfs/xdr"
	nfsserver "github.com/willscott/go-nfs"
	"github.com/willscott/go-nfs/helpers"
	"github.com/willscott/go-nfs/helpers/memfs"
)

const (
	nfsPort    = 2049
	exportPath = "/run/export"
	fileSize   = 100_000 // many segments
)

// changeable accepts and forgets attributes: the server refuses a CREATE unless it can set them.
type changeable struct{ billy.Filesystem }

func (changeable) Chmod(string, os.FileMode) error            { return nil }
func (changeable) Chown(string, int, int) error               { return nil }
func (changeable) Lchown(string, int, int) error              { return nil }
func (changeable) Chtimes(string, time.Time, time.Time) error { return nil }

// serveGoNFS serves an empty export from memory, with MOUNT and NFS on one port.
func (h *host) serveGoNFS(port uint32) {
	h.tb.Helper()
	files := changeable{memfs.New()}
	must(h.tb, files.MkdirAll("/", 0o755))
	handler := helpers.NewCachingHandler(helpers.NewNullAuthHandler(files), 1024)
	service, portmapper := h.listen(port), h.listen(rpc.PmapPort)
	go func() { _ = nfsserver.Serve(service, handler) }() // fails once the listener is closed
	go func() {
		for {
			conn, err := portmapper.Accept()
			if err != nil {
				return
			}
			go answerGetports(conn, port)
		}
	}()
}

func (h *host) listen(port uint32) (listener net.Listener) {
	h.tb.Helper()
	h.within(func() (err error) {
		listener, err = net.Listen("tcp4", fmt.Sprint(":", port))
		return err
	})
	h.tb.Cleanup(func() { listener.Close() })
	return listener
}

// answerGetports is the portmapper that the client needs and the server lacks.
func answerGetports(conn net.Conn, port uint32) {
	defer conn.Close()
	const lastFragment, reply = 1 << 31, 1
	var call struct{ Mark, XID uint32 }
	for binary.Read(conn, binary.BigEndian, &call) == nil {
		if _, err := io.CopyN(io.Discard, conn, int64(call.Mark&^lastFragment)-4); err != nil {
			return
		}
		// The zeros are: accepted, an empty verifier, success.
		if binary.Write(conn, binary.BigEndian, []uint32{lastFragment | 28, call.XID, reply, 0, 0, 0, 0, port}) != nil {
			return
		}
	}
}

// mounted is go-nfs-client's connection to an export.
type mounted struct {
	tb testing.TB
	*nfsclient.Target
}

// mount makes one NFS call, an FSINFO.
func (h *host) mount(address string) mounted {
	h.tb.Helper()
	m := mounted{tb: h.tb}
	h.within(func() error {
		service, err := nfsclient.DialMount(address)
		if err != nil {
			return err
		}
		defer service.Close()
		m.Target, err = service.Mount(exportPath, rpc.AuthNull)
		return err
	})
	h.tb.Cleanup(func() { m.Close() })
	return m
}

// mountedPair returns two hosts and an open connection from one to the other.
func mountedPair(tb testing.TB) (client, server *host, m mounted) {
	tb.Helper()
	client, server = newPair(tb)
	server.serveGoNFS(nfsPort)
	return client, server, client.mount(serverAddress)
}

// work writes, reads and removes files, and returns the calls that this takes.
func (m mounted) work(files int) calls {
	m.tb.Helper()
	for i := range files {
		name := fmt.Sprint("file", i)
		_, err := m.Create(name, 0o644)
		must(m.tb, err)
		file, err := m.Open(name)
		must(m.tb, err)
		_, err = file.Write(make([]byte, fileSize))
		must(m.tb, err)
		must(m.tb, file.Close())
		_, err = file.Seek(0, io.SeekStart)
		must(m.tb, err)
		_, err = io.ReadFull(file, make([]byte, fileSize))
		must(m.tb, err)
		must(m.tb, m.Remove(name))
	}
	return calls{"CREATE": files, "LOOKUP": files, "WRITE": files, "COMMIT": files, "READ": files, "REMOVE": files}
}

// getattr makes the one call that the client library has no method for.
func (m mounted) getattr(handle []byte) {
	m.tb.Helper()
	const procedure = 1
	reply, err := m.Call(&struct {
		rpc.Header
		Handle []byte
	}{
		rpc.Header{Rpcvers: 2, Prog: nfsclient.Nfs3Prog, Vers: nfsclient.Nfs3Vers, Proc: procedure, Cred: rpc.AuthNull, Verf: rpc.AuthNull},
		handle,
	})
	must(m.tb, err)
	status, err := xdr.ReadUint32(reply)
	must(m.tb, err)
	must(m.tb, nfsclient.NFS3Error(status))
}

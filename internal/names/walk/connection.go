package walk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"

	"github.com/vmware/go-nfs-client/nfs"
	"github.com/vmware/go-nfs-client/nfs/rpc"
	"github.com/vmware/go-nfs-client/nfs/xdr"
)

// Most servers trust only clients that call from a port that needs root.
const firstReservedPort, lastReservedPort = 665, 1023

// service is an RPC program.
type service struct {
	name             string
	program, version uint32
}

// connection makes calls to one service, one at a time and each within a time limit.
type connection struct {
	service
	address  netip.AddrPort
	socket   net.Conn
	replies  *bufio.Reader
	xid      uint32
	auth     rpc.Auth
	timeout  time.Duration
	reserved bool // it comes from a reserved port
}

func (c *connection) describe(err error) error {
	if err == nil {
		return nil
	}
	if callErr, ok := errors.AsType[*os.SyscallError](err); ok {
		err = callErr.Err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it closed the connection")
	}
	return fmt.Errorf("%s at %s: %w", c.name, c.address, err)
}

// within runs work under the time limit. If that or ctx ends it, the error says so.
func (c *connection) within(ctx context.Context, work func(context.Context) error) error {
	late := fmt.Errorf("no answer in %s", c.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, late)
	defer cancel()
	err := work(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded): // A dialler has a timer of its own.
		err = late
	}
	return c.describe(err)
}

func (c *connection) open(ctx context.Context) error {
	return c.within(ctx, func(ctx context.Context) (err error) {
		for port := lastReservedPort; port >= firstReservedPort; port-- {
			c.socket, err = (&net.Dialer{LocalAddr: &net.TCPAddr{Port: port}}).DialContext(ctx, "tcp", c.address.String())
			if !errors.Is(err, syscall.EADDRINUSE) && !errors.Is(err, syscall.EADDRNOTAVAIL) {
				break
			}
		}
		c.reserved = err == nil
		if !c.reserved {
			c.socket, err = new(net.Dialer).DialContext(ctx, "tcp", c.address.String())
		}
		// A server remembers replies by XID and port, so two runs must not start at the same number.
		c.replies, c.xid = bufio.NewReader(c.socket), uint32(time.Now().UnixMicro())
		return err
	})
}

func (c *connection) close() { _ = c.socket.Close() }

// call returns the results of a procedure. After an error other than
// errNoProcedure, the connection can only be closed.
func (c *connection) call(ctx context.Context, procedure uint32, args any) (results io.Reader, _ error) {
	c.xid++
	err := c.within(ctx, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, c.close)()
		header := rpc.Header{Rpcvers: rpcVersion, Prog: c.program, Vers: c.version, Proc: procedure, Cred: c.auth}
		if err := writeCall(c.socket, c.xid, header, args); err != nil {
			return err
		}
		reply, err := readRecord(c.replies)
		if err == nil {
			results, err = resultsOf(reply, c.xid)
		}
		return err
	})
	return results, err
}

// read decodes the next values of a reply.
func (c *connection) read(reply io.Reader, values ...any) error {
	for _, value := range values {
		if xdr.Read(reply, value) != nil {
			return c.describe(errGarbled)
		}
	}
	return nil
}

// status is a server's refusal of one call. MOUNT and NFS share the numbers.
type status uint32

func (s status) denied() bool { return s == nfs.NFS3ErrPerm || s == nfs.NFS3ErrAcces }

func (s status) Error() string {
	switch {
	case s.denied():
		return "permission denied"
	case s == nfs.NFS3ErrNoEnt:
		return "no such file or directory"
	case s == nfs.NFS3ErrNotDir:
		return "not a directory"
	case s == statusBusy:
		return "the server is busy"
	}
	if named, ok := errors.AsType[*nfs.Error](nfs.NFS3Error(uint32(s))); ok {
		return named.ErrorString
	}
	return fmt.Sprintf("error %d", uint32(s))
}

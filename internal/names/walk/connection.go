package walk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/vmware/go-nfs-client/nfs"
	"github.com/vmware/go-nfs-client/nfs/rpc"
	"github.com/vmware/go-nfs-client/nfs/xdr"
)

// Most servers trust only clients that call from a port that needs root.
const firstReservedPort, lastReservedPort = 665, 1023

var (
	errGarbled     = errors.New("its answer is not a valid RPC reply; is that the right port?")
	errNoProcedure = errors.New("it lacks a procedure that is needed")
)

// service is an RPC program.
type service struct {
	name             string
	program, version uint32
}

// connection adds to the library's client what it lacks: a limit on every wait,
// and an error in place of a panic.
type connection struct {
	service
	address  netip.AddrPort
	client   *rpc.Client
	auth     rpc.Auth
	timeout  time.Duration
	reserved bool // it comes from a reserved port
}

func (c *connection) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s at %s: %w", c.name, c.address, explain(err))
}

// explain puts the library's errors, which are only text, in a user's words.
func explain(err error) error {
	if callErr, ok := errors.AsType[*os.SyscallError](err); ok {
		return callErr.Err
	}
	switch text := err.Error(); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it closed the connection")
	case strings.Contains(text, "PROC_UNAVAIL"):
		return errNoProcedure
	case strings.Contains(text, "PROG_UNAVAIL"):
		return errors.New("that port belongs to another service")
	case strings.Contains(text, "PROG_MISMATCH"):
		return errors.New("it does not offer NFSv3; " + useFind)
	case strings.Contains(text, "rejectedStatus"):
		return errors.New("it rejected the credentials; it may want root's reserved port, or Kerberos, in which case " + useFind)
	case strings.HasPrefix(text, "xdr:") || strings.Contains(text, "xid did not match") || strings.Contains(text, "not a reply"):
		return errGarbled
	}
	return err
}

// within runs work that cannot be cancelled, and stops waiting for it in time.
// If it does, abandon gets whatever the work returns later.
func within[T any](ctx context.Context, timeout time.Duration, work func() (T, error), abandon func(T)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %s", timeout))
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome)
	go func() {
		result := outcome{err: errGarbled}
		defer func() {
			_ = recover() // The library panics on a reply that is short or of another RPC version.
			select {
			case done <- result:
			case <-ctx.Done():
				if result.err == nil {
					abandon(result.value)
				}
			}
		}()
		result.value, result.err = work()
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func (c *connection) open(ctx context.Context) error {
	type dialled struct {
		client   *rpc.Client
		reserved bool
	}
	result, err := within(ctx, c.timeout, func() (dialled, error) {
		for port := lastReservedPort; port >= firstReservedPort; port-- {
			client, err := rpc.DialTCP("tcp", &net.TCPAddr{Port: port}, c.address.String())
			if err == nil {
				return dialled{client, true}, nil
			}
			if !errors.Is(err, syscall.EADDRINUSE) && !errors.Is(err, syscall.EADDRNOTAVAIL) {
				break
			}
		}
		client, err := rpc.DialTCP("tcp", nil, c.address.String())
		return dialled{client: client}, err
	}, func(late dialled) { _ = late.client.Close() })
	c.client, c.reserved = result.client, result.reserved
	return c.describe(err)
}

func (c *connection) close() { _ = c.client.Close() }

// call returns the results of a procedure. After an error other than
// errNoProcedure, the connection can only be closed.
func (c *connection) call(ctx context.Context, procedure uint32, args any) (io.Reader, error) {
	message := &struct {
		rpc.Header
		Args any
	}{rpc.Header{Rpcvers: 2, Prog: c.program, Vers: c.version, Proc: procedure, Cred: c.auth}, args}
	reply, err := within(ctx, c.timeout, func() (io.Reader, error) { return c.client.Call(message) }, func(io.Reader) {})
	return reply, c.describe(err)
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

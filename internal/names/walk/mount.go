// Package walk lists an NFSv3 export, read-only. It is the only part of the
// program that sends a packet.
package walk

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/vmware/go-nfs-client/nfs"
	"github.com/vmware/go-nfs-client/nfs/rpc"
	"golang.org/x/time/rate"
)

const useFind = `run find /mnt -xdev -printf '%i %p\n' on a client instead`

var (
	portmapService = service{"the portmapper", rpc.PmapProg, rpc.PmapVers}
	mountService   = service{"the mount service", nfs.MountProg, nfs.MountVers}
	nfsService     = service{"NFS", nfs.Nfs3Prog, nfs.Nfs3Vers}
)

// Options say what to walk, and how.
type Options struct {
	Host, Export    string
	Port, MountPort uint16 // 0 to ask the portmapper
	UID, GID        uint32
	Rate            int           // calls a second; 0 for no limit
	Timeout         time.Duration // for each answer

	portmapPort uint16 // tests cannot have the usual one
}

// ParseTarget splits SERVER:/EXPORT. An IPv6 address may be in brackets.
func ParseTarget(text string) (host, export string, err error) {
	host, export, found := strings.Cut(text, ":/")
	host = strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	if !found || host == "" || host == "nfs" && strings.HasPrefix(export, "/") {
		return "", "", fmt.Errorf("%q is not SERVER:/EXPORT, such as filer:/home or [2001:db8::1]:/home", text)
	}
	if _, err := netip.ParseAddr(host); err != nil && strings.Contains(host, ":") {
		return "", "", fmt.Errorf("%q is not a server's name or address; give a port with --port and --mount-port", host)
	}
	return host, "/" + strings.TrimRight(export, "/"), nil
}

// Export is a mounted export.
type Export struct {
	// Addresses are all those that the server's name stands for.
	Addresses []netip.Addr

	options      Options
	mount, files *connection
	root         []byte
	limiter      *rate.Limiter
	plainOnly    bool // the server refuses READDIRPLUS
	broken       bool // the server is not worth another wait
}

// Mount asks the server for the export's root.
func Mount(ctx context.Context, options Options) (*Export, error) {
	x := &Export{options: options, limiter: rate.NewLimiter(rate.Inf, 1)}
	if options.Rate > 0 {
		x.limiter.SetLimit(rate.Limit(options.Rate))
	}
	if options.portmapPort == 0 {
		x.options.portmapPort = rpc.PmapPort
	}
	var err error
	x.Addresses, err = resolve(ctx, options)
	if err != nil {
		return nil, err
	}
	var server netip.Addr
	for _, server = range x.Addresses {
		x.mount, err = x.connect(ctx, server, mountService, options.MountPort)
		if err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	err = x.askForRoot(ctx)
	if err == nil {
		x.files, err = x.connect(ctx, server, nfsService, options.Port)
	}
	if err != nil {
		x.mount.close()
		return nil, err
	}
	return x, nil
}

// Close takes this host off the server's list of mounts, if it still answers.
func (x *Export) Close(ctx context.Context) {
	if !x.broken {
		_, _ = x.mount.call(ctx, nfs.MountProc3UMNT, x.options.Export) // That list is only advisory.
	}
	x.mount.close()
	x.files.close()
}

func resolve(ctx context.Context, options Options) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(options.Host); err == nil {
		return []netip.Addr{addr.Unmap()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", options.Host)
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	return addresses, err
}

func (x *Export) connect(ctx context.Context, server netip.Addr, s service, port uint16) (_ *connection, err error) {
	if port == 0 {
		port, err = x.askForPort(ctx, server, s)
		if err != nil {
			return nil, fmt.Errorf("%w; give --port and --mount-port, or for a server with only NFSv4, %s", err, useFind)
		}
	}
	c := &connection{service: s, address: netip.AddrPortFrom(server, port), timeout: x.options.Timeout}
	if s != portmapService {
		auth := rpc.NewAuthUnix("nfssniff", x.options.UID, x.options.GID)
		auth.Gids = x.options.GID // The library would add root's group.
		c.auth = auth.Auth()
	}
	return c, c.open(ctx)
}

func (x *Export) askForPort(ctx context.Context, server netip.Addr, s service) (uint16, error) {
	c, err := x.connect(ctx, server, portmapService, x.options.portmapPort)
	if err != nil {
		return 0, err
	}
	defer c.close()
	reply, err := c.call(ctx, rpc.PmapProcGetPort, rpc.Mapping{Prog: s.program, Vers: s.version, Prot: rpc.IPProtoTCP})
	if err != nil {
		return 0, err
	}
	var port uint32
	if err := c.read(reply, &port); err != nil {
		return 0, err
	}
	if port == 0 || port > math.MaxUint16 {
		return 0, c.describe(fmt.Errorf("it knows no TCP port for version %d of %s", s.version, s.name))
	}
	return uint16(port), nil
}

func (x *Export) askForRoot(ctx context.Context) error {
	reply, err := x.mount.call(ctx, nfs.MountProc3MNT, x.options.Export)
	if err != nil {
		return err
	}
	var code uint32
	if err := x.mount.read(reply, &code); err != nil {
		return err
	}
	if code != nfs.MNT3Ok {
		return fmt.Errorf("the server refused the mount: %w%s", status(code), x.mountHint(status(code)))
	}
	if err := x.mount.read(reply, &x.root); err != nil {
		return err
	}
	if !validHandle(x.root) {
		return x.mount.describe(errGarbled)
	}
	return nil
}

func (x *Export) mountHint(s status) string {
	if s.denied() && !x.mount.reserved {
		return "; most servers want a reserved port, so try sudo, and see 'showmount -e' for who may mount what"
	}
	return "; 'showmount -e' tells who may mount what"
}

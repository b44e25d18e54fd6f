// Package ring captures packets from the Linux kernel's packet ring.
package ring

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

const (
	// Any is the name that stands for every interface.
	Any = "any"
	// Link is the pcap link type of every packet: IP with no link header, which
	// is the one form that all interfaces share.
	Link = 101
	// MaxPorts leaves room in the filter for the ports that are followed.
	MaxPorts = 16
)

// Options say what to capture.
type Options struct {
	Interface   string   // a name, or Any
	Ports       []uint16 // TCP or UDP, at either end; none means all IP traffic
	Follow      bool     // also the portmapper, and the ports that NFS's programs turn out to use
	Promiscuous bool
	BufferMiB   int
}

// blockSize divides the buffer. The kernel hands over a block at each timeout however little it holds, and drops
// packets once the reader has them all. So it is the number of blocks that lets a reader pause, at any rate.
// A block also cuts a packet that it cannot hold: offloading makes them of 64 KiB, or with BIG TCP up to 512.
func (o Options) blockSize() int {
	const fewestBlocks, largest = 16, 1 << 20
	size := largest
	for o.BufferMiB<<20 < fewestBlocks*size {
		size /= 2
	}
	return size
}

// String describes the traffic in a message.
func (o Options) String() string {
	where := o.Interface
	if where == Any {
		where = "every interface"
	}
	ports := make([]string, len(o.Ports))
	for i, port := range o.Ports {
		ports[i] = strconv.Itoa(int(port))
	}
	others := ""
	if o.Follow {
		others = " and NFS's other ports"
	}
	switch len(ports) {
	case 0:
		return where + ", all ports"
	case 1:
		return where + ", port " + ports[0] + others
	}
	return where + ", ports " + strings.Join(ports, ", ") + others
}

// checkInterface fails, with the choices, unless name is among those that are up.
func checkInterface(name string, all []net.Interface) error {
	at := slices.IndexFunc(all, func(i net.Interface) bool { return i.Name == name })
	if at >= 0 && all[at].Flags&net.FlagUp != 0 {
		return nil
	}
	choices := []string{Any}
	for _, i := range all {
		if i.Flags&net.FlagUp == 0 {
			i.Name += " (down)"
		}
		choices = append(choices, i.Name)
	}
	if at >= 0 {
		return fmt.Errorf("interface %s is down; the interfaces are %s", name, strings.Join(choices, ", "))
	}
	return fmt.Errorf("no interface is named %q; the interfaces are %s", name, strings.Join(choices, ", "))
}

// dropCount widens the socket's 32-bit total, which a busy host wraps.
type dropCount struct {
	total uint64
	last  uint32
}

func (d *dropCount) update(now uint32) {
	d.total += uint64(now - d.last)
	d.last = now
}

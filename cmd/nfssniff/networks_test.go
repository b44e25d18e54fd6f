package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// behindNAT has some hosts at one address, which all open the same files at once.
func behindNAT(names ...string) []byte {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	var hosts []*wiretest.Client
	for _, name := range names {
		hosts = append(hosts, server.Attach("192.0.2.11"))
		hosts[len(hosts)-1].Machine = name
	}
	for n := range 100 {
		file := fmt.Sprint("file", n)
		server.AddFile(file, 10)
		for _, host := range hosts {
			host.Lookup(file, wiretest.Latency(5*time.Millisecond))
			host.Read(file, 0, 10)
		}
	}
	return c.Pcap()
}

// twoAddresses has a client that spreads its calls over two addresses of one server, which then stalls.
func twoAddresses() []byte {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	paths := []*wiretest.Client{server.Mount("192.0.2.11"), server.Over(c.TCP("192.0.2.11:900", "192.0.2.2:2049").Handshake())}
	for n := range 10 {
		file, a, b := fmt.Sprint("file", n), paths[n%2], paths[1-n%2]
		a.Create(file)
		b.Write(file, 0, 100, wiretest.Unstable)
		a.Commit(file)
	}
	for _, path := range paths {
		path.GetAttr("file0", wiretest.NoWait, wiretest.Latency(8*time.Second))
	}
	return c.Pcap()
}

func TestReportsTellHostsFromAddresses(t *testing.T) {
	named, nameless, trunked := behindNAT("a", "b", "c"), behindNAT("", "", ""), twoAddresses()
	for _, c := range []struct {
		capture     []byte
		line        string
		want, never []string
	}{
		{named, "-", []string{"3 clients share the address 192.0.2.11", "b@192.0.2.11 to 192.0.2.1:"}, []string{"lookupcache", "uncertain", "caches may be wrong"}},
		{named, "--client b@192.0.2.11 -", []string{"b@192.0.2.11 → 192.0.2.1", "200 calls"}, nil},
		{named, "--by client -", []string{"c@192.0.2.11 0.60 s"}, nil},
		{named, "--format json -", []string{`"client_name": "b"`, `"name": "c"`, `"client": "192.0.2.11"`}, []string{`"client": "b`}},
		{named, "calls -", []string{"c@192.0.2.11 192.0.2.1"}, nil},
		{nameless, "-", []string{"This is uncertain: 192.0.2.11 may be several hosts", "findings about its caches may be wrong"}, nil},
		{nameless, "--format json -", []string{`"may_be_several": true`}, nil},
		{trunked, "-", []string{
			"192.0.2.11 → 192.0.2.1:/export", "192.0.2.1 and 192.0.2.2 are one server", "confirmed that all of it is stored", "1. The server stopped answering for 8.00 s",
		}, []string{"<inode"}},
		{trunked, "--server 192.0.2.2 --format json -", []string{`"nfs_calls": 32`, `"files": 10`}, nil},
	} {
		out := strings.Join(strings.Fields(execute(t, bytes.NewReader(c.capture), c.line).stdout), " ")
		for _, want := range c.want {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %q:\n%s", c.line, want, out)
			}
		}
		for _, never := range c.never {
			if strings.Contains(out, never) {
				t.Errorf("%s has %q:\n%s", c.line, never, out)
			}
		}
	}
}

package pipeline

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestNothingToReportIsAnError(t *testing.T) {
	const client, server, nfs = "192.0.2.11:800", "192.0.2.1:2049", 100003
	for want, fill := range map[string]func(*wiretest.Capture){
		"1 NFSv2 call": func(c *wiretest.Capture) { c.UDP(client, server).Call(nfs, 2, 1, make([]byte, 32), nil) },
		"1 NULL call":  func(c *wiretest.Capture) { c.TCP(client, server).Call(nfs, 3, 0, nil, nil) },
		"capture both directions": func(c *wiretest.Capture) {
			c.UDP(client, server).Receive(wiretest.ReplyMessage(7, wiretest.XDR(70)))
		},
		"1 packet of RPC over TLS": func(c *wiretest.Capture) { c.TCP(client, server).Send([]byte{23, 3, 3, 0, 1, 0}) },
		"1 packet of RDMA (RoCE)":  func(c *wiretest.Capture) { c.UDP(client, "192.0.2.1:4791").Send(make([]byte, 16)) },
		"1 packet of RDMA (iWARP, ": func(c *wiretest.Capture) {
			c.TCP("192.0.2.11:40000", "192.0.2.1:20049").Send([]byte("MPA ID Req Frame"))
		},
	} {
		c := wiretest.New()
		fill(c)
		_, err := Report(t.Context(), Job{Input: Memory("x.pcap", c.Pcap())}, ReportOptions{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A filter by port keeps only the first fragment of a datagram.
func TestCallSurvivesItsLostFragments(t *testing.T) {
	const ipAt, kept = 14, 400
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("log", 0)
	server.Over(c.UDP("192.0.2.11:800", "192.0.2.1:2049")).Write("log", 0, 1000, 0)
	packets := slices.Clone(c.Packets())
	call := &packets[0]
	call.Data, call.Length = call.Data[:ipAt+20+kept], ipAt+20+kept
	binary.BigEndian.PutUint16(call.Data[ipAt+2:], 20+kept)
	call.Data[ipAt+6] = 0x20
	r, err := Report(t.Context(), Job{Input: Memory("x.pcap", wiretest.Pcap(packets))}, ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if nfs := r.Summary.NFS; nfs.Ended[exchange.Answered] != 1 || nfs.Malformed != 0 || r.Health.Walk.IncompleteDatagrams != 1 {
		t.Errorf("got %+v, %+v", nfs, r.Health.Walk)
	}
}

// Package flows reads a packet capture and returns its ONC RPC calls, each paired
// with its reply.
//
// It puts TCP streams in order, recognises RPC by its content on any port, and
// recovers what it can from a capture that has lost packets. File data is passed
// over, never copied.
//
// Give the capture to [NewReader], and call [Reader.Next] until it returns [io.EOF].
// Each [Call] holds its operations as package [decode] reads them, whatever the
// version of NFS. Package [github.com/nfssniff/nfssniff/timeline] turns the calls
// into the history of each file.
package flows

import (
	"net/netip"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire"
)

type trail = wire.Trail //nolint:unused // Call embeds it under this unexported name.

// Call is one RPC call with its reply. A call that was sent again under the same
// XID is still one Call. Its Status is decode.NoReply if the capture has no reply.
type Call struct {
	_ struct{} // so that literals name their fields, and more can be added

	decode.Call
	trail //nolint:unused // Package timeline reads it through wire.Arrivals.

	// Client is the NFS client and Server the server, also in the few calls that
	// a server makes to a client.
	Client, Server netip.Addr
	// Time is that of the call's first packet.
	Time time.Time
	// Duration is from Time to the reply's last packet, or 0 if that is unknown.
	Duration time.Duration
	// Frame is the number of the packet in which Wireshark shows the call: its last,
	// or its first if the capture cut its packets short.
	Frame uint64
}

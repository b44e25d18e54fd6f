package wiretest

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// RPC program numbers.
const (
	Portmap = 100000
	NFS     = 100003
	MOUNT   = 100005
)

// Option changes one call.
type Option func(*Call)

// NoWait leaves the clock where it is, so that later calls overlap this one.
// The reply is sent when the clock reaches it.
func NoWait(c *Call) { c.noWait = true }

// NoReply leaves the call unanswered, unless [Call.Reply] answers it later.
func NoReply(c *Call) { c.noReply = true }

// Latency sets how long the reply takes.
func Latency(d time.Duration) Option { return func(c *Call) { c.latency = d } }

// XID chooses the call's XID. Otherwise each call in a capture has its own.
func XID(xid uint32) Option { return func(c *Call) { c.XID = xid } }

// Status makes a call of a [Client] fail with an NFS status, such as 70 for a
// stale handle. The file system is left as it was.
func Status(status uint32) Option { return func(c *Call) { c.status = status } }

// By adds the note of a client's kernel on who caused the call. It must come after any XID.
func By(caller note.Caller) Option {
	return func(c *Call) { c.conn.capture.Notes = note.AppendCall(c.conn.capture.Notes, c.XID, caller.Label()) }
}

// Call is an RPC that has been sent.
type Call struct {
	XID     uint32
	Sent    int64 // when it was first sent
	Replied int64 // when it was last answered; 0 until then

	conn            *Conn
	message, result Raw
	latency         time.Duration
	status          uint32
	noWait, noReply bool
}

// Call sends a call with the encoded args, and a successful reply with result.
func (c *Conn) Call(program, version, procedure uint32, args, result Raw, options ...Option) *Call {
	return c.newCall(options).send(program, version, procedure, args, result)
}

func (c *Conn) newCall(options []Option) *Call {
	c.capture.lastXID++
	call := &Call{XID: c.capture.lastXID, Sent: c.capture.now, conn: c, latency: c.capture.Latency}
	for _, option := range options {
		option(call)
	}
	return call
}

func (c *Call) send(program, version, procedure uint32, args, result Raw) *Call {
	c.message, c.result = c.conn.CallMessage(c.XID, program, version, procedure, args), result
	c.Resend()
	if c.noReply {
		return c
	}
	clock, generation := c.conn.capture, c.conn.generation
	clock.after(c.latency, func() {
		if c.conn.generation == generation {
			c.Reply()
		}
	})
	if !c.noWait {
		clock.Sleep(c.latency + clock.Think)
	}
	return c
}

// Resend sends the call again now, with the same XID. It adds no reply.
func (c *Call) Resend() { c.conn.Send(c.conn.Record(c.message)) }

// Reply sends the reply now.
func (c *Call) Reply() {
	c.Replied = c.conn.capture.now
	c.conn.Receive(c.conn.Record(ReplyMessage(c.XID, c.result)))
}

// CallMessage encodes a call with the connection's credential.
func (c *Conn) CallMessage(xid, program, version, procedure uint32, args Raw) Raw {
	const call, rpcVersion, authSys = 0, 2, 1
	credential := authNone()
	if c.Machine != "" {
		credential = XDR(authSys, []byte(XDR(0, c.Machine, c.UID, c.GID, 0)))
	}
	return XDR(xid, call, rpcVersion, program, version, procedure, credential, authNone(), args)
}

// ReplyMessage encodes a reply that was accepted and executed.
func ReplyMessage(xid uint32, result Raw) Raw {
	const reply, accepted, success = 1, 0, 0
	return XDR(xid, reply, accepted, authNone(), success, result)
}

func authNone() Raw { return XDR(0, "") }

// Record makes a message ready for Send or Receive: over TCP, it adds the record mark.
func (c *Conn) Record(message Raw) Raw {
	if c.protocol == protoUDP {
		return message
	}
	return XDR(1<<31|uint32(len(message)), message)
}

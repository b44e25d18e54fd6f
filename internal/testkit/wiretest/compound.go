package wiretest

import "fmt"

// Operation is one operation of an NFSv4 COMPOUND, with its result.
type Operation struct {
	Number        int
	Args, Results Raw
	Status        uint32
}

// Failing returns the operation with a status, at which the server stops.
func (o Operation) Failing(status uint32) Operation {
	o.Status, o.Results = status, nil
	return o
}

// Compound sends an NFSv4.2 call. It begins with a SEQUENCE if the connection has a Session.
func (c *Conn) Compound(ops []Operation, options ...Option) *Call {
	const sequence, slot, highest = 53, 0, 63
	if c.Session != "" {
		request := XDR(SessionID(c.Session), c.capture.lastXID, slot)
		ops = append([]Operation{{sequence, XDR(request, slot, false), XDR(request, highest, highest, 0), 0}}, ops...)
	}
	args, results := encodeOperations(ops)
	return c.Call(NFS, 4, 1, XDR("", 2, args), results, options...)
}

// Callback sends a CB_COMPOUND from the server over the same connection, which the client answers at once.
func (c *Conn) Callback(ops ...Operation) {
	const program, minor, identifier = 0x40000000, 2, 0
	c.capture.lastXID++
	args, results := encodeOperations(ops)
	c.Receive(c.Record(c.CallMessage(c.capture.lastXID, program, 1, 1, XDR("", minor, identifier, args))))
	c.Send(c.Record(ReplyMessage(c.capture.lastXID, results)))
}

func encodeOperations(ops []Operation) (args, results Raw) {
	status, done := uint32(0), 0
	for _, op := range ops {
		args = XDR(args, op.Number, op.Args)
		if status == 0 {
			results, status = XDR(results, op.Number, op.Status, op.Results), op.Status
			done++
		}
	}
	return XDR(len(ops), args), XDR(status, "", done, results)
}

// SessionID pads a name to the 16 bytes of a session's ID.
func SessionID(name string) Raw { return Raw(fmt.Sprintf("%-16s", name)) }

// StateID makes a state from a name of up to 12 bytes.
func StateID(name string) Raw { return XDR(1, Raw(fmt.Sprintf("%-12s", name))) }

// On puts a PUTFH in front of operations.
func On(handle string, ops ...Operation) []Operation {
	return append([]Operation{{Number: 22, Args: XDR(handle)}}, ops...)
}

// GetAttr4 is a GETATTR of a regular file's type, change attribute and inode number.
func GetAttr4(inode, change uint64) Operation {
	asked := XDR(1, 1<<1|1<<3|1<<20)
	return Operation{Number: 9, Args: asked, Results: XDR(asked, []byte(XDR(1, change, inode)))}
}

// Lookup4 is a LOOKUP, and a GETFH that gives the name itself as the file's handle.
func Lookup4(name string) []Operation {
	return []Operation{{Number: 15, Args: XDR(name)}, {Number: 10, Results: XDR(name)}}
}

// Write4 is an unstable WRITE of count zeros.
func Write4(offset uint64, count int, verifier uint64) Operation {
	return Operation{Number: 38, Args: XDR(StateID(""), offset, 0, make([]byte, count)), Results: XDR(count, 0, verifier)}
}

// Commit4 is a COMMIT of a whole file.
func Commit4(verifier uint64) Operation {
	return Operation{Number: 5, Args: XDR(uint64(0), 0), Results: XDR(verifier)}
}

// Close4 is a CLOSE.
func Close4() Operation { return Operation{Number: 4, Args: XDR(0, StateID("")), Results: StateID("")} }

package decode

// Call is one RPC call and, after DecodeReply, its results. Its operations point
// into both records, which must stay unchanged while they are in use.
// The zero Call is ready for Decode.
type Call struct {
	Header
	Minor  uint32 // NFSv4's minor version
	Status Status // of the whole call
	Ops    []Op   // one in NFSv3, and those of the COMPOUND in NFSv4; see Main

	authStat uint32 // see AuthError
	record   []byte // see Machine
	body     cursor // kept here because one on the stack would escape through the tables

	// Of a COMPOUND.
	main    int    // the index of Main
	named   int    // how many operations the call named
	partial bool   // it had more, which could not be read
	names   []byte // see joinNames
}

// Decode resets c and reads a call into it, reusing Ops. Even after an error,
// c has at least one Op, which holds what was readable. If a COMPOUND's main
// operation may be in the part that was not, a last Op named COMPOUND stands for it.
func (c *Call) Decode(record []byte) error { return c.DecodeSkipping(record, 0) }

// DecodeReply reads the reply to c into the same Ops, and keeps whatever came
// before an error. Status is Unknown if the record does not hold it. If a read
// or write is cut before the count of bytes moved, Count stays as asked.
// It is for the caller to match the reply to the call, by the XID that begins both.
func (c *Call) DecodeReply(record []byte) error { return c.DecodeReplySkipping(record, 0) }

// DecodeSkipping is Decode for a record that lacks its first skipped runs of file data; see FileData.
func (c *Call) DecodeSkipping(record []byte, skipped int) error {
	c.Minor, c.Status, c.record = 0, NoReply, record
	op := c.resetOps()
	args, err := ParseHeader(&c.Header, record)
	if err != nil && (len(record) < flavorAt || c.Program == 0) { // Not even the procedure is known.
		return err
	}
	proc := c.procedure()
	op.Proc, op.Kind = c.proc(), proc.kind
	if err != nil || !c.hasBody() {
		return err
	}
	if c.Auth == AuthGSSPrivacy {
		return ErrUnsupported
	}
	body := &c.body
	body.reset(record[args:], skipped)
	c.unwrap(body)
	if c.isCompound() {
		c.readCompound(body)
	} else if proc.args != nil {
		proc.args(body, op)
	}
	return body.err
}

// DecodeReplySkipping is DecodeReply for a record that lacks its first skipped runs of file data.
func (c *Call) DecodeReplySkipping(record []byte, skipped int) error {
	c.body.reset(record, skipped)
	c.Status = c.readResults(&c.body, c.Main())
	return c.body.err
}

func (c *Call) readResults(body *cursor, op *Op) Status {
	body.take(4) // XID
	if body.uint32() != messageReply {
		body.fail(ErrMalformed)
	}
	op.Status = c.readReply(body)
	if op.Status == authError {
		c.authStat = wordAt(body.data, body.at)
	}
	if op.Status != OK || !c.hasBody() {
		return op.Status
	}
	if c.Auth == AuthGSSPrivacy {
		op.Status = Encrypted
		body.fail(ErrUnsupported)
		return op.Status
	}
	c.unwrap(body)
	if c.isCompound() {
		op.Status = NoReply // That stands unless the server came as far.
		return c.readCompoundResults(body)
	}
	proc := c.procedure()
	if proc.status != nil {
		op.Status = proc.status(body)
	}
	if proc.results != nil && body.err == nil {
		proc.results(body, op)
	}
	return op.Status
}

// Main returns the operation that best stands for the call. It is never nil.
// In a COMPOUND it is the one that does the work: a GETATTR only if there is no other.
func (c *Call) Main() *Op {
	if c.main >= len(c.Ops) {
		return c.resetOps()
	}
	return &c.Ops[c.main]
}

// Callback reports whether the NFS server made the call, and its client answers.
func (c *Call) Callback() bool {
	return c.Program == NLM && nlmFromServer(c.Procedure) || c.Program.isCallback()
}

// Machine returns the host name in an AuthSys credential, which the client chooses freely. It is empty for any other.
func (c *Call) Machine() []byte {
	if c.Auth != AuthSys || len(c.record) < credentialAt+4 {
		return nil
	}
	return (&cursor{data: c.record[credentialAt+4:]}).opaque(maxAuth) // It follows a stamp.
}

// authStats are the names of auth_stat, from RFC 5531 and RFC 2203.
var authStats = map[uint32]string{
	1: "AUTH_BADCRED", 2: "AUTH_REJECTEDCRED", 3: "AUTH_BADVERF", 4: "AUTH_REJECTEDVERF", 5: "AUTH_TOOWEAK",
	6: "AUTH_INVALIDRESP", 7: "AUTH_FAILED", 13: "RPCSEC_GSS_CREDPROBLEM", 14: "RPCSEC_GSS_CTXPROBLEM",
}

// AuthError returns why the server rejected the call's credential, such as "AUTH_TOOWEAK".
// It is empty if the server did not, or if its reason is cut off or unknown.
func (c *Call) AuthError() string {
	if c.Status != authError {
		return ""
	}
	return authStats[c.authStat]
}

// resetOps leaves one blank operation in c, and returns it.
func (c *Call) resetOps() *Op {
	if cap(c.Ops) == 0 {
		c.Ops = make([]Op, 1)
	}
	c.Ops, c.main, c.named, c.partial = c.Ops[:1], 0, 0, true
	op := &c.Ops[0]
	*op = Op{}
	op.Status = NoReply
	return op
}

// hasBody reports whether the procedure's own arguments and results follow the headers.
func (h *Header) hasBody() bool {
	return h.Procedure != 0 && h.Auth != AuthGSSControl
}

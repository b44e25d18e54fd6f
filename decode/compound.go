package decode

// maxOperations is how many operations of a COMPOUND are read. Linux sends at most 8.
const maxOperations = 128

func (h *Header) isCompound() bool {
	if h.Program == NFS {
		return h.Version == 4 && h.Procedure == compoundProcedure
	}
	return h.Program.isCallback() && h.Procedure == compoundProcedure && h.procedure() != &unknownProcedure
}

// compoundHead reads a COMPOUND's arguments as far as its operations.
func (h *Header) compoundHead(c *cursor) (minor, count uint32) {
	c.name() // tag
	minor = c.uint32()
	if h.Program != NFS {
		c.take(4) // callback identifier
	}
	return minor, c.uint32()
}

// readCompound replaces c.Ops, which holds the COMPOUND itself, with its operations.
func (c *Call) readCompound(body *cursor) {
	var count uint32
	c.Minor, count = c.compoundHead(body)
	c.Ops = c.Ops[:0]
	for ; count > 0 && body.err == nil; count-- {
		op, how := c.addOperation(body)
		switch {
		case op == nil:
			count++ // This one is unread too.
		case how == nil:
			body.fail(ErrUnsupported)
		case how.args != nil:
			how.args(body, op)
		}
	}
	c.named, c.partial = len(c.Ops), count > 0 || len(c.Ops) == 0 && body.err != nil
	if c.Program == NFS {
		c.joinNames()
	}
	c.arrange(c.partial)
}

// addOperation reads an operation's number. The second result is nil if that is not known.
func (c *Call) addOperation(body *cursor) (*Op, *operation) {
	number := body.uint32()
	if len(c.Ops) == maxOperations {
		body.fail(ErrMalformed)
	}
	if body.err != nil {
		return nil, nil
	}
	c.Ops = append(c.Ops, Op{Proc: c.proc().operation(number), Status: NoReply})
	op, how := &c.Ops[len(c.Ops)-1], findOperation(c.Program != NFS, number)
	if how != nil {
		op.Kind = how.kind
	}
	return op, how
}

// arrange gives the operations their handles, and picks the main one. If that may
// be among those unread, the COMPOUND itself is added to stand for them.
func (c *Call) arrange(unread bool) {
	best := rankFrame - 1
	for i := range c.Ops {
		number, r := c.Ops[i].Proc.number(), rankWork
		if how := findOperation(c.Program != NFS, number); how != nil {
			r = how.rank
		}
		// Of several LOOKUPs, the last leads to the file.
		if r > best || r == best && number == opLookup {
			c.main, best = i, r
		}
	}
	if len(c.Ops) == 0 || unread && best < rankRider {
		c.main = len(c.Ops)
		c.Ops = append(c.Ops, Op{Proc: c.proc(), Status: NoReply})
	}
	if c.Program == NFS {
		c.followHandles()
	}
}

// readCompoundResults reads the results of the operations that the server ran.
// They also name the operations that a cut call hid.
func (c *Call) readCompoundResults(body *cursor) Status {
	status := nfsStatus(body)
	body.name() // tag
	count := body.uint32()
	c.Ops = c.Ops[:c.named]
	for i := 0; uint32(i) < count && body.err == nil; i++ {
		op, how := c.answeredOperation(body, i)
		if op == nil {
			break
		}
		op.Status = nfsStatus(body)
		if op.Status != OK {
			break
		}
		if how == nil {
			body.fail(ErrUnsupported)
		} else if how.results != nil {
			how.results(body, op)
		}
	}
	c.arrange(c.partial && (body.err != nil || status != OK))
	if main := c.Main(); main.Proc == c.proc() {
		main.Status = status
	}
	return status
}

// answeredOperation reads the number in front of result i, and returns its operation.
func (c *Call) answeredOperation(body *cursor, i int) (*Op, *operation) {
	if i == len(c.Ops) && c.partial {
		return c.addOperation(body)
	}
	number := body.uint32()
	if body.err != nil {
		return nil, nil
	}
	if i == len(c.Ops) || number != opIllegal && c.Ops[i].Proc != c.proc().operation(number) {
		body.fail(ErrMalformed)
		return nil, nil
	}
	return &c.Ops[i], findOperation(c.Program != NFS, number)
}

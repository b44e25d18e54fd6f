package decode

// An NFSv4 operation works on the "current" handle, which earlier ones have set.

// movesHandle reports whether op makes another file the current one.
func movesHandle(op *Op) bool {
	switch op.Proc.number() {
	case opPutFH, opPutPubFH, opPutRootFH, opRestoreFH, opLookup, opLookupP, opOpenAttr, opCreate:
		return true
	case opOpen:
		return len(op.Name) > 0
	}
	return false
}

// handleAhead returns the current handle, if ops tell it before they move it. The
// second result reports whether they ask for it.
func handleAhead(ops []Op) (handle []byte, asked bool) {
	for i := 0; i < len(ops) && !movesHandle(&ops[i]); i++ {
		number := ops[i].Proc.number()
		if number == opGetFH || number == opGetAttr && ops[i].Result != nil {
			return ops[i].Result, true
		}
	}
	return nil, false
}

// followHandles gives each operation the handles that it works on, as far as the
// call and its reply show them.
func (c *Call) followHandles() {
	var current, saved []byte
	for i := range c.Ops {
		op := &c.Ops[i]
		switch op.Proc.number() {
		case opPutFH:
			current = op.Handle
			continue
		case opRestoreFH:
			current, op.Handle = saved, saved
			continue
		case opSaveFH:
			saved, op.Handle = current, current
		case opRename, opLink:
			op.Handle, op.ToHandle = saved, current
		case opPutRootFH, opPutPubFH:
		default:
			if op.joined {
				op.DirAttr = Attr{} // It is not that of Handle.
			} else {
				op.Handle = current
			}
		}
		if movesHandle(op) {
			op.Result, _ = handleAhead(c.Ops[i+1:])
			current = op.Result
		} else if op.Result != nil { // It differs if the call was cut before an OPEN's name.
			current, op.Handle = op.Result, op.Result
		}
	}
}

// joinNames handles clients that walk several directories in one call without
// asking for their handles. Each name becomes a path from the last known handle.
func (c *Call) joinNames() {
	c.names = c.names[:0]
	var from, walked []byte
	for i := range c.Ops {
		op := &c.Ops[i]
		number := op.Proc.number()
		if len(walked) > 0 && len(op.Name) > 0 && number != opRename && number != opPutRootFH {
			c.join(op, from, walked)
		}
		if !movesHandle(op) {
			continue
		}
		_, asked := handleAhead(c.Ops[i+1:])
		switch {
		case number == opPutFH:
			from, walked = op.Handle, nil
		case number == opPutRootFH && !asked:
			from, walked = nil, op.Name
		case number == opLookup && !asked && (op.joined || walked == nil && from != nil):
			walked = op.Name
		default:
			from, walked = nil, nil
		}
	}
}

// join puts walked in front of op's name. With no handle, the walk began at the root.
func (c *Call) join(op *Op, from, walked []byte) {
	if len(walked)+1+len(op.Name) > maxName || from == nil && op.Kind != KindLookup {
		return
	}
	start := len(c.names)
	c.names = append(c.names, walked...)
	if walked[len(walked)-1] != '/' {
		c.names = append(c.names, '/')
	}
	c.names = append(c.names, op.Name...)
	op.Handle, op.Name, op.joined = from, c.names[start:len(c.names):len(c.names)], true
	if from == nil {
		op.Kind = KindMount
	}
}

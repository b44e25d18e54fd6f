package decode

// listing says how to read a directory's entries.
type listing struct {
	plus    bool // NFSv3's entries have attributes and handles
	v4      bool
	scratch Entry // kept here because one on the stack would escape through yield
}

// Entries yields a listing's entries in order, "." and ".." included, as far as
// the reply is whole. The Entry is reused, so it is valid only until yield
// returns. An entry without attributes may still have Attr.FileID.
func (o *Op) Entries(yield func(*Entry) bool) {
	c := cursor{data: o.encoded}
	for o.Kind == KindReadDir && o.listing.next(&c) {
		if !yield(&o.listing.scratch) {
			return
		}
	}
}

// next reads an entry into scratch, and reports whether there was a whole one.
func (l *listing) next(c *cursor) bool {
	if !c.bool() {
		return false
	}
	e := &l.scratch
	if l.v4 {
		c.take(8) // cookie
		e.Name, e.Attr = c.name(), Attr{}
		e.Handle = c.attr4(&e.Attr)
		return c.err == nil
	}
	e.Attr = Attr{}
	e.Attr.FileID = c.uint64()
	e.Name, e.Handle = c.name(), nil
	c.take(8) // cookie
	if l.plus {
		c.postOpAttr(&e.Attr)
		e.Handle = c.postOpHandle()
	}
	return c.err == nil
}

func listingResults(c *cursor, op *Op, plus bool) {
	c.postOpAttr(&op.Attr)
	if op.Status != OK {
		return
	}
	op.listing.plus = plus
	listedEntries(c, op)
}

func listing4Results(c *cursor, op *Op) {
	op.listing.v4 = true
	listedEntries(c, op)
}

func listedEntries(c *cursor, op *Op) {
	c.take(8) // cookie verifier
	op.encoded = c.rest()
	for more := true; more; { // The end-of-directory flag follows the entries.
		more = op.listing.next(c)
	}
	if c.bool() {
		op.Flags |= EOF
	}
}

package calllist

const (
	parcels     = 4
	parcelRows  = 512
	parcelBytes = 128 << 10 // of paths
)

// parcel carries rows to the writing goroutine, and its first error back.
type parcel struct {
	rows  []Row
	paths []byte             // behind the rows' paths
	then  func(Writer) error // Flush, End or nil
	err   error
}

// Background is a Writer that formats and writes on a goroutine of its own.
// An error is returned a few parcels late, or by Close.
type Background struct {
	full, free chan *parcel
	current    *parcel
}

// InBackground starts to write to out. The caller must call Close.
func InBackground(out Writer) *Background {
	b := &Background{full: make(chan *parcel, parcels), free: make(chan *parcel, parcels), current: new(parcel)}
	for range parcels - 1 {
		b.free <- new(parcel)
	}
	go b.run(out)
	return b
}

func (b *Background) run(out Writer) {
	defer close(b.free)
	var err error
	for p := range b.full {
		for i := 0; i < len(p.rows) && err == nil; i++ {
			err = out.Write(&p.rows[i])
		}
		if p.then != nil && err == nil {
			err = p.then(out)
		}
		p.rows, p.paths, p.err = p.rows[:0], p.paths[:0], err
		b.free <- p
	}
}

func (b *Background) Write(row *Row) error {
	p := b.current
	start := len(p.paths)
	p.rows, p.paths = append(p.rows, *row), append(p.paths, row.Path...)
	p.rows[len(p.rows)-1].Path = p.paths[start:]
	if len(p.rows) < parcelRows && len(p.paths) < parcelBytes {
		return nil
	}
	return b.send(nil)
}

// Flush has the rows so far passed on, and does not wait for that.
func (b *Background) Flush() error { return b.send(Writer.Flush) }

// End has the output completed, and does not wait for that.
func (b *Background) End() error { return b.send(Writer.End) }

func (b *Background) send(then func(Writer) error) error {
	b.current.then = then
	b.full <- b.current
	b.current = <-b.free
	return b.current.err
}

// Close waits until all that was flushed has been written.
func (b *Background) Close() error {
	close(b.full)
	err := b.current.err
	for p := range b.free {
		err = p.err // the last to return knows the most
	}
	return err
}

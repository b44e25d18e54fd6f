package calllist

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/system/pump"
)

const (
	batches         = 4
	rowsSentAtOnce  = 512
	bytesSentAtOnce = 128 << 10 // of paths

	// patience is how long a writer may hold back its first rows, as a live input has no end to wait for.
	patience = time.Second
)

// batch carries rows to the writing goroutine, and its first error back.
type batch struct {
	rows  []Row
	paths []byte             // behind the rows' paths
	then  func(Writer) error // Flush, End or nil
	err   error
}

// Background is a Writer that formats and writes on a goroutine of its own.
// An error is returned a few batches late, or by Close.
type Background struct {
	batches *pump.Pump[batch]
	done    chan error
	current *batch
}

// InBackground starts to write to out. The caller must call Close.
func InBackground(out Writer) *Background {
	b := &Background{batches: pump.New[batch](batches), done: make(chan error, 1)}
	b.current = b.batches.Empty()
	go b.run(out)
	return b
}

func (b *Background) run(out Writer) {
	var err error
	var overdue <-chan time.Time
	for {
		select {
		case <-overdue:
			err = hurry(out, err)
		case p, open := <-b.batches.Full():
			if !open {
				b.done <- hurry(out, err)
				return
			}
			if overdue == nil && len(p.rows) > 0 {
				overdue = time.After(patience)
			}
			err = p.writeTo(out, err)
			b.batches.Return(p)
		}
	}
}

// writeTo empties the batch. It writes nothing after an earlier error, and returns the first.
func (p *batch) writeTo(out Writer, err error) error {
	for i := 0; i < len(p.rows) && err == nil; i++ {
		err = out.Write(&p.rows[i])
	}
	if p.then != nil && err == nil {
		err = p.then(out)
	}
	p.rows, p.paths, p.err = p.rows[:0], p.paths[:0], err
	return err
}

// hurry has a writer pass on the rows that it holds back, unless there has been an error.
func hurry(out Writer, err error) error {
	if holder, holds := out.(interface{ hurry() error }); holds && err == nil {
		return holder.hurry()
	}
	return err
}

func (b *Background) Write(row *Row) error {
	p := b.current
	start := len(p.paths)
	p.rows, p.paths = append(p.rows, *row), append(p.paths, row.Path...)
	p.rows[len(p.rows)-1].Path = p.paths[start:]
	if len(p.rows) < rowsSentAtOnce && len(p.paths) < bytesSentAtOnce {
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
	b.batches.Send(b.current)
	b.current = b.batches.Empty()
	return b.current.err
}

// Close waits until all that was flushed has been written.
func (b *Background) Close() error {
	b.batches.Close()
	return <-b.done
}

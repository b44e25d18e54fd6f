// Package pump carries batches of work from one goroutine to another. A fixed
// number of batches goes round, so the sender cannot run far ahead of the
// receiver, and nothing is allocated on the way.
package pump

// Pump is a ring of batches between one sender and one receiver. The sender
// takes an Empty batch, fills it and Sends it. The receiver takes it from Full,
// uses it and Returns it. Batches come back in the order in which they were sent.
type Pump[T any] struct {
	full, empty chan *T
	stopped     chan struct{}
}

// New returns a pump with so many batches, each of which is T's zero value.
func New[T any](batches int) *Pump[T] {
	p := &Pump[T]{full: make(chan *T, batches), empty: make(chan *T, batches), stopped: make(chan struct{})}
	for range batches {
		p.empty <- new(T)
	}
	return p
}

// Empty waits for a batch to fill, which is as the receiver left it. It returns
// nil once the receiver has called Stop.
func (p *Pump[T]) Empty() *T {
	select {
	case <-p.stopped:
		return nil
	default:
	}
	select {
	case <-p.stopped:
		return nil
	case batch := <-p.empty:
		return batch
	}
}

// Send passes a batch to the receiver. It never waits, since there is room for every batch.
func (p *Pump[T]) Send(batch *T) { p.full <- batch }

// Close tells the receiver that no more batches will be sent.
func (p *Pump[T]) Close() { close(p.full) }

// Full yields the batches in the order sent, until the sender calls Close.
func (p *Pump[T]) Full() <-chan *T { return p.full }

// Return gives a used batch back to the sender. It never waits.
func (p *Pump[T]) Return(batch *T) { p.empty <- batch }

// Stop tells the sender that no more batches are wanted.
func (p *Pump[T]) Stop() { close(p.stopped) }

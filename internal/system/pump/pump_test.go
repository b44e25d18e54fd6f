package pump

import "testing"

func TestBatchesGoRoundInOrder(t *testing.T) {
	const batches, rounds = 3, 100
	p := New[int](batches)
	go func() {
		defer p.Close()
		for n := range rounds {
			batch := p.Empty()
			*batch = n
			p.Send(batch)
		}
	}()
	received, distinct := 0, map[*int]bool{}
	for batch := range p.Full() {
		if *batch != received {
			t.Fatalf("batch %d came in place %d", *batch, received)
		}
		received++
		distinct[batch] = true
		p.Return(batch)
	}
	if received != rounds || len(distinct) != batches {
		t.Errorf("%d batches came in %d buffers, want %d in %d", received, len(distinct), rounds, batches)
	}
}

func TestStopEndsTheSender(t *testing.T) {
	for _, spare := range []int{0, 1} {
		p := New[int](1 + spare)
		p.Send(p.Empty())
		p.Stop()
		if p.Empty() != nil {
			t.Errorf("with %d to spare, the sender got a batch after Stop", spare)
		}
	}
}

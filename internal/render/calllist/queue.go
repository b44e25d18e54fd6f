package calllist

const chunkRows = 1024

// queue holds rows and gives them back in the order sent. Rows are used again
// with their path buffers, so it allocates only while it grows. The heap is
// written out because container/heap allocates for each element.
type queue struct {
	heap []entry
	free []*Row
}

// entry repeats the row's time and frame, so that most comparisons stay within the heap.
type entry struct {
	since int64
	frame uint64
	row   *Row
}

func (a entry) before(b entry) bool {
	switch {
	case a.since != b.since:
		return a.since < b.since
	case a.frame != b.frame:
		return a.frame < b.frame
	}
	return a.row.seq < b.row.seq
}

// blank returns a row to fill and push.
func (q *queue) blank() *Row {
	if len(q.free) == 0 {
		chunk := make([]Row, chunkRows)
		for i := range chunk {
			q.free = append(q.free, &chunk[i])
		}
	}
	row := q.free[len(q.free)-1]
	q.free = q.free[:len(q.free)-1]
	return row
}

func (q *queue) push(row *Row) {
	q.heap = append(q.heap, entry{})
	q.siftUp(len(q.heap)-1, entry{row.Since, row.Frame, row})
}

// pop removes the earliest row. It is valid until the next call to blank.
func (q *queue) pop() *Row {
	row, n := q.heap[0].row, len(q.heap)-1
	// The last entry is nearly always late, so the gap goes all the way down first.
	gap := 0
	for child := 1; child < n; child = 2*gap + 1 {
		if child+1 < n && q.heap[child+1].before(q.heap[child]) {
			child++
		}
		q.heap[gap], gap = q.heap[child], child
	}
	q.siftUp(gap, q.heap[n])
	q.heap = q.heap[:n]
	q.free = append(q.free, row)
	return row
}

func (q *queue) siftUp(gap int, e entry) {
	for gap > 0 {
		parent := (gap - 1) / 2
		if !e.before(q.heap[parent]) {
			break
		}
		q.heap[gap], gap = q.heap[parent], parent
	}
	q.heap[gap] = e
}

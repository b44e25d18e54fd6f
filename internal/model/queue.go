package model

import "github.com/nfssniff/nfssniff/internal/table"

// timed is a call with the time that orders it.
type timed struct {
	at   int64
	held *held
}

// maxOvertake bounds the search for a late arrival's place in a queue.
const maxOvertake = 1024

// queue is first in, first out, except that it keeps its items in time order.
type queue struct {
	all  []timed
	head int
}

func (q *queue) items() []timed { return q.all[q.head:] }
func (q *queue) len() int       { return len(q.all) - q.head }
func (q *queue) first() timed   { return q.all[q.head] }

// pop also starts to fetch a call that is due soon, which has long left the processor's cache.
func (q *queue) pop() {
	const ahead = 4
	q.head++
	table.Prefetch(q.all[min(q.head+ahead, len(q.all)-1)].held)
}

func (q *queue) insert(item timed) {
	if len(q.all) == cap(q.all) && q.head > len(q.all)/2 {
		q.all, q.head = q.all[:copy(q.all, q.items())], 0
	}
	q.all = append(q.all, item)
	at := len(q.all) - 1
	for stop := max(q.head, at-maxOvertake); at > stop && q.all[at-1].at > item.at; at-- {
		q.all[at] = q.all[at-1]
	}
	q.all[at] = item
}

// endings is a binary heap with the earliest time first. container/heap would
// allocate for each item.
type endings []timed

func (h *endings) push(item timed) {
	*h = append(*h, item)
	for s, at := *h, len(*h)-1; at > 0 && s[at].at < s[(at-1)/2].at; at = (at - 1) / 2 {
		s[at], s[(at-1)/2] = s[(at-1)/2], s[at]
	}
}

func (h *endings) pop() {
	s := *h
	last := len(s) - 1
	s[0], *h = s[last], s[:last]
	for at, child := 0, 1; child < last; at, child = child, 2*child+1 {
		if child+1 < last && s[child+1].at < s[child].at {
			child++
		}
		if s[at].at <= s[child].at {
			return
		}
		s[at], s[child] = s[child], s[at]
	}
}

package model

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAQueueMovesItsItemsOnlyToSaveGrowing(t *testing.T) {
	for _, c := range []struct {
		rule             string
		items, popped    int
		head, atMostRoom int
	}{
		{"it is full and mostly popped", 8, 5, 0, 8},
		{"it is full and half popped", 8, 4, 4, 32},
		{"it has room", 7, 5, 5, 8},
	} {
		q := queue{all: make([]timed, c.items, 8), head: c.popped}
		q.insert(timed{})
		if q.head != c.head || cap(q.all) > c.atMostRoom || q.len() != c.items-c.popped+1 {
			t.Errorf("%s: %d items from %d, with room for %d", c.rule, q.len(), q.head, cap(q.all))
		}
	}
}

func TestEndingsComeEarliestFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for size := range 40 {
		var heap endings
		for _, at := range random.Perm(size) {
			heap.push(timed{at: int64(at)})
		}
		var got []int64
		for ; len(heap) > 0; heap.pop() {
			got = append(got, heap[0].at)
		}
		if len(got) != size || !slices.IsSorted(got) || len(slices.Compact(got)) != size {
			t.Fatalf("%d endings come as %v", size, got)
		}
	}
}

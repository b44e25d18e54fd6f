package metrics

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// spareRows is the room past a table's limit for rows that name no hosts.
const spareRows = 256

// key is a label set in numbers. A table leaves the fields that it does not use
// at zero. The zero key has "other" for every label.
type key struct {
	client, server event.HostID
	program        decode.Program
	proc           decode.Proc
	version        event.Version
	status         decode.Status
}

// labels are values for the first few of labelNames.
type labels [len(labelNames)]string

var labelNames = [...]string{"client", "server", "program", "version", "procedure", "status"}

// How many of labelNames each table has.
const (
	pairLabels  = 2
	callLabels  = 5
	errorLabels = 6
)

type row[V any] struct {
	labels *labels
	totals V
}

// table holds totals by label set. Rows are never removed, so that no counter
// goes backwards.
type table[V any] struct {
	limit    int
	describe func(key) labels

	rows     []row[V]
	byKey    map[key]int
	byLabels map[labels]int // odd RPC versions give several keys the same labels, which a scrape must not repeat
	overflow uint64         // events that got no row of their own
}

func newTable[V any](limit int, describe func(key) labels) *table[V] {
	return &table[V]{limit: limit, describe: describe, byKey: map[key]int{}, byLabels: map[labels]int{}}
}

// at returns the totals in which to count one event. They are valid until the next call.
func (t *table[V]) at(k key) *V {
	i, overflowed := t.rowOf(k)
	if overflowed {
		t.overflow++
	}
	return &t.rows[i].totals
}

// labelsOf returns the labels of the row that at would count in, and counts nothing.
func (t *table[V]) labelsOf(k key) *labels {
	i, _ := t.rowOf(k)
	return t.rows[i].labels
}

func (t *table[V]) rowOf(k key) (i int, overflowed bool) {
	i, ok := t.find(k, t.limit)
	if !ok {
		i = t.overflowRow(k)
	}
	return i, !ok
}

// overflowRow gives up the hosts first, so that sums by procedure stay right.
func (t *table[V]) overflowRow(k key) int {
	k.client, k.server = 0, 0
	i, ok := t.find(k, t.limit+spareRows-1)
	if !ok {
		i, _ = t.find(key{}, t.limit+spareRows)
	}
	return i
}

// find returns the row of k, which it adds if there are fewer keys than limit.
func (t *table[V]) find(k key, limit int) (int, bool) {
	if i, ok := t.byKey[k]; ok || len(t.byKey) >= limit {
		return i, ok
	}
	names := t.describe(k)
	i, ok := t.byLabels[names]
	if !ok {
		i = len(t.rows)
		t.rows = append(t.rows, row[V]{labels: &names})
		t.byLabels[names] = i
	}
	t.byKey[k] = i
	return i, true
}

// tableCopy is a table at one moment.
type tableCopy[V any] struct {
	rows     []row[V]
	overflow uint64
}

func (t *table[V]) copy() tableCopy[V] { return tableCopy[V]{slices.Clone(t.rows), t.overflow} }

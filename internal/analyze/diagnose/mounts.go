package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// perMount holds a T for each number that a call's Mount has had.
type perMount[T any] []T

func (p *perMount[T]) at(id event.MountID) *T {
	for int(id) >= len(*p) {
		*p = append(*p, *new(T))
	}
	return &(*p)[id]
}

// MountCalls counts calls by their Mount. It leaves out number 0, which is either
// the only one, or that of the calls that belong to no mount in particular.
type MountCalls perMount[uint64]

// Add counts a call.
func (m *MountCalls) Add(c *event.Call) {
	if c.Mount != 0 {
		*(*perMount[uint64])(m).at(c.Mount)++
	}
}

// Ranked returns the numbers that have calls, the busiest first. With none, it returns number 0.
func (m MountCalls) Ranked() (ids []event.MountID) {
	for id, calls := range m {
		if calls > 0 {
			ids = append(ids, event.MountID(id))
		}
	}
	if ids == nil {
		return []event.MountID{0}
	}
	slices.SortStableFunc(ids, func(a, b event.MountID) int { return cmp.Compare(m[b], m[a]) })
	return ids
}

package recorder

import (
	"errors"
	"slices"
	"sync"
)

// trouble tells of each cause of failure once, however often it is met.
type trouble struct {
	tell func(error)
	mu   sync.Mutex
	told []error // the latest causes
	err  error
}

// check reports whether err is nil.
func (t *trouble) check(err error) bool {
	const remembered = 8 // A full disk has three ways to show.
	if err == nil {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.told, func(cause error) bool { return errors.Is(err, cause) }) {
		t.told = append(t.told[max(len(t.told)-remembered, 0):], rootCause(err))
		t.tell(err)
	}
	t.err = err
	return false
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func (t *trouble) latest() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

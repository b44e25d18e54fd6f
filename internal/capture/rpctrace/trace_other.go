//go:build !linux || !(amd64 || arm64)

package rpctrace

import "errors"

// Trace is never made on this system.
type Trace struct{}

// Start always fails.
func Start(bool) (*Trace, error) {
	return nil, errors.New("that needs Linux on x86-64 or arm64")
}

// Drain does nothing.
func (*Trace) Drain(func(Event)) {}

// Lost is 0.
func (*Trace) Lost() uint64 { return 0 }

// Close does nothing.
func (*Trace) Close() error { return nil }

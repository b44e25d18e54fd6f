//go:build !linux

package privilege

// Drop does nothing, as only Linux captures.
func Drop(*Account) error { return nil }

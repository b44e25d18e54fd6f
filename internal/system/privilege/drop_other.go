//go:build !linux

package privilege

import "io/fs"

// Drop does nothing, as only Linux captures.
func Drop(*Account) error { return nil }

// CanWrite is true, since the process stays as it is.
func (*Account) CanWrite(fs.FileInfo) bool { return true }

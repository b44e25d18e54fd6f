//go:build !linux

package output

// FreeSpace is known only on Linux.
func FreeSpace(string) (bytes int64, known bool) { return 0, false }

//go:build !unix

package output

// IsForeground reports whether a stream is a terminal that this process may take over.
func IsForeground(stream any) bool { return IsTerminal(stream) }

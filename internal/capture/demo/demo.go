// Package demo embeds the captures that `nfssniff demo` reads. They are copies of
// two in pcaps/, since a package can embed only its own files.
package demo

import _ "embed" // for the demo captures

var (
	//go:embed untar-sync.pcap.zst
	untar string
	//go:embed du-all.pcap.zst
	du string
)

// Capture returns a copy of the demo capture "untar" or "du", a zstd-compressed
// pcap file. It returns false for any other name.
func Capture(name string) ([]byte, bool) {
	switch name {
	case "untar":
		return []byte(untar), true
	case "du":
		return []byte(du), true
	}
	return nil, false
}

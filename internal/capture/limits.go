package capture

import "fmt"

// Limits on input. docs/limits.md states those that a user can meet.
const (
	maxPacket     = 4 << 20   // well above the 512 KiB of Linux's largest offloaded packets
	maxWireLength = 1 << 30   // no link sends more, and a length must fit in an int of 32 bits
	maxBlock      = 16 << 20  // a pcapng block or a snoop record is held whole in memory
	maxInterfaces = 1 << 16   // all of a pcapng section's are kept, which comes to 20 MiB
	maxWindow     = 128 << 20 // what `zstd --long` needs, and twice what `xz -9` does
	maxFiles      = 100_000   // the name and first time of each are kept, and each is opened to learn that time
)

// Limits on merging files that overlap in time.
const (
	maxOpenFiles     = 8         // descriptors may be scarce; further files hold one only during a read
	maxDecoderMemory = 512 << 20 // four of the largest windows; further files are decompressed to the spool
	maxBufferMemory  = 384 << 20 // with the decoders, this keeps a merge under 1 GiB
	maxSpool         = 16 << 30  // a small compressed file could otherwise fill the disk
	maxWarnings      = 20        // more would bury the report
)

func oversized(kept, length uint32) bool { return kept > maxPacket || length > maxWireLength }

func sizeError(kept, length uint32) error {
	if kept > maxPacket {
		return fmt.Errorf("a packet claims to have %d bytes, over the limit of %d MiB", kept, maxPacket>>20)
	}
	return fmt.Errorf("a packet claims to have %d bytes, which cannot be right", length)
}

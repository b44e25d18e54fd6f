// Package rpctrace asks the Linux kernel which thread causes each of its RPC calls.
//
// Two small BPF programs run on the sunrpc tracepoints. Nothing runs on a system call
// as such, so work that makes no RPC call is not slowed. Only file descriptors hold the
// programs, so the kernel removes them however the process ends.
package rpctrace

import "github.com/nfssniff/nfssniff/internal/capture/note"

// Event says that the kernel has given a call its XID. It comes before the call's first packet.
type Event struct {
	XID    uint32
	Caller note.Label
	// OfCommand says that it is an NFS call, by a descendant of this process.
	OfCommand bool
}

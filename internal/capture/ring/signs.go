package ring

import (
	"slices"

	"golang.org/x/net/bpf"
)

const (
	tcpFIN, tcpSYN, tcpRST, tcpACK = 0x01, 0x02, 0x04, 0x10
	udpHeaderSize                  = 8

	// These are from RFC 5531, sections 9 and 11.
	rpcCall, rpcReply      = 0, 1
	rpcVersion             = 2
	rpcAccepted, rpcDenied = 0, 1
	rpcHeadSize            = 12 // the XID, the type, and the version or the reply's status
	markSize               = 4
	markOfLastFragment     = 0x80 // its first byte, as no record has 16 MiB

	// signSize holds a jumbo frame. It keeps the bulk data of other RPC programs, such as Gluster, from filling the ring.
	signSize = 9216
)

var acceptSign = program{bpf.RetConstant{Val: signSize}}

// signsOfRPC ends a filter. On any port, it accepts what package follow needs to find a port, and to tell
// whether it has all of the first calls there: the start of each RPC message, and a connection's start and end.
func signsOfRPC() program {
	flags := program{bpf.LoadIndirect{Off: 13, Size: 1}}
	// Some programs send a record mark by itself. A load past a packet's end rejects it, so that is tested first.
	loneMark := append(when(bpf.LoadIndirect{Size: 1}, acceptSign, markOfLastFragment), reject...)
	return slices.Concat(
		when(bpf.LoadScratch{Dst: bpf.RegA, N: protocolCell}, append(messageAt(udpHeaderSize), reject...), protocolUDP),
		flags, unless(mask(tcpFIN|tcpRST), acceptSign, 0),
		flags, when(mask(tcpSYN|tcpACK), acceptSign, tcpSYN|tcpACK),
		program{bpf.LoadIndirect{Off: 12, Size: 1}, highNibble, wordsToSize}, advance,
		program{
			bpf.LoadExtension{Num: bpf.ExtLen}, bpf.ALUOpX{Op: bpf.ALUOpSub},
			bpf.JumpIf{Cond: bpf.JumpGreaterOrEqual, Val: markSize + rpcHeadSize, SkipTrue: uint8(len(loneMark))},
		},
		loneMark, messageAt(markSize), messageAt(0), reject)
}

// messageAt accepts a packet in which a call or a reply begins so far past register X.
func messageAt(at uint32) program {
	kind, next := bpf.LoadIndirect{Off: at + 4, Size: 4}, bpf.LoadIndirect{Off: at + 8, Size: 4}
	return append(when(kind, when(next, acceptSign, rpcVersion), rpcCall),
		when(kind, when(next, acceptSign, rpcAccepted, rpcDenied), rpcReply)...)
}

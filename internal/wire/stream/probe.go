package stream

// verdict answers whether bytes are the start of an RPC message.
type verdict uint8

const (
	no verdict = iota
	yes
	needMore
	perhaps // a search has run out of bytes to tell by
)

// The layout of a message is RFC 5531, section 9.
const (
	typeCall, typeReply     = 0, 1
	accepted, denied        = 0, 1
	rpcVersion              = 2
	lastAcceptStatus        = 5
	lastRejectStatus        = 1
	maxAuthBody             = 400
	typeAt                  = 4
	headSize                = 12 // XID, type, and the RPC version or reply status
	callHeadSize            = 24 // up to and including the procedure
	smallestMessage         = 20
	firstProgram            = 100000
	maxVersion, maxProc     = 1 << 16, 1 << 16
	lastFlavor              = 15
	firstVendor, lastVendor = 200000, 400000 // flavors that IANA gave to vendors
)

func isReply(message []byte) bool { return word(message, typeAt) == typeReply }

// plausible checks the head of a message that is where one is expected.
func plausible(message []byte) bool {
	kind, next := word(message, typeAt), word(message, typeAt+4)
	return kind == typeCall && next == rpcVersion || kind == typeReply && next <= denied
}

// identifiable reports whether there is enough of a message to name or pair it.
func identifiable(message []byte) bool {
	return len(message) >= headSize && plausible(message) && (isReply(message) || len(message) >= callHeadSize)
}

// IsMessage reports whether a datagram is RPC. If it is cut, less of it will do.
func IsMessage(data []byte, cut bool) bool {
	v := probe(data)
	return v == yes || v == needMore && cut && identifiable(data)
}

// prober checks one field after another, and keeps the first failure.
type prober struct {
	rest    []byte
	verdict verdict
}

func (p *prober) within(low, high uint32) uint32 {
	if p.verdict != yes {
		return 0
	}
	if len(p.rest) < 4 {
		p.verdict = needMore
		return 0
	}
	value := word(p.rest, 0)
	p.rest = p.rest[4:]
	if value < low || value > high {
		p.verdict = no
		return 0
	}
	return value
}

func (p *prober) auth() {
	if flavor := p.within(0, lastVendor); flavor > lastFlavor && flavor < firstVendor {
		p.verdict = no
	}
	padded := int(p.within(0, maxAuthBody)+3) &^ 3
	p.rest = p.rest[min(padded, len(p.rest)):]
}

// probe checks strictly whether message starts with an RPC header.
func probe(message []byte) verdict {
	p := prober{rest: message, verdict: yes}
	p.within(0, ^uint32(0)) // XID
	switch {
	case p.within(typeCall, typeReply) == typeCall:
		p.within(rpcVersion, rpcVersion)
		p.within(firstProgram, ^uint32(0))
		p.within(0, maxVersion)
		p.within(0, maxProc)
		p.auth()
		p.auth()
	case p.within(accepted, denied) == accepted:
		p.auth()
		p.within(0, lastAcceptStatus)
	default:
		p.within(0, lastRejectStatus)
	}
	return p.verdict
}

// probeMarked is probe for data that starts with a record mark.
func probeMarked(data []byte) verdict {
	if len(data) > 0 && data[0]&0x7f > MaxRecord>>24 {
		return no
	}
	if len(data) < markSize {
		return needMore
	}
	mark := word(data, 0)
	size := int(mark &^ lastFragment)
	if size < smallestMessage || size > MaxRecord {
		return no
	}
	message := data[markSize:]
	if len(message) < size {
		return probe(message)
	}
	v := probe(message[:size])
	switch {
	case v != needMore:
		return v
	case mark&lastFragment == 0:
		return yes // The header goes on in the next fragment.
	}
	return no
}

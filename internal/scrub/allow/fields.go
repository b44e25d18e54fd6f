package allow

import (
	"encoding/binary"
	"regexp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
)

// Limits on numbers from the wire.
const (
	maxLength = 1 << 30
	maxText   = 1 << 16
	maxHandle = 128
	// maxSmall is above every status, mode, flag word, port and program of NFS, and below any four characters of text.
	maxSmall = 1 << 24
)

// field copies what may stay of one part of a message.
type field func(*copier)

// The fields that stay as they are.
var (
	word  = number(4)
	hyper = number(8)
	void  = all()
)

// number is n bytes of sizes, times, offsets or counters.
func number(n int) field { return func(c *copier) { c.keep(n) } }

// small is a number that cannot be text.
func small(c *copier) { c.upTo(maxSmall) }

// The fields that are replaced under a key.
var (
	path   = text(maxText, (*pseudonym.Key).Path)
	name   = path // of a file, or any other text
	host   = text(maxText, (*pseudonym.Key).Host)
	owner  = text(maxText, (*pseudonym.Key).Owner)
	handle = text(maxHandle, (*pseudonym.Key).Handle)
	netobj = text(maxText, (*pseudonym.Key).Token)

	cookie   = token(8)
	verifier = token(8)
)

func text(limit uint32, replace func(*pseudonym.Key, []byte)) field {
	return func(c *copier) { replace(c.key, c.opaque(limit)) }
}

// token is n bytes that their sender chose freely, and that are only ever compared.
func token(n int) field { return func(c *copier) { c.key.Token(c.keep(n)) } }

// id is the number of a user or a group.
func id(c *copier) {
	if b := c.keep(4); b != nil {
		binary.BigEndian.PutUint32(b, c.key.ID(binary.BigEndian.Uint32(b)))
	}
}

// netIDs are the usual names of transports, and of their families in /etc/netconfig.
var netIDs = []string{"tcp", "udp", "tcp6", "udp6", "rdma", "rdma6", "local", "inet", "inet6", "loopback", "-"}

func netID(c *copier) {
	if b := c.opaque(maxText); !slices.Contains(netIDs, string(b)) {
		c.key.Path(b)
	}
}

// universalAddress is an address as text, and then a port as two numbers (RFC 5665, section 5.2.3).
// A pseudonym would not be as long, so under a key all but the port becomes noughts. So do the
// address's dots, which would show how many digits each of its parts has.
func universalAddress(c *copier) {
	b := c.opaque(maxText)
	if c.key == nil {
		return
	}
	end := len(b)
	if found := addressAndPort.FindSubmatch(b); found != nil {
		end = len(found[1])
	}
	for i := range end {
		b[i] = '0'
	}
}

var addressAndPort = regexp.MustCompile(`^((?:\d+\.){3}\d+|.*:[^.]*)(?:\.\d{1,3}){2}$`)

// The fields that never stay.

// secret is a string of which only the length stays.
func secret(c *copier) { c.skip(padded(c.upTo(maxLength))) }

// rest is all that is left of the record, which is known to hold nothing that may stay.
func rest(c *copier) { c.fail(ended) }

// unknown is all that is left, if the list does not say what it holds.
func unknown(c *copier) {
	c.commit()
	c.fail(unfit)
}

// data is a file's contents, which the record may already lack.
func data(c *copier) {
	n := padded(c.upTo(maxLength))
	if len(c.runs) > 0 && c.runs[0] == (Run{c.at, n}) {
		c.runs = c.runs[1:]
	} else {
		c.skip(n)
	}
}

// These put fields together, as XDR does (RFC 4506, section 4).

func all(parts ...field) field {
	return func(c *copier) {
		for _, part := range parts {
			part(c)
		}
	}
}

func times(n int, part field) field { return all(slices.Repeat([]field{part}, n)...) }

// array is a counted list.
func array(parts ...field) field {
	element := all(parts...)
	return func(c *copier) {
		for n := c.upTo(maxSmall); n > 0 && c.fault == 0; n-- {
			element(c)
		}
	}
}

// list is a linked list.
func list(parts ...field) field {
	element := all(parts...)
	return func(c *copier) {
		for c.upTo(1) == 1 {
			element(c)
		}
	}
}

func optional(parts ...field) field { return union(arms{0: void, 1: all(parts...)}) }

// arms are the cases of a union. A number that has none is unfit, unless there is one for otherwise.
type arms map[int]field

const otherwise = -1

func union(cases arms) field { return func(c *copier) { cases.copy(c, c.upTo(maxSmall)) } }

func (cases arms) copy(c *copier, chosen int) {
	arm := cases[chosen]
	if arm == nil {
		arm = cases[otherwise]
	}
	if arm == nil {
		c.fail(unfit)
	} else if c.fault == 0 {
		arm(c)
	}
}

// status is a union whose number stays whatever follows it.
func status(cases arms) field {
	return func(c *copier) {
		chosen := c.upTo(maxSmall)
		c.commit()
		cases.copy(c, chosen)
	}
}

// ok is a status that nothing follows, unless it is a success.
func ok(parts ...field) field { return status(arms{0: all(parts...), otherwise: void}) }

// within is a string that holds fields.
func within(parts ...field) field {
	inner := all(parts...)
	return func(c *copier) { c.within(inner) }
}

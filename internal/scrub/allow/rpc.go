// Package allow is the list of what may stay in a scrubbed RPC record. It describes every field of every
// procedure, apart from package decode, which steps over what it does not need. A byte that no field copies is left out.
//
// To add a procedure, give it a line in its program's table, made of the fields in fields.go.
package allow

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// procedure is the fields of a call's arguments, and of its results.
type procedure struct {
	name          string // A test holds it to that in package decode.
	args, results field
}

// procedures are those of one version of a program, by number.
type procedures map[uint32]procedure

const statd decode.Program = 100024

var programs = map[decode.Program]map[uint32]procedures{
	decode.NFS:     {2: nfs2, 3: nfs3, 4: nfs4},
	decode.Mount:   {1: mount1, 2: mount1, 3: mount3},
	decode.Portmap: {2: portmap2, 3: rpcbind3, 4: rpcbind4},
	decode.NLM:     {1: nlm3, 2: nlm3, 3: nlm3, 4: nlm4},
	decode.NFSACL:  {2: nfsacl2, 3: nfsacl3},
	statd:          {1: statd1},
}

// versionsOf returns nil for a program that is no part of NFS.
func versionsOf(h *decode.Header) map[uint32]procedures {
	if call := (decode.Call{Header: *h}); h.Program != decode.NLM && call.Callback() && callbackVersions[h.Version] != nil {
		return callbackVersions
	}
	return programs[h.Program]
}

// OfNFS reports whether a call is to NFS, or to one of the programs that serve it.
func OfNFS(h *decode.Header) bool { return versionsOf(h) != nil }

// Run is file data that a record lacks.
type Run struct{ At, Length int }

// Record is what may stay of an RPC record. The zero value is ready for Copy.
type Record struct {
	Bytes []byte // as many as the original has
	Runs  []Run
	// Misunderstood says that some bytes were left out because they are not what the list describes.
	Misunderstood bool

	copier copier
}

// Copy sets r from a call, or from a reply to the given call, which is nil if it is unknown. The key may be nil.
func (r *Record) Copy(from *stream.Record, call *decode.Header, key *pseudonym.Key) {
	r.Bytes = slices.Grow(r.Bytes[:0], len(from.Bytes))[:len(from.Bytes)]
	clear(r.Bytes)
	if !r.findRuns(from, call) { // Then the bytes after the file data have no place, and all go.
		r.Runs = append(r.Runs[:0], Run{0, maxLength})
		r.Misunderstood = true
		return
	}
	c := &r.copier
	*c = copier{in: from.Bytes, out: r.Bytes, end: len(from.Bytes), runs: r.Runs, key: key}
	if from.Reply {
		copyReply(c, call)
	} else {
		copyCall(c, call)
	}
	c.settle(from.Cut)
	r.Misunderstood = c.misunderstood
}

// findRuns asks where the stream has left file data out. It reports whether that can be told.
func (r *Record) findRuns(from *stream.Record, call *decode.Header) bool {
	r.Runs = r.Runs[:0]
	for len(r.Runs) < int(from.Skipped) {
		var run Run
		if call != nil {
			run.At, run.Length, _ = decode.FileData(call, from.Bytes, len(r.Runs)) // An error gives no length.
		}
		if run.Length == 0 {
			return false
		}
		r.Runs = append(r.Runs, run)
	}
	return true
}

// Numbers from RFC 5531 and RFC 2203.
const (
	flavorNone = 0
	flavorSys  = 1
	flavorGSS  = 6

	accepted     = 0
	denied       = 1
	success      = 0
	progMismatch = 2
	rpcMismatch  = 0
	authError    = 1
)

var (
	authSys = all(token(4), host, id, id, array(id)) // The first is a stamp.
	// credential keeps the flavor of one that it does not know. RPCSEC_GSS has its version, procedure, sequence number, service and context.
	credential   = union(arms{flavorSys: within(authSys), flavorGSS: within(small, small, word, small, netobj), otherwise: secret})
	authVerifier = all(small, secret)
)

func copyCall(c *copier, h *decode.Header) {
	const fixedPart = 24 // The stream has found an XID, a type, three numbers and the RPC version there.
	c.keep(fixedPart)
	c.commit()
	credential(c)
	authVerifier(c)
	c.commit()
	wrapped(h, procedureOf(h).args, rest)(c)
}

func copyReply(c *copier, h *decode.Header) {
	c.keep(8) // XID, type
	c.commit()
	if c.upTo(denied) == denied {
		refusal(c)
		return
	}
	results := unknown
	// If Kerberos signs the reply and the call's credential was cut, the results may be wrapped or encrypted.
	if h != nil && (h.Auth != decode.AuthOther || c.ahead() != flavorGSS) {
		results = wrapped(h, procedureOf(h).results, gssContext)
	}
	authVerifier(c)
	outcome := c.upTo(maxSmall)
	c.commit()
	switch outcome {
	case success:
		results(c)
	case progMismatch:
		versionRange(c)
	}
}

var (
	versionRange = all(small, small)
	refusal      = union(arms{rpcMismatch: versionRange, authError: small})
)

// gssContext is an rpc_gss_init_res, whose token is Kerberos's own. The end of a context has no results.
func gssContext(c *copier) {
	if c.at < c.end {
		gssInit(c)
	}
}

var gssInit = all(netobj, word, word, small, secret)

func procedureOf(h *decode.Header) procedure {
	if h.Procedure == 0 {
		return procedure{"NULL", void, void}
	}
	if p, listed := versionsOf(h)[h.Version][h.Procedure]; listed {
		return p
	}
	return procedure{"", unknown, unknown}
}

// wrapped puts a body inside what its call's authentication adds (RFC 2203, section 5.3.2).
func wrapped(h *decode.Header, body, control field) field {
	switch h.Auth {
	case decode.AuthGSSControl:
		return control
	case decode.AuthGSSPrivacy:
		return rest
	case decode.AuthGSSIntegrity:
		return all(small, word, body, secret) // The length, a sequence number, and at the end a checksum.
	default:
		return body
	}
}

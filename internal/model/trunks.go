package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// maxTrunks is how many of one client's latest servers are compared. It is the most addresses that Linux's max_connect allows.
const maxTrunks = 16

// trunks finds the addresses that are one server. Two servers can be clones down to their handles,
// so it takes a client that treats both addresses as one. NFSv4.1 shows that by its session or by its
// EXCHANGE_ID. Otherwise the client must send to one address a handle that it has from the other.
type trunks struct {
	hosts     *hosts
	files     *files
	verifiers *verifiers
	servers   table.Rows[[]event.HostID] // by client
	owners    sideTable[serverOwner, event.HostID]
}

// serverOwner is what an EXCHANGE_ID told a client of its server.
type serverOwner struct {
	client event.HostID
	owner  uint64
}

// uses notes that a client has a connection to an address.
func (t *trunks) uses(r route) {
	list := t.servers.At(uint32(r.client))
	if !slices.Contains(*list, r.server) {
		*list = append((*list)[max(len(*list)+1-maxTrunks, 0):], r.server)
	}
}

func (t *trunks) join(a, b event.HostID) {
	servers := &t.files.tree.Servers
	a, b = servers.Home(a), servers.Home(b)
	if a != b && min(a, b) != 0 {
		servers.Join(a, b)
		t.hosts.joinServers(min(a, b), max(a, b))
	}
}

// exchanged takes a successful EXCHANGE_ID.
func (t *trunks) exchanged(h *held, op *decode.Op) {
	key := serverOwner{h.Client, op.Owner}
	t.join(t.owners[key], h.Server)
	t.owners.put(key, h.Server)
}

// borrow returns the file that a handle means at another of the client's servers, if it is new to the
// call's own. The call goes by that file until its reply tells. A directory is no sign, since the roots
// of unrelated servers often have the same handle. Nor is a mere check of a file that the client has had
// from before the capture: with two clones mounted, it checks the file on each before it moves any data.
func (t *trunks) borrow(h *held, op *decode.Op) event.FileID {
	others, names := *t.servers.Peek(uint32(h.Client)), t.files.tree
	if len(others) < 2 || !h.IsNFS() || names.Servers.Find(h.Server, op.Handle) != 0 {
		return 0
	}
	for _, other := range others {
		file := names.Servers.Find(other, op.Handle)
		view := t.files.findView(h.Client, file)
		if view != 0 && !names.IsDir(file) && (movesData(op) || t.files.view(view).namedEpoch != 0) {
			h.lender = other
			return file
		}
	}
	return 0
}

// judge takes the reply to a call that has borrowed its file.
func (t *trunks) judge(h *held, op *decode.Op) {
	switch names := t.files.tree; {
	case t.confirms(h, op):
		t.join(h.lender, h.Server)
	case h.flush != 0: // It cannot leave its flush, but the next call has a file of its own.
		names.Intern(h.Server, op.Handle)
		h.foreign = true
	default:
		t.files.setFile(h, names.Intern(h.Server, op.Handle))
	}
}

// confirms reports whether a reply shows that both addresses have the same file.
func (t *trunks) confirms(h *held, op *decode.Op) bool {
	names := t.files.tree
	inode, verifier := names.Inode(h.File), t.verifiers.of(route{h.Client, h.lender}, names.Volume(h.File))
	switch {
	case op.Status != decode.OK, inode != 0 && op.Attr.FileID != 0 && inode != op.Attr.FileID:
		return false
	case verifier != 0 && op.Verifier != 0: // A client could commit nothing across addresses whose verifiers differ.
		return verifier == op.Verifier
	case op.Attr.Change != 0 && !h.Modifies():
		return op.Attr.Change == h.view.change
	}
	return h.view.namedEpoch != 0 // The other address gave the handle, and this one never did.
}

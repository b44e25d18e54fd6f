package summary

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	epoch  = int64(1_700_000_000e9)
	ms     = int64(1e6)
	second = int64(1e9)
)

// world is a tree of files with a collector for events on them.
type world struct {
	*Collector
	event.Catalog // It is nil, so a question that the world cannot answer panics.
	nodes         []node
}

type node struct {
	name   string
	parent event.FileID
	isDir  bool
}

func newWorld(options Options) *world {
	w := &world{nodes: make([]node, 1)}
	w.Collector = New(w, options)
	return w
}

func (w *world) dir(parent event.FileID, name string) event.FileID {
	w.nodes = append(w.nodes, node{name, parent, true})
	return w.Last()
}

func (w *world) file(parent event.FileID) event.FileID {
	w.nodes = append(w.nodes, node{fmt.Sprint("f", len(w.nodes)), parent, false})
	return w.Last()
}

func (w *world) AppendPath(dst []byte, id event.FileID) []byte {
	if id == 0 {
		return dst
	}
	return append(w.AppendPath(dst, w.Parent(id)), "/"+w.nodes[id].name...)
}

func (w *world) Path(id event.FileID) string         { return string(w.AppendPath(nil, id)) }
func (w *world) Last() event.FileID                  { return event.FileID(len(w.nodes) - 1) }
func (w *world) Named(event.FileID) bool             { return true }
func (w *world) Parent(id event.FileID) event.FileID { return w.nodes[id].parent }
func (w *world) IsDir(id event.FileID) bool          { return w.nodes[id].isDir }
func (w *world) Inode(id event.FileID) uint64        { return uint64(id) }
func (w *world) Server(event.FileID) event.HostID    { return 2 }
func (w *world) MountPoints() []event.MountPoint     { return nil }
func (w *world) Exports() []event.Export             { return nil }
func (w *world) Host(id event.HostID) netip.Addr {
	return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)})
}

func (w *world) Client(id event.HostID) event.Client          { return event.Client{Addr: w.Host(id)} }
func (w *world) ClientAddresses(id event.HostID) []netip.Addr { return []netip.Addr{w.Host(id)} }
func (w *world) ServerAddresses(id event.HostID) []netip.Addr { return []netip.Addr{w.Host(id)} }

// These stand in for the model, which gives each call its step.
var (
	stepOfCause = map[event.Cause]event.Step{event.Close: event.StepFlushAtClose, event.Sync: event.StepSyncWrite}
	stepOfKind  = map[decode.Kind]event.Step{
		decode.KindGetAttr: event.StepRevalidate, decode.KindLookup: event.StepLookUp, decode.KindAccess: event.StepCheckAccess,
		decode.KindRead: event.StepRead, decode.KindCreate: event.StepCreate,
	}
)

// call is an answered call, waited for from at until at+took.
func call(file event.FileID, kind decode.Kind, cause event.Cause, at, took int64) *event.Call {
	return &event.Call{
		Span: event.Span{Start: epoch + at, End: epoch + at + took, Wait: took, Waited: true, Client: 1, Server: 2},
		File: file, Program: decode.NFS, Version: event.Version{Major: 3}, Marks: event.Timed,
		Proc: decode.Proc(kind), Kind: kind, Cause: cause, Status: decode.OK,
		Step: cmp.Or(stepOfCause[cause], stepOfKind[kind]),
	}
}

func getAttr(file event.FileID, at, took int64) *event.Call {
	return call(file, decode.KindGetAttr, event.Expired, at, took)
}

// picture draws the columns in which a lane is active.
func picture(lane Lane, from, to int64, columns int) string {
	out := ""
	for _, column := range lane.Columns(from, to, columns) {
		out += map[bool]string{true: "#", false: "."}[column.Active]
	}
	return out
}

func waitOf(lane Lane) (sum float64) {
	for _, s := range lane {
		sum += s.Wait
	}
	return sum
}

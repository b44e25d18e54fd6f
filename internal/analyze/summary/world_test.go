package summary

import (
	"fmt"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	epoch  = int64(1_700_000_000e9)
	ms     = int64(1e6)
	second = int64(1e9)
)

// world is a tree of files with a collector for events on them.
type world struct {
	*Collector
	nodes []node
}

type node struct {
	name   string
	parent event.FileID
	isDir  bool
}

func newWorld(options Options) *world {
	w := &world{nodes: make([]node, 1)}
	w.Collector = newCollector(func() (fileNames, hostNames) { return w, w }, options)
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

func (w *world) Last() event.FileID                  { return event.FileID(len(w.nodes) - 1) }
func (w *world) Named(event.FileID) bool             { return true }
func (w *world) Parent(id event.FileID) event.FileID { return w.nodes[id].parent }
func (w *world) IsDir(id event.FileID) bool          { return w.nodes[id].isDir }
func (w *world) Inode(id event.FileID) uint64        { return uint64(id) }
func (w *world) Server(event.FileID) uint32          { return 2 }
func (w *world) Exports() []event.Export             { return nil }
func (w *world) Host(id event.HostID) netip.Addr {
	return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)})
}

// call is an answered call, waited for from at until at+took.
func call(file event.FileID, kind decode.Kind, cause event.Cause, at, took int64) *event.Call {
	return &event.Call{
		Start: epoch + at, End: epoch + at + took, Wait: took, Marks: event.Timed | model.Waited,
		Client: 1, Server: 2, File: file, Program: decode.NFS, Version: 3,
		Proc: decode.Proc(kind), Kind: kind, Cause: cause, Status: decode.OK,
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

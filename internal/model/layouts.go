package model

import (
	"hash/maphash"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// layouts follows pNFS, under which a client reads and writes a file on data servers that have handles of their own for it.
// A handle alone finds its file. The device would tell its server too, but a client keeps devices from long before a capture.
type layouts struct {
	tree  *tree.Tree
	files sideTable[dataHandle, laidOut]
}

type dataHandle struct {
	client event.HostID
	hash   uint64
}

type laidOut struct {
	file   event.FileID
	serial uint64 // The file may be folded, and its number used again.
}

// learn takes any operation of an answered call.
func (t *layouts) learn(h *held, op *decode.Op) {
	for handle := range op.DataHandles {
		file := t.tree.Intern(h.Server, op.Handle)
		t.files.put(dataHandle{h.Client, maphash.Bytes(nameSeed, handle)}, laidOut{file, t.tree.Serial(file)})
	}
}

func movesData(op *decode.Op) bool {
	return op.Kind == decode.KindRead || op.Kind == decode.KindWrite || op.Kind == decode.KindCommit
}

// fileOf returns the file that a call to a data server is about, or 0 for any other call.
func (t *layouts) fileOf(h *held, op *decode.Op) event.FileID {
	if len(t.files) == 0 || !movesData(op) {
		return 0
	}
	found := t.files[dataHandle{h.Client, maphash.Bytes(nameSeed, op.Handle)}]
	if found.file == 0 || t.tree.Serial(found.file) != found.serial || t.tree.Servers.Find(h.Server, op.Handle) == found.file {
		return 0
	}
	h.foreign = true
	return found.file
}

package summary

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	minDirectoryLanes = 3
	maxDirectoryLanes = 40
)

// folder is a directory with the cost of everything below it.
type folder struct {
	id           event.FileID
	parent       uint32
	cost, nested uint64 // nested is the part in subdirectories
	split        bool   // its subdirectories compete for lanes in its place
	lane         int32  // from 1; 0 is the rest
}

// forest lists folders with parents before children. Folder 0 stands above
// every directory whose parent is unknown.
type forest struct {
	names   event.Files
	paths   *namesakes // The directories that have had one path share a folder.
	folders []folder
	index   []uint32 // by FileID: the folder that a file is in, or that a directory is
	chain   []event.FileID
}

// folderOf returns a directory's folder, which it adds with its ancestors.
func (f *forest) folderOf(dir event.FileID) uint32 {
	f.chain = f.chain[:0]
	for dir = f.paths.leader(dir); dir != 0 && f.index[dir] == 0; dir = f.paths.leader(f.names.Parent(dir)) {
		f.chain = append(f.chain, dir)
	}
	at := f.index[dir]
	for _, id := range slices.Backward(f.chain) {
		f.folders = append(f.folders, folder{id: id, parent: at})
		at = uint32(len(f.folders) - 1)
		f.index[id] = at
	}
	return at
}

func (r *ranking) growForest() *forest {
	f := &forest{names: r.names, paths: r.paths, folders: make([]folder, 1), index: make([]uint32, r.names.Last()+1)}
	for id := range r.active {
		dir := id
		if !r.names.IsDir(id) {
			dir = r.names.Parent(id)
		}
		at := f.folderOf(dir)
		if f.index[id] == 0 {
			f.index[id] = at
		}
		f.folders[at].cost += r.c.files.cost(r.c.files.records.Peek(uint32(id)), r.view.Sort)
	}
	for dir, sum := range r.c.files.removedSums {
		at := f.folderOf(dir)
		f.folders[at].cost += r.c.files.cost(sum, r.view.Sort)
	}
	f.sumUp()
	return f
}

// sumUp adds each folder's cost to those above it.
func (f *forest) sumUp() {
	for i := len(f.folders) - 1; i > 0; i-- {
		child := &f.folders[i]
		f.folders[child.parent].cost += child.cost
		f.folders[child.parent].nested += child.cost
	}
}

// pick gives lanes to the costliest directories, none inside another. One that
// would take several lanes' worth gives way to its subdirectories, if its cost
// lies there. One with all of the cost, or under a fiftieth, says nothing.
func (f *forest) pick(lanes int) []event.FileID {
	total := f.folders[0].cost
	f.folders[0].split = true
	top := shortlist{size: lanes}
	for i := 1; i < len(f.folders); i++ {
		d := &f.folders[i]
		if !f.folders[d.parent].split {
			continue
		}
		d.split = d.cost > total/uint64(lanes)*2 && d.nested > d.cost/2
		if !d.split && d.cost > total/50 && d.cost < total {
			top.offer(candidate{cost: d.cost, id: uint32(i)})
		}
	}
	var picked []event.FileID
	for _, c := range top.best() {
		picked = append(picked, f.folders[c.id].id)
		f.folders[c.id].lane = int32(len(picked))
	}
	for i := range f.folders {
		if d := &f.folders[i]; d.lane == 0 {
			d.lane = f.folders[d.parent].lane
		}
	}
	return picked
}

func (r *ranking) listDirectories(s *Summary) {
	f := r.growForest()
	picked := f.pick(min(max(r.view.Top/2, minDirectoryLanes), maxDirectoryLanes))
	if len(picked) == 0 {
		return
	}
	profile := newProfile(r.c.overall)
	sums := make([]laneSum, len(picked)+1)
	totals := make([]Totals, len(sums))
	var lane Lane
	draw := func(at int32, record *record) {
		if r.c.files.detailsOf(record).grid != 0 {
			lane = r.c.files.appendLane(lane[:0], record, s.From, s.To)
			for _, slice := range lane {
				sums[at].add(profile, slice)
			}
			return
		}
		for i := range record.spans.len() {
			sums[at].add(profile, r.c.files.slice(record.spans.get(i)))
		}
	}
	add := func(id event.FileID) {
		at := f.folders[f.index[id]].lane
		r.addTotals(&totals[at], id)
		draw(at, r.c.files.records.Peek(uint32(id)))
	}
	add(0)
	for id := range r.active {
		add(id)
	}
	for dir, sum := range r.c.files.removedSums {
		at := f.folders[f.folderOf(dir)].lane
		r.c.files.addFolded(&totals[at], sum)
		draw(at, sum)
	}
	s.Rest = Group{totals[0], sums[0].lane(profile, s.From, s.To)}
	for i, id := range picked {
		dir := describe(r.names, id)
		dir.Group = Group{totals[i+1], sums[i+1].lane(profile, s.From, s.To)}
		s.Directories = append(s.Directories, dir)
	}
}

// Branch is one node of a tree that is listed with parents before children.
// Node 0 stands above all others.
type Branch struct {
	Parent uint32
	Cost   uint64 // of a directory and the files directly in it; 0 for a file
}

// PickDirectories chooses the nodes that get lanes, as Summary.Directories are
// chosen. laneOf gives each node's place in picked, from 1, or 0 for the rest.
func PickDirectories(nodes []Branch, lanes int) (picked []uint32, laneOf []int32) {
	f := forest{folders: make([]folder, len(nodes))}
	for i, n := range nodes {
		f.folders[i] = folder{parent: n.Parent, cost: n.Cost}
	}
	f.sumUp()
	picked, laneOf = make([]uint32, len(f.pick(lanes))), make([]int32, len(nodes))
	for i, d := range f.folders {
		laneOf[i] = d.lane
		if d.lane != f.folders[d.parent].lane {
			picked[d.lane-1] = uint32(i)
		}
	}
	return picked, laneOf
}

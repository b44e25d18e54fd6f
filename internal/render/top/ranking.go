package top

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	maxListed = 200 // rows that can be scrolled to
	fewFiles  = 8   // past so many, directories get lanes too
)

// ranking is a snapshot as the screen lists it.
type ranking struct {
	summary.Summary
	serials []uint64       // of Summary.Files
	pooled  summary.Totals // calls that were not told apart by file
}

// rank lists the files whose paths contain filter, and up to so many directories.
func (s *snapshot) rank(order summary.Order, filter string, directories int) *ranking {
	r := &ranking{Summary: summary.Summary{Sort: order, Exports: s.exports, MountPoints: s.points}}
	for _, addr := range s.addresses {
		r.Servers = append(r.Servers, summary.Host{Client: event.Client{Addr: addr}}) // Only their number shows.
	}
	matches := s.matching(filter)
	own, all := make([]summary.Totals, len(s.nodes)), make([]summary.Totals, len(s.nodes))
	for i := range s.entries {
		e := &s.entries[i]
		if !matches[e.node] {
			continue
		}
		all[e.node].Add(e.Totals)
		e.draw(&r.Everything)
		if e.pooled {
			r.pooled.Add(e.Totals)
		} else {
			own[e.node].Add(e.Totals)
		}
	}
	r.NoFile = own[0]
	active := s.activeNodes(own, all)
	for _, at := range active {
		r.Everything.Add(summary.Totals{Files: own[at].Files, Directories: own[at].Directories})
	}
	s.listFiles(r, active, own)
	// Only the lane of everything shows an outage that is on no file.
	r.ManyFiles = len(active) > fewFiles || r.NoFile.Wait > r.Everything.Wait/20
	if len(active) > fewFiles && directories > 0 {
		s.listDirectories(r, matches, all, directories)
	}
	return r
}

func (s *snapshot) matching(filter string) []bool {
	matches := make([]bool, len(s.nodes))
	wanted := bytes.ToLower([]byte(filter))
	var path []byte
	for at, n := range s.nodes {
		matches[at] = filter == "" || matches[n.parent]
		if !matches[at] && at > 0 {
			path = s.appendPath(path[:0], uint32(at))
			if n.isDir {
				path = append(path, '/')
			}
			matches[at] = bytes.Contains(bytes.ToLower(path), wanted)
		}
	}
	return matches
}

// activeNodes lists the nodes with work of their own, and counts each in its totals.
func (s *snapshot) activeNodes(own, all []summary.Totals) []uint32 {
	var active []uint32
	for at := 1; at < len(own); at++ {
		if own[at] == (summary.Totals{}) {
			continue
		}
		files := uint64(s.nodes[at].namesakes)
		count := summary.Totals{Files: files}
		if s.nodes[at].isDir {
			count = summary.Totals{Directories: files}
		}
		own[at].Add(count)
		all[at].Add(count)
		active = append(active, uint32(at))
	}
	return active
}

// draw adds an entry to a group. Entries come in time order, so those of one
// tick and one kind of work share a slice.
func (e *entry) draw(g *summary.Group) {
	g.Add(e.Totals)
	weight := float64(max(e.Wait, int64(e.Calls)))
	for i := len(g.Lane) - 1; i >= 0 && g.Lane[i].From == e.start+1; i-- {
		if g.Lane[i].Glyph == e.glyph {
			g.Lane[i].Wait += weight
			return
		}
	}
	// An instant just inside the tick cannot spill into a neighbouring column.
	g.Lane = append(g.Lane, summary.Slice{From: e.start + 1, To: e.start + 1, Wait: weight, Glyph: e.glyph})
}

func (s *snapshot) listFiles(r *ranking, active []uint32, own []summary.Totals) {
	slices.SortFunc(active, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(own[b].Cost(r.Sort), own[a].Cost(r.Sort)), cmp.Compare(s.nodes[a].serial, s.nodes[b].serial))
	})
	rowOf := make([]uint8, len(s.nodes)) // from 1
	for i, at := range active {
		if i >= maxListed {
			r.LeftOut.Add(own[at])
			continue
		}
		file := s.describe(at)
		file.Files, file.Directories = own[at].Files, own[at].Directories
		file.Namesakes = uint64(s.nodes[at].namesakes)
		r.Files, r.serials = append(r.Files, file), append(r.serials, s.nodes[at].serial)
		rowOf[at] = uint8(i + 1)
	}
	for i := range s.entries {
		if e := &s.entries[i]; rowOf[e.node] > 0 && !e.pooled {
			e.draw(&r.Files[rowOf[e.node]-1].Group)
		}
	}
}

func (s *snapshot) listDirectories(r *ranking, matches []bool, totals []summary.Totals, lanes int) {
	branches := make([]summary.Branch, len(s.nodes))
	for at, n := range s.nodes {
		dir := n.parent
		if n.isDir {
			dir = uint32(at)
		}
		branches[at].Parent = n.parent
		branches[dir].Cost += totals[at].Cost(r.Sort)
	}
	picked, laneOf := summary.PickDirectories(branches, lanes)
	if len(picked) == 0 {
		return
	}
	groups := make([]summary.Group, len(picked)+1)
	for at, t := range totals {
		groups[laneOf[at]].Add(summary.Totals{Files: t.Files, Directories: t.Directories})
	}
	for i := range s.entries {
		if e := &s.entries[i]; matches[e.node] {
			e.draw(&groups[laneOf[e.node]])
		}
	}
	r.Rest = groups[0]
	for i, at := range picked {
		dir := s.describe(at)
		dir.Group = groups[i+1]
		r.Directories = append(r.Directories, dir)
	}
}

package exchange

import "github.com/nfssniff/nfssniff/internal/table"

// ageList keeps the rows of a table from oldest to newest. Row 0 means none.
type ageList struct {
	links          table.Rows[ageLink]
	oldest, newest uint32
}

type ageLink struct{ older, newer uint32 }

func (l *ageList) newer(row uint32) uint32 { return l.links.Peek(row).newer }

func (l *ageList) push(row uint32) {
	*l.links.At(row) = ageLink{older: l.newest}
	if l.newest == 0 {
		l.oldest = row
	} else {
		l.links.Peek(l.newest).newer = row
	}
	l.newest = row
}

func (l *ageList) remove(row uint32) {
	link := *l.links.Peek(row)
	if link.older == 0 {
		l.oldest = link.newer
	} else {
		l.links.Peek(link.older).newer = link.newer
	}
	if link.newer == 0 {
		l.newest = link.older
	} else {
		l.links.Peek(link.newer).older = link.older
	}
}

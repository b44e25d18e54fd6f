package timeline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// histories is the model.Sink behind a Builder.
type histories map[tree.FileID]*File

func (h histories) Event(ev *model.Event) {
	if ev.File == 0 {
		return
	}
	file := h[ev.File]
	if file == nil {
		file = &File{GetAttrs: map[Cause]int{}}
		h[ev.File] = file
	}
	file.Wait += time.Duration(ev.Wait)
	cause := cmp.Or(Cause(ev.Cause.String()), Other)
	if ev.Kind == decode.KindGetAttr {
		file.GetAttrs[cause]++
	}
	if ev.BeginsFlush() {
		file.Flushes = append(file.Flushes, Flush{
			Cause: cause, Time: time.Unix(0, ev.Start), Duration: time.Duration(ev.Flush.End - ev.Start),
			Writes: int(ev.Flush.Writes), Bytes: int64(ev.Flush.Bytes),
		})
	}
}

// Fold is never called: a Builder sets no limit on files.
func (histories) Fold(_, _ tree.FileID, _ []model.ViewID) {}

func (h histories) list(names *tree.Tree) []File {
	files := make([]File, 0, len(h))
	for _, id := range slices.Sorted(maps.Keys(h)) {
		file := *h[id]
		file.Path = names.Path(id)
		slices.SortStableFunc(file.Flushes, func(a, b Flush) int { return a.Time.Compare(b.Time) })
		files = append(files, file)
	}
	return files
}

package recorder

import (
	"bytes"
	"io"
	"sync"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

// reportSize is the room that is left for each report. One with several findings has about 5 KB.
const reportSize = 32_000

func reportName(capture string) string {
	stem, _ := savefile.SplitName(capture)
	return stem + ".txt"
}

// reports writes the report beside each kept file. It writes one at a time, since each is a whole analysis.
type reports struct {
	dir     *directory
	write   func(io.Writer, Kept, *io.SectionReader)
	trouble *trouble

	running sync.WaitGroup
	turn    sync.Mutex
	due     sync.Map // from a capture's name to the newest request for it
}

type request struct {
	kept Kept
	size int64 // The file may grow meanwhile.
}

// request takes the place of one for the same file that has not been begun.
func (r *reports) request(name string, kept Kept, size int64) {
	if _, waiting := r.due.Swap(name, request{kept, size}); waiting {
		return
	}
	r.running.Go(func() {
		r.turn.Lock()
		defer r.turn.Unlock()
		newest, _ := r.due.LoadAndDelete(name)
		r.trouble.check(r.report(name, newest.(request)))
	})
}

// report writes none for a capture that has gone, and never replaces a file of the user's.
func (r *reports) report(capture string, request request) error {
	file, err := r.dir.open(capture)
	if err != nil {
		return nil
	}
	defer file.Close()
	name := reportName(capture)
	text := bytes.NewBufferString(label(name) + "\n\n")
	r.write(text, request.kept, io.NewSectionReader(file, 0, request.size))
	if r.dir.has(name) && !r.dir.isOurs(name) {
		return nil
	}
	err = r.dir.replace(name, text.Bytes())
	if err == nil && !r.dir.has(capture) { // It was evicted meanwhile.
		_, err = r.dir.remove(name)
	}
	return err
}

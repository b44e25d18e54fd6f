package timeline_test

import (
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/timeline"
)

func filesOf(t *testing.T, name string) []timeline.File {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	capture, err := os.Open(sample.Path(t, name))
	must(err)
	defer capture.Close()
	reader, err := flows.NewReader(capture)
	must(err)
	defer reader.Close()
	builder, err := timeline.NewBuilder("")
	must(err)
	for call, err := reader.Next(); !errors.Is(err, io.EOF); call, err = reader.Next() {
		must(err)
		builder.Add(call)
	}
	return builder.Files()
}

// The flushes are those that the lab's write_kinds.py causes.
func TestEachKindOfWriteHasItsCauseInBothVersions(t *testing.T) {
	for name, syncWrites := range map[string]int{"write-kinds": 200, "v41-write-kinds": 100} {
		got := map[string]int{}
		for _, file := range filesOf(t, name) {
			for _, flush := range file.Flushes {
				got[path.Base(file.Path)+" "+string(flush.Cause)]++
				if flush.Cause == timeline.Close && flush.Bytes != 8_200_000 {
					t.Errorf("%s: close flushes %d bytes", name, flush.Bytes)
				}
			}
		}
		want := map[string]int{"background.dat background": 4, "close.dat close": 1, "fsync.log sync": 60, "osync.log sync": syncWrites}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestNFSv4CallsAreThoseThatTheKernelCounted(t *testing.T) {
	for _, name := range sample.Names() {
		if !strings.HasPrefix(name, "v4") || name == "v42-krb5" { // krb5p hides a third of its calls
			continue
		}
		want, got := map[string]int{}, map[string]int{}
		for _, rpc := range sample.Truth(t, name) {
			want[rpc.Proc]++
		}
		for _, file := range filesOf(t, name) {
			for _, flush := range file.Flushes {
				got["WRITE"] += flush.Writes
			}
			for _, n := range file.GetAttrs {
				got["GETATTR"] += n
			}
		}
		for _, proc := range []string{"WRITE", "GETATTR"} {
			if got[proc] != want[proc] {
				t.Errorf("%s: %d %ss, but the kernel sent %d", name, got[proc], proc, want[proc])
			}
		}
	}
}

// figures are what a Builder and the command both tell of a capture.
type figures struct {
	Wait     time.Duration
	Writes   map[timeline.Cause]int
	GetAttrs map[timeline.Cause]int // but for Other: the command also lists NFSv4's questions about the file system
	Resent   bool
}

func newFigures() *figures {
	return &figures{Writes: map[timeline.Cause]int{}, GetAttrs: map[timeline.Cause]int{}}
}

func (f *figures) Write(row *calllist.Row) error {
	if len(row.Path) == 0 {
		return nil
	}
	f.Wait += time.Duration(row.Wait)
	cause := timeline.Cause(row.Cause.String())
	f.Resent = f.Resent || row.Resends > 0
	switch {
	case row.Program != decode.NFS || cause == "":
	case row.Proc.String() == "WRITE":
		f.Writes[cause]++
	case row.Proc.String() == "GETATTR":
		f.GetAttrs[cause]++
	}
	return nil
}

func (*figures) Flush() error { return nil }
func (*figures) End() error   { return nil }

// The command's own tests hold it to the kernel's record of these captures.
func TestEverySampleGivesTheCommandsAnswers(t *testing.T) {
	for _, name := range sample.Names() {
		t.Run(name, func(t *testing.T) {
			want, got := newFigures(), newFigures()
			job := pipeline.Job{Input: pipeline.Files([]string{sample.Path(t, name)}, nil)}
			if _, err := pipeline.Calls(t.Context(), job, want); err != nil {
				t.Fatal(err)
			}
			for _, file := range filesOf(t, name) {
				got.Wait += file.Wait
				for _, flush := range file.Flushes {
					if flush.Writes > 0 {
						got.Writes[flush.Cause] += flush.Writes
					}
				}
				for cause, n := range file.GetAttrs {
					got.GetAttrs[cause] += n
				}
			}
			delete(got.GetAttrs, timeline.Other)
			if want.Resent && got.Wait >= want.Wait { // the command charges a reconnect to no file
				got.Resent, got.Wait = true, want.Wait
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-command +Builder:\n%s", diff)
			}
		})
	}
}

package output_test

import (
	"os"
	"testing"

	"github.com/nfssniff/nfssniff/internal/system/output"
)

func TestFileInAnInputDirectoryIsAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{
		os.Mkdir("in", 0o700), os.WriteFile("in/a", nil, 0o600), os.WriteFile("other", nil, 0o600), os.Link("in/a", "link"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]bool{"in/a": true, "link": true, "in/new": false, "other": false} {
		if got := output.IsInput(path, []string{"in"}, nil); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestFoldingChangesNoCountOfFilesOrDirectories(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	client := server.Mount("192.0.2.11")
	for i := range 150 {
		dir := fmt.Sprint("d", i)
		for _, name := range []string{dir, dir + "/sub", dir + "/sub/empty"} {
			client.Mkdir(name)
		}
		client.Create(dir + "/sub/f")
		client.Write(dir+"/sub/f", 0, 100, wiretest.FileSync)
		c.Sleep(time.Second)
	}
	path := filepath.Join(t.TempDir(), "tree.pcap")
	writeFile(t, path, c.Pcap())
	var whole, capped struct {
		Capture struct{ Files, Directories int }
		Health  struct {
			Folded int `json:"folded_files"`
		}
		By struct {
			Rows []struct {
				Folded int `json:"folded_files"`
			}
		}
	}
	for flags, into := range map[string]any{"": &whole, "--max-files 100": &capped} {
		if err := json.Unmarshal([]byte(succeed(t, path+" --format json --by file --top 200 "+flags)), into); err != nil {
			t.Fatal(err)
		}
	}
	inRows := 0
	for _, row := range capped.By.Rows {
		inRows += row.Folded
	}
	if whole.Capture != capped.Capture || whole.Capture.Files != 150 || capped.Health.Folded < 400 || inRows < 100 || inRows > 150 {
		t.Errorf("got %+v with %d folded and %d in the rows, want %+v", capped.Capture, capped.Health.Folded, inRows, whole.Capture)
	}
}

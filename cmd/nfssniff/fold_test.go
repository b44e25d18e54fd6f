package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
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

// churn makes and removes many quick files in 20 directories. Among them are three slow ones,
// a journal that is quick but comes again and again, and a directory that goes with its files.
func churn(t *testing.T) string {
	t.Helper()
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	client := server.Mount("192.0.2.11")
	for dir := range 20 {
		client.Mkdir(fmt.Sprint("d", dir))
	}
	for i := range 2000 {
		name, took := fmt.Sprint("d", i%20*(i%2), "/f", i), 200*time.Microsecond+time.Duration(i*769%2003)*time.Microsecond
		switch {
		case i%5 == 0:
			name, took = "journal", 300*time.Microsecond
		case i%601 == 1:
			took += 50 * time.Millisecond
		case i%7 == 0:
			client.Mkdir("work")
			name = "work/f"
		}
		client.Create(name, wiretest.Latency(took))
		client.Write(name, 0, 1+i*331%2003, wiretest.FileSync)
		client.Remove(name)
		if name == "work/f" {
			client.Remove("work")
		}
		c.Sleep(20 * time.Millisecond)
	}
	path := filepath.Join(t.TempDir(), "churn.pcap")
	writeFile(t, path, c.Pcap())
	return path
}

// forgetful keeps 200 removed files.
const forgetful = " --max-files 12800"

func TestForgettingRemovedFilesChangesNoTotalAndNoCostlyPath(t *testing.T) {
	path := churn(t)
	// Lanes are left out, since a sum of files has a finer one than they had.
	figures := regexp.MustCompile(`(?m)^(everything|all the rest|d\d+/\S*|journal|work\S*|…) .*\d`)
	for _, flags := range []string{"", " --sort bytes", " --by file", " --by dir --top 3"} {
		whole, capped := succeed(t, path+flags), succeed(t, path+flags+forgetful)
		want, got := figures.FindAllString(whole, -1), figures.FindAllString(capped, -1)
		if len(want) < 4 || !slices.Equal(got, want) || !strings.Contains(capped, "removed files forgotten") || strings.Contains(whole, "forgotten") {
			t.Errorf("%s: got\n%s\nwant\n%s", flags, capped, whole)
		}
	}
}

func TestForgettingRemovedFilesLeavesTheCostliestFilesInJSON(t *testing.T) {
	path := churn(t)
	var whole, capped struct {
		Capture  any
		TopFiles any `json:"top_files"`
		By       any
	}
	for flags, into := range map[string]any{"": &whole, forgetful: &capped} {
		if err := json.Unmarshal([]byte(succeed(t, path+" --format json --by file"+flags)), into); err != nil {
			t.Fatal(err)
		}
	}
	if whole.TopFiles == nil || whole.By == nil || !reflect.DeepEqual(capped, whole) {
		t.Errorf("got  %v\nwant %v", capped, whole)
	}
}

func TestWhatListsEveryFileForgetsNoRemovedOne(t *testing.T) {
	path := churn(t)
	for _, command := range []string{"timeline --format json ", "calls ", "report --file f* ", "report --top 2000 "} {
		if succeed(t, command+path+forgetful) != succeed(t, command+path) {
			t.Errorf("%s differs", command)
		}
	}
}

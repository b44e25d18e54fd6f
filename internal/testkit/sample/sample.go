// Package sample gives tests the captures in pcaps/, the client kernel's record
// of them, and whatever they need from outside the repository.
package sample

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const captureSuffix = ".pcap.zst"

// root is found at start-up, before a test can change directory.
var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd() // On failure, Path reports the missing file.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Names lists the sample captures, such as "du-all", in order.
func Names() []string {
	entries, err := os.ReadDir(filepath.Join(root, "pcaps"))
	if err != nil {
		panic(err) // An empty list would let a test pass without checking anything.
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), captureSuffix); ok {
			names = append(names, name)
		}
	}
	return names
}

// Path returns the absolute path of a sample capture.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(root, "pcaps", name+captureSuffix)
	if _, err := os.Stat(path); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Need returns the path of an installed program. Without the program the test
// is skipped, or fails if CI=true.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lack(tb, "the program "+program)
	}
	return path
}

// Lack skips a test that cannot have what it needs, or fails it if CI=true.
func Lack(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("needs %s, which CI must provide", what)
	} else {
		tb.Skipf("needs %s", what)
	}
}

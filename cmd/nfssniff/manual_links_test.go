package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor     = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
	pageMention     = regexp.MustCompile(`\bdocs/[a-z-]+\.md(#[a-z0-9-]+)?`)
)

// expectTarget fails unless a link, which is relative to a directory, leads to a file and to a heading in it.
func expectTarget(t *testing.T, source, directory, link string) {
	t.Helper()
	name, anchor, _ := strings.Cut(link, "#")
	target := source
	if name != "" {
		target = filepath.Join(directory, name)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s points to %s: %v", source, link, err)
		return
	}
	if anchor == "" {
		return
	}
	for _, heading := range markdownHeading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(readPage(t, target), ""), -1) {
		if anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") {
			return
		}
	}
	t.Errorf("%s points to %s, which has no such heading", source, link)
}

// Markdown files link to pages, and comments, help and packaging mention them by their paths.
func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Chdir("../..")
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "dist", "generated"}, entry.Name()):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || filepath.Ext(path) == ".zst":
		case filepath.Ext(path) == ".md":
			for _, link := range markdownLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(readPage(t, path), ""), -1) {
				if !strings.Contains(link[1], "://") {
					expectTarget(t, path, filepath.Dir(path), link[1])
				}
			}
		case slices.Contains([]string{".go", ".js", ".html", ".json", ".yaml", ".yml", ".service", ".sh"}, filepath.Ext(path)) || filepath.Dir(path) == ".ci":
			for _, mention := range pageMention.FindAllString(readPage(t, path), -1) {
				expectTarget(t, path, ".", mention)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestManualPagesAreInTheREADME(t *testing.T) {
	pages := manualPages(t)
	readme := readPage(t, "README.md")
	for _, page := range pages {
		if page != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}

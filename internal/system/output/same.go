package output

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// IsStream reports whether path is another name for an open stream. The null
// device is not, as it takes any number of writers.
func IsStream(path string, stream any) bool {
	info, err := os.Stat(path)
	return err == nil && isFile(stream, info) && !leadsTo(os.DevNull, info)
}

// SamePlace reports whether two paths lead to one file, which need not exist yet.
func SamePlace(a, b string) bool {
	if info, err := os.Stat(a); err == nil {
		return leadsTo(b, info) && !leadsTo(os.DevNull, info)
	}
	a, b = followLinks(a), followLinks(b)
	directory, err := os.Stat(filepath.Dir(a))
	return err == nil && filepath.Base(a) == filepath.Base(b) && leadsTo(filepath.Dir(b), directory)
}

// followLinks also follows a link to a file that does not exist.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}

// IsInput reports whether path is, under any name, one of the inputs or a file
// in a directory among them. The input "-" is stdin.
func IsInput(path string, inputs []string, stdin io.Reader) bool {
	target, err := os.Stat(path)
	if err != nil || path == "-" {
		return false
	}
	for _, name := range inputs {
		if name == "-" && isFile(stdin, target) {
			return true
		}
		if leadsTo(name, target) || holds(name, target) {
			return true
		}
	}
	return false
}

func leadsTo(path string, file fs.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

func holds(directory string, file fs.FileInfo) bool {
	if info, err := os.Stat(directory); err != nil || !info.IsDir() {
		return false
	}
	entries, _ := os.ReadDir(directory) // Reading the input reports the error.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return leadsTo(filepath.Join(directory, entry.Name()), file)
	})
}

func isFile(stream any, info fs.FileInfo) bool {
	own := stat(stream)
	return own != nil && os.SameFile(own, info)
}

// stat returns nil unless the stream is an open file.
func stat(stream any) fs.FileInfo {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}

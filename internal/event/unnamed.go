package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"slices"
)

// The path of a file that has no known name begins with one of these, and its inode number or its handle
// follows up to a ">". JSON, CSV and Parquet have that form.
const (
	InodeMark  = "<inode "
	HandleMark = "<handle "
)

// UnnamedPrefix begins the label that a screen has for such a file. A label needs no quotes in a shell.
const UnnamedPrefix = "unnamed-"

// digestLetters leave out those that look like digits.
var digestLetters = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

// LabelUnnamed rewrites the path in b[start:] for a screen. "<inode 812>" becomes "unnamed-inode-812", and a
// handle becomes a label like "unnamed-7k2m9x4q". Any other path stays as it is.
func LabelUnnamed(b []byte, start int) []byte {
	if len(b) == start || b[start] != '<' {
		return b
	}
	mark, _, closed := bytes.Cut(b[start:], []byte(">"))
	inode, hasInode := bytes.CutPrefix(mark, []byte(InodeMark))
	label := append(make([]byte, 0, 64), UnnamedPrefix...)
	switch {
	case closed && hasInode:
		label = append(append(label, "inode-"...), inode...)
	case closed && bytes.HasPrefix(mark, []byte(HandleMark)):
		// Each kind of server varies other bytes of its handles, so no part of one would tell files apart.
		digest := sha256.Sum256(mark)
		label = digestLetters.AppendEncode(label, digest[:5])
	default:
		return b
	}
	return slices.Replace(b, start, start+len(mark)+1, label...)
}

package namelist

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

const wantedForms = `want the output of 'nfssniff names' or of find /mnt -xdev -printf '%i %p\n'`

// findReader reads lines of an inode number and a path. It holds each back until
// it sees the next, as a stray line may be the rest of a name with a line break.
type findReader struct {
	*builder
	path   []byte
	inode  uint64 // 0 if no line is held
	rooted bool   // the paths begin with a slash or a dot

	good, stray, firstStray int
}

func (b *builder) readInodes(in *lines) error {
	r := findReader{builder: b}
	for more := true; more; more = in.next() {
		if bytes.IndexByte(in.text, 0) >= 0 {
			return fmt.Errorf("line %d is not text: %s", in.number, wantedForms)
		}
		if err := r.take(in); err != nil {
			return err
		}
	}
	if r.good == 0 {
		return fmt.Errorf("line %d is not an inode number and a path: %s", r.firstStray, wantedForms)
	}
	if r.stray > 0 {
		b.warn("line %d is not an inode number and a path (%d such in all); each is skipped, with any name before it "+
			"that a line break may have cut", r.firstStray, r.stray)
	}
	if in.unended {
		b.warn("line %d has no line break, so the list and its last name may be cut short", in.number)
	}
	return r.flush()
}

func (r *findReader) take(in *lines) error {
	number, path := cutField(in.text)
	inode, err := strconv.ParseUint(string(number), 10, 64)
	rooted := bytes.HasPrefix(path, []byte("/")) || bytes.HasPrefix(path, []byte("./")) || string(path) == "."
	// A relative path has no mark of its own, so the first must at least not be a second column.
	plausible := rooted || !r.rooted && len(path) > 0 && (r.good > 0 || !bytes.ContainsAny(path, " \t"))
	if err != nil || inode == 0 || !plausible {
		r.stray++
		r.firstStray = cmp.Or(r.firstStray, in.number)
		if string(number) != "find:" {
			r.inode = 0
		}
		return nil
	}
	if err := r.flush(); err != nil {
		return err
	}
	r.good++
	r.path, r.inode, r.rooted = append(r.path[:0], path...), inode, rooted
	return nil
}

func (r *findReader) flush() error {
	if r.inode == 0 {
		return nil
	}
	return r.add(r.path, nil, r.inode)
}

package output

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// held is a result on its way to a file that is already open.
type held struct {
	bytes.Buffer
	created bool
}

// OpenHeld is Open for a process that is about to lose the right to rename
// files. It opens the file itself now, and Commit writes the whole result into
// it. If the file is new, it is passed to created.
func OpenHeld(path string, stdout io.Writer, created func(*os.File)) (*Target, error) {
	info, err := os.Stat(path)
	if path == "" || path == "-" || err == nil && (!info.Mode().IsRegular() || isFile(stdout, info)) {
		return Open(path, stdout)
	}
	h := &held{created: errors.Is(err, fs.ErrNotExist)}
	t := &Target{name: path, out: h}
	flags := os.O_WRONLY
	if h.created {
		flags |= os.O_CREATE | os.O_EXCL
	}
	t.file, err = os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, t.describe(err)
	}
	if h.created {
		created(t.file)
	}
	return t, nil
}

// writeOver first writes the part that needs new space, so a full disk shows
// while the old contents are still whole.
func (h *held) writeOver(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	result := h.Bytes()
	overlap := min(info.Size(), int64(len(result)))
	_, err = file.WriteAt(result[overlap:], overlap)
	if err == nil {
		err = file.Sync() // NFS reports a full disk only now.
	}
	if err != nil {
		_ = file.Truncate(info.Size()) // The error that led here is the one to report.
		return err
	}
	if _, err := file.WriteAt(result[:overlap], 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(result)))
}

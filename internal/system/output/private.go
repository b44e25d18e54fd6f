package output

import "io"

// OpenPrivate is Open for a file that only its owner may read, whatever its permissions were.
func OpenPrivate(path string) (*Target, error) {
	t, err := Open(path, io.Discard)
	if err != nil || t.path == "" {
		return t, err
	}
	if err := t.file.Chmod(0o600); err != nil {
		t.Discard()
		return nil, t.describe(err)
	}
	return t, nil
}

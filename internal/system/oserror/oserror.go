// Package oserror words the errors of file operations for messages that name the file themselves.
package oserror

import (
	"errors"
	"io/fs"
)

// Cause takes the operation and the path off an error. It returns any other error, or nil, as it is.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

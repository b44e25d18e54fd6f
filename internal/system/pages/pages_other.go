//go:build !linux

package pages

import (
	"errors"
	"os"
)

const huge, populateRead, populateWrite, release = 0, 0, 0, 0

func advise([]byte, uintptr) {}

// Map fails: only Linux maps files.
func Map(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

// Unmap does nothing.
func Unmap([]byte) {}

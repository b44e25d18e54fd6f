//go:build !linux

package pages

import (
	"errors"
	"os"
)

// The kinds of advice.
const PreferHuge, WillRead, WillWrite, Release = 0, 0, 0, 0

// Advise does nothing.
func Advise([]byte, uintptr) {}

// Map fails: only Linux maps files.
func Map(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

// Unmap does nothing.
func Unmap([]byte) {}

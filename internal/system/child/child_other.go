//go:build !linux

package child

import (
	"errors"
	"os/exec"

	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// Process is never made on this system.
type Process struct{}

// RunAs always fails.
func RunAs(*exec.Cmd, *privilege.Account) error { return errors.ErrUnsupported }

// Start always fails.
func Start(*exec.Cmd) (*Process, error) { return nil, errors.ErrUnsupported }

// Wait returns at once.
func (*Process) Wait() Outcome { return Outcome{} }

// Release does nothing.
func (*Process) Release() {}

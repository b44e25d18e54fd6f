//go:build !linux

package ring

import (
	"context"
	"errors"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
)

// Open fails, as only Linux has the ring.
func Open(context.Context, Options) (capture.Source, error) {
	return nil, errors.New("live capture is built only for Linux; here, use: " + tcpdump.ToPipe + " | nfssniff live -r -")
}

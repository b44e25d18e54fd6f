//go:build !linux

package local

import (
	"os"
	"time"
)

func awaitChange(_ *os.File, most time.Duration) { time.Sleep(most) }

func serverHandle(string) (handle []byte, mount int) { return nil, 0 }

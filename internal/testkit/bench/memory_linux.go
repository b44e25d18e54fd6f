package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some processors
}

// forgetOwnPeak is needed because Linux starts a child's peak at its parent's.
func forgetOwnPeak() {
	const resetPeak = "5"
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) // Without it, small figures are too high.
}

//go:build !linux

package main

import "os"

// peakMemory is unknown: other systems give it in other units, or not at all.
func peakMemory(*os.ProcessState) int64 { return 0 }

func forgetOwnPeak() {}

package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// series is the runs of one command.
type series []cost

type cost struct {
	wall, cpu float64 // seconds
	peak      int64   // resident bytes
}

// measure runs the command once more, and discards its output.
func (s *series) measure(program string, args ...string) error {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	forgetOwnPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	*s = append(*s, cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)})
	return nil
}

func (s series) wall() float64 { return s.median(func(i int) float64 { return s[i].wall }) }
func (s series) cpu() float64  { return s.median(func(i int) float64 { return s[i].cpu }) }

func (s series) ratioTo(other series) float64 {
	return s.median(func(i int) float64 { return s[i].wall / other[i].wall })
}

func (s series) peak() (most int64) {
	for _, c := range s {
		most = max(most, c.peak)
	}
	return most
}

func (s series) median(figure func(run int) float64) float64 {
	figures := make([]float64, len(s))
	for i := range s {
		figures[i] = figure(i)
	}
	slices.Sort(figures)
	return (figures[(len(s)-1)/2] + figures[len(s)/2]) / 2
}

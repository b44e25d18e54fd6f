package top

import "time"

// pace spaces a chore out, so that it never takes much of the analysis's time.
type pace struct {
	every time.Duration
	next  time.Time
}

// run does the chore if it is due.
func (p *pace) run(chore func()) {
	const (
		restPerWork = 20
		longestRest = 5 * time.Second // The process may have been stopped meanwhile.
	)
	start := time.Now()
	if start.Before(p.next) {
		return
	}
	chore()
	p.next = start.Add(min(max(p.every, restPerWork*time.Since(start)), longestRest))
}

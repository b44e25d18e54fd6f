// Package child runs a user's command as if the shell had started it: as that user, with the terminal and its signals.
package child

import "time"

// Outcome is how a command ended.
type Outcome struct {
	PID    int
	Wall   time.Duration
	Status int    // as a shell gives it, which is 128 more than the number of a signal that killed it
	Signal string // the name of that signal, or ""
}

// Package pipeline is the one pipeline from packets to results, for files,
// pipes and live sources alike.
package pipeline

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Result is all that one analysis found.
type Result struct {
	Inputs []string // as the user named them
	Origin int64    // the first packet, in nanoseconds since the Unix epoch

	// These describe the whole input, whatever the filter.
	Capture capture.Stats
	Health  exchange.Health
	Engine  model.Stats
	// Interrupted says that a file was not read to its end. For a stream, that
	// is the usual way to end.
	Interrupted bool

	Mount      mount.Options
	MountGiven bool   // Mount came from the user, and is not the default
	Filter     string // in words, or "" if there is none; it holds the user's raw text
	Selected   uint64 // calls that passed the filter, of any program

	Summary   *summary.Summary
	Runs      runs.List
	Findings  []diagnose.Finding // ranked
	Ledger    model.Ledger
	Breakdown *summary.Breakdown // nil unless the view has a key

	// ViewsOf lists the files of some of the Findings.
	ViewsOf func(diagnose.Group) []model.ViewID
}

func (r *Result) warn(format string, args ...any) {
	r.Capture.Warnings = append(r.Capture.Warnings, fmt.Sprintf(format, args...))
}

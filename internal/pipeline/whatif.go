package pipeline

import (
	"cmp"
	"context"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

const defaultStaleFiles = 10

// WhatIf replays the input under a proposal that starts from the job's options.
// It lists up to top stale files; 0 is the default. The result has no findings.
func WhatIf(ctx context.Context, job Job, proposal mount.Proposal, top int) (*Result, *diagnose.Prediction, error) {
	var predictor *diagnose.Predictor
	observe := func(engine *model.Engine) model.Sink {
		predictor = diagnose.NewPredictor(engine)
		return predictor
	}
	r, err := Report(ctx, job, ReportOptions{
		Observers: []func(*model.Engine) model.Sink{observe}, alternatives: []mount.Options{proposal.To},
	})
	if err != nil {
		return nil, nil, err
	}
	r.Findings = nil // their cures need the ladder, which was not replayed
	return r, predictor.Predict(proposal, !r.MountGiven, cmp.Or(top, defaultStaleFiles)), nil
}

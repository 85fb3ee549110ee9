// Package mirror copies a web site into a folder that works offline, and checks that it does.
//
// [Run] is the whole job: it captures the site into the folder's store, writes the copy from
// the store, verifies it and reports. Run again on the same folder, it resumes or updates.
package mirror

import (
	"context"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Run copies a site. An error means that it could not run, or could not go on: failures of
// single pages are in the report. When ctx ends, Run writes what it has and reports that it was interrupted.
func Run(ctx context.Context, options Options) (*Report, error) {
	return RunSteered(ctx, options, session.Steering{})
}

// RunSteered is [Run] with marks and questions that decide which addresses are copied.
func RunSteered(ctx context.Context, options Options, steering session.Steering) (*Report, error) {
	began := time.Now()
	if err := steering.Normalize(); err != nil {
		return nil, err
	}
	var setup session.Setup
	if options.Cluster.Database != "" {
		setup.Join = cluster.Join
	}
	s, err := session.Open(ctx, options, setup)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	captured, err := s.Capture(ctx, steering)
	if err != nil {
		return nil, err
	}
	if options.DryRun {
		return reportDryRun(ctx, s, captured, began)
	}
	shrinkage, err := s.Shrinkage(ctx, captured)
	if err != nil {
		return nil, err
	}
	if shrinkage.IsCollapse() && !options.AcceptChanges {
		return holdUpdate(ctx, s, shrinkage, began)
	}
	return conclude(ctx, s, captured, began)
}

// RunRecorded opens the one address of options.URLs in a visible browser, and stores all that a person loads there.
// Once they close it, or done is closed, it writes and verifies the copy. On a copy that exists it adds to it, and
// later updates keep what it added. Without a display, the error is [browser.ErrNoDisplay].
func RunRecorded(ctx context.Context, options Options, done <-chan struct{}) (*Report, error) {
	options, err := session.ForRecording(options)
	if err != nil {
		return nil, err
	}
	if err := browser.CheckDisplay(); err != nil {
		return nil, err
	}
	s, err := session.Open(ctx, options, session.Setup{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	captured, err := s.Record(ctx, done)
	if err != nil {
		return nil, err
	}
	return conclude(ctx, s, captured, time.Now())
}

// conclude runs the stages that follow a capture.
func conclude(ctx context.Context, s *session.Session, captured session.Result, began time.Time) (*Report, error) {
	reader := s.Browser
	if s.Config.Browser.Script != "" { // it is an aid to capture, which a reader lacks
		reader = s.Config.ForReading()
		defer reader.Close()
	}
	written, verified, err := writeAndVerify(ctx, s, captured, reader)
	if err != nil {
		return nil, err
	}
	r, err := makeReport(ctx, s.Store, captured.Capture, written, verified, began)
	if err != nil {
		return nil, err
	}
	return r, finishRun(s.Store, captured, r)
}

// finishRun makes the copy a version, stores the report, and records that the run is over unless it is to be resumed.
func finishRun(s *store.Store, captured session.Result, r *Report) (err error) {
	state := captured.State
	state.Finished = r.Stopped == "" && !captured.IsWalled
	if err := s.PutState(state); err != nil {
		return err
	}
	if err := s.EndChange(captured.Cause); err != nil {
		return err
	}
	if r.UndoBytes, err = s.SizeOfHistory(); err != nil {
		return err
	}
	if err := s.PutSetting(reportSetting, r); err != nil {
		return err
	}
	if state.Finished && state.Pass > 1 && r.Of(report.Failed).Count == 0 { // a transfer that failed may yet be resumed
		if err := s.Sweep(); err != nil {
			return err
		}
	}
	return s.Flush()
}

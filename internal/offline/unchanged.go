package offline

// This file spares a write whose inputs are those of the last one, as after an update that found no change.

import (
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/version"
)

const lastWriteSetting = "last-write"

// A lastWrite has the digests of what a write read and of the files that it left, and its result.
type lastWrite struct {
	Inputs, Tree string
	Result       Result
}

// addInput adds an entry to the digest of the inputs, without what only says when it was last asked for.
func (s *site) addInput(r *record, entry crawl.Entry) {
	var response crawl.Response
	if entry.Response != nil {
		response = *entry.Response
		response.Epoch = crawl.Epoch{}
		response.Change = ""
		response.Header = replay.LastingHeaders(response.Header)
	}
	if response.Digest == "" {
		response.Time = time.Time{}
	}
	var rendering crawl.Rendering
	if entry.Rendering != nil {
		rendering = *entry.Rendering
		rendering.Epoch = crawl.Epoch{}
	}
	v := entry.Visit
	parts := []any{
		r.Key, r.label, response, rendering, v.Outcome, v.Rule, v.Roles, v.Kept, v.Twin, v.Scripted, v.Fetches,
	}
	_ = json.NewEncoder(s.inputs).Encode(parts) // they hold nothing that JSON cannot
}

// inputsDigest covers all that a write depends on.
func (s *site) inputsDigest(pin bool) (string, error) {
	var session crawl.Session
	if err := s.store.Setting(crawl.SessionSetting, &session); err != nil {
		return "", err
	}
	rest := []any{s.options, s.options.Overwrite, pin, session, s.store.UsesHardLinks(), version.Build()}
	err := json.NewEncoder(s.inputs).Encode(rest)
	return hex.EncodeToString(s.inputs.Sum(nil)), err
}

// earlierResult returns the result of the last write, if that had the same inputs and its files are untouched.
func (s *site) earlierResult(inputs string) (*Result, error) {
	var last lastWrite
	if err := s.store.Setting(lastWriteSetting, &last); err != nil || last.Inputs != inputs {
		return nil, err
	}
	tree, err := s.store.TreeDigest()
	if err != nil || tree == "" || tree != last.Tree {
		return nil, err
	}
	return &last.Result, nil
}

// remember keeps a result for earlierResult. What was in a write's way may go, so only a clean one is kept.
func (s *site) remember(inputs string, result Result) (err error) {
	var last lastWrite
	if len(result.Conflicts)+len(result.Lost)+len(result.Notes)+len(result.NoPlayer) == 0 {
		last = lastWrite{Inputs: inputs, Result: result}
		if last.Tree, err = s.store.TreeDigest(); err != nil {
			return err
		}
	}
	return s.store.PutSetting(lastWriteSetting, last)
}

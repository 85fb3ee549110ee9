// Package history lists the versions of a copy, compares them, and drops those that the user no longer wants.
package history

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/store"
)

// Version is the copy as one run left it.
type Version = store.Version

// ErrNoSuchVersion is what errors wrap for a number that no version has.
var ErrNoSuchVersion = store.ErrNoSuchVersion

// History is the versions of a copy.
type History struct {
	// Versions has the oldest first.
	Versions []Version `json:"versions"`
	// Current is the number of the one that the folder holds.
	Current int `json:"current"`
	// CutOff names the kind of run that began from the current version and has not ended, if there is one.
	CutOff store.Cause `json:"cutOff,omitempty"`
	// Bytes is about the room that the other versions take.
	Bytes int64 `json:"bytes"`
}

// Of reads the history of the copy in a folder. It works during a run.
func Of(dir string) (*History, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	head, headErr := s.Head()
	versions, versionsErr := s.Versions()
	size, sizeErr := s.SizeOfHistory()
	h := &History{Versions: versions, Current: head.Number, CutOff: head.UnderWay, Bytes: size}
	return h, errors.Join(headErr, versionsErr, sizeErr)
}

// Others returns the numbers of all versions but the current one and so many of the newest.
func (h *History) Others(keep int) (numbers []int) {
	for _, v := range h.Versions[:max(0, len(h.Versions)-keep)] {
		if v.Number != h.Current {
			numbers = append(numbers, v.Number)
		}
	}
	return numbers
}

// nouns name each kind of run for a reader.
var nouns = map[store.Cause]string{
	store.ByCopy:      "first copy",
	store.ByResume:    "resumed run",
	store.ByUpdate:    "update",
	store.ByMarks:     "change of marks",
	store.ByRecording: "recording",
	store.ByRebuild:   "rebuild",
	store.ByPruning:   "removal of gone files",
	store.ByRestore:   "restoring of an earlier version",
	store.ByUndo:      "undo",
}

// Noun names a kind of run, such as "change of marks".
func Noun(cause store.Cause) string { return nouns[cause] }

// Describe says which run made a version and what it did,
// as in "the update of 2027-03-01 02:00 (2 new, 1 changed, 0 gone)".
func Describe(v Version) string {
	text := fmt.Sprintf("the %s of %s", Noun(v.Cause), v.Time.Format(TimeLayout))
	if v.New+v.Changed+v.Gone == 0 {
		return text
	}
	return fmt.Sprintf("%s (%d new, %d changed, %d gone)", text, v.New, v.Changed, v.Gone)
}

// TimeLayout is how the time of a version is shown.
const TimeLayout = time.DateOnly + " 15:04"

// Forget drops some versions for good, and returns about how many bytes that freed.
func Forget(dir string, numbers []int) (freed int64, err error) {
	s, err := store.Open(dir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	head, err := s.Head()
	if err != nil {
		return 0, err
	}
	if slices.Contains(numbers, head.Number) {
		return 0, fmt.Errorf("version %d is the one that %s holds: restore another first", head.Number, dir)
	}
	for _, number := range numbers {
		if _, err := s.Version(number); err != nil {
			return 0, err
		}
	}
	before, err := s.SizeOfHistory()
	if err != nil {
		return 0, err
	}
	if err := s.Forget(numbers); err != nil {
		return 0, err
	}
	if err := s.Sweep(); err != nil {
		return 0, err
	}
	after, err := s.SizeOfHistory()
	if err != nil {
		return 0, err
	}
	return before - after, s.Compact()
}

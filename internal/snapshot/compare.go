package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/shell"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Request says what to compare.
type Request struct {
	// Baseline is a folder of pictures. Shots is another, or the shards of one snapshot.
	Baseline string
	Shots    []string
	// Threshold is the share of a picture's pixels that may differ.
	Threshold float64
	// Command are the words of the command that makes this comparison, to which a report adds --approve.
	Command []string
	// ReportURL, if set, is where a reader of the Markdown finds the HTML report.
	ReportURL string
}

// approval returns the command that approves a file or a group, or with "" all.
func (r Request) approval(name string) (command string) {
	for _, word := range r.Command {
		command += shell.Quote(word) + " "
	}
	if name == "" {
		return command + "--approve"
	}
	return command + "--approve=" + shell.Quote(name)
}

// Comparison is the result of Compare, differences first.
type Comparison struct {
	Match    bool           `json:"match"`
	Counts   map[Status]int `json:"counts"`
	Warnings []string       `json:"warnings,omitempty"`
	Pictures []Outcome      `json:"pictures"`

	request Request
}

// ErrNoBaseline is what [Compare] wraps if the baseline has no pictures.
var ErrNoBaseline = errors.New("there is no baseline")

// Compare compares new pictures with their baseline.
func Compare(r Request) (*Comparison, error) {
	before, errBefore := ReadManifest(r.Baseline)
	after, errAfter := readShots(r.Shots)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, err
	}
	if len(before.Pictures) == 0 {
		return nil, fmt.Errorf("%w: make one from the new pictures with `%s`", ErrNoBaseline, r.approval(""))
	}
	outcomes := paired(before, after)
	findRenamed(outcomes)
	judge := func(_ context.Context, o *Outcome) error { return o.judge(r.Threshold) }
	workers := min(runtime.NumCPU(), 4)
	if err := parallel.Each(context.Background(), workers, parallel.Items(outcomes), judge); err != nil {
		return nil, err
	}
	settleGroups(outcomes)
	c := &Comparison{Match: true, Counts: map[Status]int{}, request: r}
	for _, status := range statuses {
		c.Counts[status] = 0
	}
	for _, o := range outcomes {
		c.Pictures = append(c.Pictures, *o)
		c.Counts[o.Status]++
		c.Match = c.Match && !o.Status.Differs()
	}
	slices.SortStableFunc(c.Pictures, func(a, b Outcome) int {
		return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status)
	})
	c.Warnings = warningsOf(before, after, c.Counts[Changed] > 0)
	return c, nil
}

// paired returns an outcome for each file of either snapshot. Those that both have are yet to be judged.
func paired(before, after Manifest) (outcomes []*Outcome) {
	old, current := before.byFile(), after.byFile()
	for _, p := range after.Pictures {
		o := outcomeOf(p, New)
		o.was, o.is = old[p.File], current[p.File]
		if o.was != nil {
			o.Status = Same
		}
		outcomes = append(outcomes, &o)
	}
	for _, p := range before.Pictures {
		if current[p.File] == nil {
			o := outcomeOf(p, Missing)
			o.was, o.Group = old[p.File], renaming(p)
			outcomes = append(outcomes, &o)
		}
	}
	return outcomes
}

// renaming names the group of a missing picture and its successor, so that one approval swaps them.
func renaming(former Picture) string { return "rename-" + weburl.Digest(former.File) }

func (o *Outcome) judge(threshold float64) error {
	if o.is == nil {
		return nil
	}
	o.Lacks = slices.DeleteFunc(slices.Clone(o.is.Lacks), func(file string) bool {
		return o.was != nil && slices.Contains(o.was.Lacks, file)
	})
	if o.was == nil {
		return nil
	}
	err := o.measure(*cmp.Or(o.is.Threshold, &threshold))
	if o.RenamedFrom != "" {
		o.Status, o.Group = New, renaming(*o.was)
	}
	return err
}

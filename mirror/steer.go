package mirror

import (
	"context"
	"errors"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Steering lets a person guide a run.
type Steering struct {
	// Marks are added to those that the copy has, which every later run honours.
	// A run with marks amends a finished copy: it fetches only what they add, and updates nothing.
	Marks []capture.Mark
	// Ask, if not nil, decides about each new link, one at a time, while the link waits. Its answers are kept as marks.
	Ask func(ctx context.Context, link Question) (capture.Mark, error)
	// OnPreviewer, if not nil, is given a Previewer when the crawl begins.
	OnPreviewer func(Previewer)
}

// Question is a link that waits for a decision.
type Question struct {
	URL   string `json:"url"`
	Label string `json:"label,omitempty"`
	From  string `json:"from"`
}

const marksSetting = "marks"

// normalize gives the marks their addresses as the crawl spells them.
func (s *Steering) normalize() error {
	s.Marks = slices.Clone(s.Marks)
	for i, mark := range s.Marks {
		var ok bool
		if s.Marks[i].URL, ok = weburl.Parse(mark.URL); !ok {
			return usagef("cannot mark %q, which is not a web address", weburl.WithoutUser(mark.URL))
		}
	}
	return nil
}

// steer applies the copy's marks and the new ones, and connects whoever is watching. It comes before any visit.
func (j *job) steer(ctx context.Context) error {
	var marks []capture.Mark
	if err := j.store.Setting(marksSetting, &marks); err != nil {
		return err
	}
	marks = append(marks, j.steering.Marks...)
	set := capture.NewMarks(marks)
	j.crawler.Marks = set.List()
	err := errors.Join(j.store.PutSetting(marksSetting, j.crawler.Marks), j.store.PutSetting(recipeSetting, j.recipe()))
	if len(j.steering.Marks) > 0 && err == nil {
		err = j.release(ctx, set)
	}
	if ask := j.steering.Ask; ask != nil {
		j.crawler.Ask = func(ctx context.Context, t capture.Task) (capture.Mark, error) {
			mark, err := ask(ctx, Question{t.URL, t.Label, t.Via})
			if err != nil {
				return mark, err
			}
			marks = append(marks, mark)
			return mark, j.store.PutSetting(marksSetting, marks)
		}
	}
	if j.steering.OnPreviewer != nil {
		j.steering.OnPreviewer(j.previewer(ctx))
	}
	return err
}

// release takes out of the copy what is now marked to stay remote, even where no link will lead the crawl to it again.
func (j *job) release(ctx context.Context, marks capture.Marks) error {
	for entry, err := range j.store.Entries() {
		if err != nil {
			return err
		}
		if wanted, marked := marks.Of(entry.Key); !marked || wanted || entry.Visit == nil || !entry.Visit.Kept || entry.Visit.Roles.Has(capture.Start) {
			continue
		}
		refusal := capture.KeptRemote()
		visit := capture.Visit{Task: entry.Visit.Task, Outcome: refusal.Outcome, Rule: refusal.Rule, Reason: refusal.Reason, Epoch: j.state.Epoch}
		if _, err := j.store.Record(ctx, &visit, nil); err != nil {
			return err
		}
	}
	return nil
}

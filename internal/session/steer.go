package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Steering lets a person decide during a run which addresses are copied.
type Steering struct {
	// Marks are added to those that the copy has, which every later run honours. Unmarks are first taken away from
	// those. A run with either amends a finished copy: it fetches only what they add, and updates nothing.
	Marks, Unmarks []crawl.Mark
	// Retries amends a finished copy too: it fetches only what the last run failed to.
	Retries bool
	// Ask, if not nil, decides about each new link, one at a time, while the link waits. Its answers are kept as marks.
	// The copy is from then on made link by link: a later run without Ask leaves new links out.
	Ask func(ctx context.Context, link Question) (crawl.Mark, error)
	// OnPreviewer, if not nil, is given a Previewer when the crawl begins. The marks have been stored by then.
	OnPreviewer func(Previewer)
}

func (s Steering) amends() bool { return s.Retries || len(s.Marks)+len(s.Unmarks) > 0 }

// Question is a link that waits for a decision.
type Question struct {
	URL   string `json:"url"`
	Label string `json:"label,omitempty"`
	From  string `json:"from"`
}

const (
	marksSetting = "marks"
	asksSetting  = "asks"
)

// Normalize gives the marks their addresses as the crawl spells them.
func (s *Steering) Normalize() error {
	s.Marks, s.Unmarks = slices.Clone(s.Marks), slices.Clone(s.Unmarks)
	for _, marks := range [][]crawl.Mark{s.Marks, s.Unmarks} {
		for i, mark := range marks {
			var ok bool
			marks[i].URL, ok = weburl.Parse(mark.URL)
			if !ok {
				return config.Usagef("cannot mark %q, which is not a web address", weburl.WithoutUser(mark.URL))
			}
		}
	}
	return nil
}

// StoredMarks returns a copy's marks. Of two for one address, the narrower stands.
func StoredMarks(s *store.Store) (crawl.Marks, error) {
	var marks []crawl.Mark
	err := s.Setting(marksSetting, &marks)
	set := crawl.NewMarks(nil)
	for _, mark := range marks {
		set.Put(mark)
	}
	return set, err
}

// IsLinkByLink reports whether a copy has only the pages that a person has accepted.
func IsLinkByLink(s *store.Store) (asks bool, err error) {
	err = s.Setting(asksSetting, &asks)
	return asks, err
}

// marking is what the user's marks make of a crawl.
type marking struct {
	list         []crawl.Mark
	onlyAccepted bool
	ask          func(context.Context, crawl.Task) (crawl.Mark, error)
}

// applyMarks stores the new marks with those that the copy has, and brings the ledger into line with them.
// It comes before any visit.
func applyMarks(ctx context.Context, s *store.Store, steering Steering, epoch crawl.Epoch) (marking, error) {
	before, marksErr := StoredMarks(s)
	wasLinkByLink, asksErr := IsLinkByLink(s)
	if err := errors.Join(marksErr, asksErr); err != nil {
		return marking{}, err
	}
	set := crawl.NewMarks(before.List())
	for _, mark := range steering.Unmarks {
		set.Remove(mark)
	}
	set = crawl.NewMarks(append(set.List(), steering.Marks...))
	if err := completeMarks(s, set, steering.Ask != nil && !wasLinkByLink); err != nil {
		return marking{}, err
	}
	m := marking{list: set.List(), onlyAccepted: wasLinkByLink || steering.Ask != nil}
	if steering.Ask != nil {
		m.ask = func(ctx context.Context, t crawl.Task) (crawl.Mark, error) {
			mark, err := steering.Ask(ctx, Question{t.URL, t.Label, t.Via})
			if err != nil {
				return mark, err
			}
			mark.Pages = true
			set.Put(mark)
			return mark, s.PutSetting(marksSetting, set.List())
		}
	}
	err := errors.Join(s.PutSetting(marksSetting, m.list), s.PutSetting(asksSetting, m.onlyAccepted))
	if err != nil || !steering.amends() {
		return m, err
	}
	return m, followMarks(ctx, s, before, set, epoch)
}

// completeMarks adds what only the ledger knows. A branch that has pages is kept remote as pages, and one that has only
// files as files. With acceptsKept, for a copy that goes over to link by link, the pages that it has count as accepted.
func completeMarks(s *store.Store, set crawl.Marks, acceptsKept bool) error {
	open := slices.DeleteFunc(set.List(), func(m crawl.Mark) bool { return m.Copy || m.Pages || !m.Branch })
	if len(open) == 0 && !acceptsKept {
		return nil
	}
	for entry, err := range s.Entries() {
		if err != nil {
			return err
		}
		if entry.Visit == nil || !entry.Visit.Roles.Has(crawl.Linked|crawl.Popup) {
			continue
		}
		if _, marked := set.Of(entry.Key); acceptsKept && entry.Visit.Kept && !marked {
			set.Put(crawl.Mark{URL: entry.Key, Copy: true, Pages: true})
		}
		if named := mediatype.ByExtension(weburl.Split(entry.Key).Ext()); named != "" && !mediatype.IsPage(named) {
			continue
		}
		for _, mark := range open {
			mark.Pages = true
			if strings.HasPrefix(entry.Key, mark.URL) {
				set.Put(mark)
			}
		}
	}
	return nil
}

// followMarks takes out of the copy what is now marked to stay remote, even where no link will lead the crawl to it
// again, and what has lost its mark to be copied, which the crawl brings back if it is in scope. What is no longer
// remote returns, even if the site has lost it.
func followMarks(ctx context.Context, s *store.Store, before, now crawl.Marks, epoch crawl.Epoch) error {
	for entry, err := range s.Entries() {
		if err != nil {
			return err
		}
		v := entry.Visit
		if v == nil || v.Roles.Has(crawl.Start) {
			continue
		}
		wasWanted, wasMarked := before.For(entry.Key, v.Roles)
		wanted, marked := now.For(entry.Key, v.Roles)
		isRemote := marked && !wanted
		isReleased := wasWanted && !marked && v.Outcome == crawl.Saved
		switch {
		case v.Kept && (isRemote || isReleased):
			err = withdraw(ctx, s, v, crawl.KeptRemote(), epoch)
		case v.Withdrawn && !isRemote && (wasMarked && !wasWanted || v.Rule == crawl.RuleOrphan):
			restored := &crawl.Visit{Task: v.Task, Outcome: crawl.Saved, Kept: true, Epoch: crawl.Epoch{Run: v.Run}}
			_, err = s.Record(ctx, restored, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withdrawRefused takes out the pages that were refused only after an accepted link had redirected to them.
func withdrawRefused(ctx context.Context, s *store.Store) error {
	marks, err := StoredMarks(s)
	for _, mark := range marks.List() {
		if err != nil || mark.Copy || mark.Branch {
			continue
		}
		var entry crawl.Entry
		entry, err = s.Entry(ctx, mark.URL)
		if v := entry.Visit; v != nil && v.Kept && !v.Roles.Has(crawl.Start|crawl.Frame|crawl.Resource|crawl.Data) {
			why := crawl.KeptRemote() // which Record would not let outrank a visit of the same pass
			v.Outcome, v.Rule, v.Reason = why.Outcome, why.Rule, why.Reason
			v.Kept, v.Withdrawn = false, true
			err = s.PutEntry(entry)
		}
	}
	return err
}

func withdraw(ctx context.Context, s *store.Store, v *crawl.Visit, why *crawl.Failure, epoch crawl.Epoch) error {
	visit := &crawl.Visit{Task: v.Task, Outcome: why.Outcome, Rule: why.Rule, Reason: why.Reason, Epoch: epoch}
	_, err := s.Record(ctx, visit, nil)
	return err
}

// withdrawOrphans takes out what a complete pass did not reach because a mark has taken out the page that led to it.
func withdrawOrphans(ctx context.Context, s *store.Store, c report.Capture) error {
	t, err := report.Survey(ctx, s, c)
	if err != nil || !t.GotEverywhere() {
		return err
	}
	why := &crawl.Failure{Outcome: crawl.LeftOut, Rule: crawl.RuleOrphan,
		Reason: "only pages that you took out of the copy lead to it"}
	left := slices.DeleteFunc(t.Unreached, func(e crawl.Entry) bool { return e.Visit.Pass == c.State.Pass })
	for count := 0; count != len(left) && err == nil; {
		count = len(left)
		left = slices.DeleteFunc(left, func(e crawl.Entry) bool {
			parent, readErr := s.Entry(ctx, weburl.Key(e.Visit.Via))
			isOrphan := parent.Visit != nil && parent.Visit.Withdrawn
			err = cmp.Or(err, readErr)
			if isOrphan {
				err = cmp.Or(err, withdraw(ctx, s, e.Visit, why, c.State.Epoch))
			}
			return isOrphan
		})
	}
	return err
}

package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// remark stands, in place of a kind, for a caveat by which nothing is known to be missing.
const remark Kind = "remark"

// kindOfCaveat gives the finding for what was withheld or cut short on a page. As with rules, one that is not here
// counts as a limit of ours.
var kindOfCaveat = map[crawl.CaveatKind]Kind{
	crawl.NotRendered:    Unrendered,
	crawl.NotParsed:      Failed,
	crawl.Switched:       Switched,
	crawl.Withheld:       LiveOnly,
	crawl.SlowAnswer:     LiveOnly,
	crawl.LiveStream:     LiveOnly,
	crawl.LeftAlone:      LeftAlone,
	crawl.OutOfActions:   Unexplored,
	crawl.OutOfTime:      Unexplored,
	crawl.BrokeOff:       Unexplored,
	crawl.OutOfRepeats:   Unexplored,
	crawl.OutOfScrolls:   Unexplored,
	crawl.Dropped:        Dropped,
	crawl.OnlyLoaded:     Alike,
	crawl.NeverIdle:      remark,
	crawl.ScriptFailed:   remark,
	crawl.NotUsed:        remark,
	crawl.NotRepeated:    remark,
	crawl.PopupsOrphaned: remark,
	crawl.Other:          remark,
}

func (t *Tally) addCaveats(entry crawl.Entry) {
	v := entry.Visit
	for _, caveat := range v.Caveats {
		item := Item{URL: v.URL, Reason: caveat.String()}
		switch kind := cmp.Or(kindOfCaveat[caveat.Kind], AtLimit); kind {
		case remark:
			t.Report.Notes.Add(item)
		case LeftAlone:
			t.addAct(acts.Kind(caveat.Detail), Item{URL: caveat.Subject, From: v.URL})
		case LiveOnly:
			t.addLiveOnly(caveat, v.URL)
		case Dropped:
			t.Findings.Add(kind, caveat.Subject, item)
		case Unrendered:
			t.Findings.Add(kind, "", Item{URL: v.URL, Reason: caveat.Detail})
		default:
			if t.isFirst(string(kind), v.URL) {
				t.Findings.Add(kind, "", item)
			}
		}
	}
}

func (t *Tally) addLiveOnly(caveat crawl.Caveat, page string) {
	if !t.isFirst(string(caveat.Kind), caveat.Subject) {
		return
	}
	item := Item{URL: caveat.Subject, From: page}
	subject := patternOf(caveat.Subject)
	switch caveat.Kind {
	case crawl.LiveStream:
		item.Reason = "it is live, and the copy has only its beginning"
	case crawl.SlowAnswer:
		item.Reason = "it had not answered after " + caveat.Detail + " (--page-timeout allows more time)"
	default:
		subject = caveat.Detail + " " + subject
		item.Reason = "a " + caveat.Detail + " there was not sent, since it could change something"
	}
	if caveat.Kind == crawl.Withheld && caveat.Detail == http.MethodPost {
		item.Allow = weburl.Split(caveat.Subject).Path
		item.Reason += "; if it only reads, add --allow-post '" + item.Allow + "'"
	}
	t.Findings.Add(LiveOnly, subject, item)
}

// addRendering adds what the browser did not do on a page.
func (t *Tally) addRendering(ctx context.Context, entry crawl.Entry) error {
	v, r := entry.Visit, entry.Rendering
	if v.Spared != "" {
		t.Findings.Add(Alike, "", Item{URL: v.URL})
	}
	if r == nil || v.Outcome != crawl.Saved {
		return nil
	}
	t.fellBack = t.fellBack || !t.capture.HasBrowser
	if r.Like == "" && r.Pass == t.capture.State.Pass && !t.capture.IsEarlier {
		t.Report.Rendered++
	}
	if r.Explore == crawl.ExploreGently && !t.Findings.Has(Unclicked) {
		t.Findings.Add(Unclicked, "", Item{})
	}
	if r.Graph == "" {
		return nil
	}
	encoded, err := crawl.ReadBody(ctx, t.store, r.Graph)
	if errors.Is(err, store.ErrDamaged) { // verification names that, and the next run mends it
		return nil
	}
	var graph crawl.Graph
	if err := cmp.Or(err, json.Unmarshal(encoded, &graph)); err != nil {
		return fmt.Errorf("reading how %s was explored: %w", v.URL, err)
	}
	if count := graph.Unordered(); count > 0 {
		t.Findings.AddMany(Untried, "", Item{URL: v.URL}, count)
	}
	for _, untried := range graph.Untried {
		if untried.Reason != crawl.LeftAsUnsafe { // those are left alone, or not clicked
			t.Findings.AddMany(Untried, "", Item{URL: v.URL, Reason: quoted(untried.Example)}, untried.Count)
		}
	}
	return nil
}

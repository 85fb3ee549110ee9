package mirror

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A tally is the part of a report that is counted from the ledger.
type tally struct {
	captured   captured
	report     Report
	saved      []Item // only for a dry run
	home       weburl.Parts
	outside    struct{ sameHost, sameDomain int } // links that were left out
	unreached  []capture.Entry
	fellBack   bool // a page that needs a browser went without
	evidence   judge.Evidence
	erring     []Item // links that the site answered with 500 on every try
	needServer map[string]Item
	cut        map[string]*cutShape
	held       []capture.Entry // good files that were kept in the place of bad answers
	gone       []string        // the keys of report.Gone
	leftAlone  leftAlone
	rekeyed    rekeyed
	unmatched  []pattern
	archived   Archived // which counts only for a copy from archives
}

type pattern struct{ flag, glob string }

func tallyLedger(s *store.Store, c captured) (*tally, error) {
	t := &tally{captured: c, report: Report{LeftOut: map[string]int{}}, needServer: map[string]Item{}, cut: map[string]*cutShape{}}
	t.leftAlone = leftAlone{}
	if c.earlier {
		written, err := offline.StoredOptions(s)
		if t.captured.homes = written.Layout.Homes; err != nil {
			return nil, err
		}
	} else if len(c.homes) > 0 {
		t.home.Host = c.homes[0]
	}
	for _, text := range c.scope.Include {
		t.unmatched = append(t.unmatched, pattern{"--include", text})
	}
	for _, text := range c.scope.Exclude {
		t.unmatched = append(t.unmatched, pattern{"--exclude", text})
	}
	for entry, err := range s.Entries() {
		if err != nil {
			return nil, err
		}
		t.add(entry)
		t.rekeyed.add(entry, c.state.Pass)
	}
	// A few among pages that are well are the site's own dead links. More are a server in trouble.
	errs := &t.report.Failed
	if t.report.Failed.Count == 0 && 5*len(t.erring) <= max(t.report.Pages, 5) && t.report.Pages > len(t.erring) {
		errs = &t.report.Dead
	}
	for _, item := range t.erring {
		errs.add(item)
	}
	t.addGone()
	t.report.Cut, t.report.LeftAlone = listOfCuts(t.cut), t.leftAlone.list()
	t.rekeyed.correct(&t.report)
	return t, nil
}

// listNeedsServer leaves out the forms that the copy's own search answers.
func (t *tally) listNeedsServer(own *offline.Search) {
	for _, subject := range slices.Sorted(maps.Keys(t.needServer)) {
		if place, _, _ := strings.Cut(weburl.Key(subject), "?"); own == nil || !slices.Contains(own.Actions, place) {
			t.report.NeedsServer.add(t.needServer[subject])
		}
	}
}

func (t *tally) add(entry capture.Entry) {
	r, v, good := &t.report, entry.Visit, entry.Response.Good()
	if v == nil {
		return
	}
	t.unmatched = slices.DeleteFunc(t.unmatched, func(p pattern) bool { return glob.MatchAddress(p.glob, v.URL) })
	if v.Kept && good != nil {
		r.Files++
		if a := &t.archived; !good.Written && (a.Earliest.IsZero() || good.Time.Before(a.Earliest)) {
			a.Earliest = good.Time
		}
		if good.Time.After(t.archived.Latest) {
			t.archived.Latest = good.Time
		}
		if r.Bytes += good.Size; v.Roles.ShowsAsPage(good.Type) {
			r.Pages++
		}
	}
	if v.Pass == t.captured.state.Pass {
		t.addVisit(entry)
		t.leftAlone.add(entry)
		if slices.Contains(t.captured.homes, weburl.Split(v.URL).Host) {
			t.evidence.Add(entry)
		}
	}
	if v.Kept && (v.Pass != t.captured.state.Pass || hasVanished(entry)) {
		t.unreached = append(t.unreached, capture.Entry{Key: entry.Key, Visit: v})
	}
	if p := weburl.Split(v.URL); v.Pass == t.captured.state.Pass && v.Rule == capture.RuleScope && v.Role.Has(capture.Linked) {
		if p.Host == t.home.Host {
			t.outside.sameHost++
		} else if p.Domain() == t.home.Domain() {
			t.outside.sameDomain++
		}
	}
}

// notices says what went wrong with the browser or the scope in this invocation.
func (t *tally) notices() (n notices) {
	if err := t.captured.browserErr; err != nil {
		n.add("Pages were copied without a browser, so what their scripts load may be missing. The cause: %v.", err)
	}
	if r := t.report; r.LikeOthers > 0 {
		n.add("%s not explored, and %d of those not rendered, since others of the same template had brought nothing new. "+
			"--browser always does both for each.", english.Plural(r.LikeOthers, "page was", "pages were"), r.UnseenLikeOthers)
	}
	for _, p := range t.unmatched {
		n.add("%s %s matched no address. A pattern is for a whole path: '/old/' or '/old/*' takes in a folder.", p.flag, p.glob)
	}
	switch outside := t.outside; {
	case t.captured.scopeChosen || t.captured.earlier:
	case outside.sameHost > t.report.Pages:
		n.add("Most of the site's links lead outside the start folder: %d were left out. --scope host copies the whole host.",
			outside.sameHost)
	case outside.sameHost+outside.sameDomain > t.report.Pages:
		n.add("Most of the site's links lead to other hosts of %s: %d were left out. --scope domain copies those too.",
			t.home.Domain(), outside.sameDomain)
	}
	return n
}

// hasVanished reports whether an entry's last visit showed that its file is no longer part of the site.
func hasVanished(entry capture.Entry) bool {
	switch response := entry.Response; entry.Visit.Outcome {
	case capture.Dead, capture.LeftOut:
		return !response.IsRefusal()
	case capture.Missed: // a guess counts as a miss even when the server only failed
		return response == nil || response.Failure == nil || response.Failure.Outcome != capture.Failed
	case capture.Redirected:
		return response.Good() != nil
	}
	return false
}

// gotEverywhere reports whether the run met every address that the site leads to, including those that only a browser finds.
func (t *tally) gotEverywhere() bool {
	return t.captured.stopped == "" && t.report.Failed.Count+len(t.held) == 0 && t.captured.browserErr == nil && !t.fellBack
}

func (t *tally) addVisit(entry capture.Entry) {
	r, v := &t.report, entry.Visit
	item := Item{URL: v.URL, Reason: v.Reason, From: v.Via}
	switch v.Outcome {
	case capture.Saved:
		if entry.Response != nil && entry.Response.Held != nil && !t.captured.earlier {
			t.held = append(t.held, entry)
		}
		if t.captured.dryRun {
			t.saved = append(t.saved, item)
		}
		switch response := entry.Response; {
		case !t.captured.updated || response == nil || response.Run != t.captured.state.Run: // a recording's may be from an earlier one
		case response.Change == capture.New:
			r.New.add(item)
		case response.Change == capture.Changed:
			r.Changed.add(item)
		}
	case capture.Failed:
		t.addFailure(entry, item)
	case capture.Dead:
		if v.Role.Has(capture.Start) {
			r.Failed.add(item)
		} else if v.Rule == capture.RuleArchive {
			t.archived.Lacks.add(item)
		} else if response := entry.Response; response.IsRefusal() || response != nil && response.Status == http.StatusUnauthorized {
			r.Refused.add(item)
		} else {
			r.Dead.add(item)
		}
	case capture.Unreachable:
		r.Unreachable.add(item)
	case capture.Pending:
		r.Pending++
	case capture.LeftOut:
		if v.Role.Has(capture.Start) && v.Rule == capture.RuleRobots {
			r.Failed.add(item)
		} else if v.Rule == capture.RuleTrap || v.Rule == capture.RuleUnsafe && v.Act == "" || v.Rule == capture.RulePrivate {
			r.Skipped.add(item)
		} else if v.Rule == capture.RuleDry {
			t.cut[v.Shape] = cmp.Or(t.cut[v.Shape], &cutShape{shape: v.Shape, example: v.URL})
			t.cut[v.Shape].count++
		} else if v.Rule == capture.RuleImageMap {
			r.Notes.add(item)
		} else if v.Rule == capture.RuleForm && !v.Kept {
			t.needServer[v.URL] = Item{URL: v.URL, Reason: "a form is sent there", From: v.Via}
		}
		if v.Rule != capture.RuleSitemap {
			r.LeftOut[v.Rule]++
		}
	}
	if v.Roles.Has(capture.Popup) {
		r.Popups.add(item)
	}
	if v.Spared != "" {
		r.LikeOthers++
	}
	if v.Spared == capture.SparedRendering {
		r.UnseenLikeOthers++
	} else if entry.Rendering != nil && entry.Rendering.Pass == t.captured.state.Pass && !t.captured.earlier {
		r.Rendered++
	}
	t.fellBack = t.fellBack || !t.captured.hasBrowser && entry.Rendering != nil && v.Outcome == capture.Saved
	t.addCaveats(entry)
}

func (t *tally) addFailure(entry capture.Entry, item Item) {
	response := cmp.Or(entry.Response, &capture.Response{})
	if response.Failure != nil && !response.Failure.ComeBack.IsZero() {
		t.report.ComeBack = max(t.report.ComeBack, response.Failure.ComeBack.Local().Format(time.RFC3339))
	}
	if response.Status == http.StatusInternalServerError && entry.Visit.Role == capture.Linked && response.Former == nil {
		t.erring = append(t.erring, item)
	} else {
		t.report.Failed.add(item)
	}
}

func (t *tally) addCaveats(entry capture.Entry) {
	r, v := &t.report, entry.Visit
	isUnexplored := false
	for _, caveat := range v.AllCaveats() {
		if caveat.Kind == capture.LeftAlone { // it has a list of its own
			continue
		}
		item := Item{URL: v.URL, Reason: caveat.String()}
		r.Notes.add(item)
		switch caveat.Kind {
		case capture.NotRendered:
			t.fellBack = true
			r.Unrendered.add(Item{URL: v.URL, Reason: caveat.Detail})
		case capture.Withheld:
			t.needServer[caveat.Subject] = withheldItem(caveat.Subject, cmp.Or(t.needServer[caveat.Subject].From, v.URL))
		case capture.SlowAnswer:
			t.needServer[caveat.Subject] = Item{URL: caveat.Subject, Reason: caveat.String(), From: v.URL}
		case capture.LiveStream:
			t.needServer[caveat.Subject] = Item{URL: caveat.Subject, Reason: "it is live, and the copy has only its beginning", From: v.URL}
		case capture.OutOfActions, capture.OutOfTime, capture.OutOfRepeats, capture.OutOfScrolls:
			// The first release noted these also where nothing new was coming.
			if entry.Rendering != nil && entry.Rendering.Graph != "" && !isUnexplored {
				isUnexplored = true
				r.Unexplored.add(item)
			}
		}
	}
}

type cutShape struct {
	shape, example string
	count          int
}

func listOfCuts(cuts map[string]*cutShape) (list List) {
	largestFirst := func(a, b *cutShape) int { return cmp.Or(b.count-a.count, cmp.Compare(a.shape, b.shape)) }
	for _, c := range slices.SortedFunc(maps.Values(cuts), largestFirst) {
		list.add(Item{URL: c.shape, Reason: english.Plural(c.count, "address", "addresses") + ", such as " + c.example})
	}
	return list
}

// withheldItem takes a request such as "POST https://example.com/vote".
func withheldItem(request, from string) Item {
	item := Item{URL: request, Reason: "not sent, since it could change something", From: from}
	if address, isPost := strings.CutPrefix(request, "POST "); isPost {
		item.Allow = weburl.Split(address).Path
		item.Reason += "; if it only reads, add --allow-post '" + item.Allow + "'"
	}
	return item
}

// addGone lists the kept addresses that the site no longer has. That nothing
// links to one any more can be told only from a run that got everywhere.
func (t *tally) addGone() {
	r, complete := &t.report, t.gotEverywhere()
	for _, entry := range t.unreached {
		item := Item{URL: entry.Visit.URL, Reason: entry.Visit.Reason}
		switch {
		case entry.Visit.Pass != t.captured.state.Pass && !complete:
			continue
		case entry.Visit.Pass != t.captured.state.Pass:
			item.Reason = "nothing links to it any more"
		case entry.Visit.Outcome == capture.Redirected:
			item.Reason = "it now redirects " + item.Reason
		}
		r.Gone.add(item)
		t.gone = append(t.gone, entry.Key)
	}
}

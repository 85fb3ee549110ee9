package mirror

import (
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An account is a report that is being filled in from the ledger.
type account struct {
	*job
	report    *Report
	home      weburl.Parts
	outside   struct{ sameHost, sameDomain int } // links that were left out
	unreached []capture.Entry
	fellBack  bool     // a page that needs a browser went without
	gone      []string // keys
}

func (j *job) newAccount(report *Report) *account {
	a := &account{job: j, report: report}
	if report.LeftOut = map[string]int{}; len(j.copy.Layout.Homes) > 0 {
		a.home.Host = j.copy.Layout.Homes[0]
	}
	return a
}

// account fills in the job's report.
func (j *job) account() error { return j.newAccount(j.report).addAll() }

func (a *account) addAll() error {
	for entry, err := range a.store.Entries() {
		if err != nil {
			return err
		}
		a.add(entry)
	}
	a.conclude()
	return nil
}

func (a *account) add(entry capture.Entry) {
	r, v, good := a.report, entry.Visit, entry.Response.Good()
	if v == nil {
		return
	}
	if v.Kept && good != nil {
		r.Files++
		if r.Bytes += good.Size; mediatype.IsPage(good.Type) && v.Roles&^(capture.Data|capture.Blocking|capture.Resource) != 0 {
			r.Pages++
		}
	}
	if v.Pass == a.state.Pass {
		a.addVisit(entry)
	}
	if v.Kept && (v.Pass != a.state.Pass || hasVanished(entry)) {
		a.unreached = append(a.unreached, capture.Entry{Key: entry.Key, Visit: v})
	}
	if p := weburl.Split(v.URL); v.Pass == a.state.Pass && v.Rule == capture.RuleScope && v.Role.Has(capture.Linked) {
		if p.Host == a.home.Host {
			a.outside.sameHost++
		} else if p.Domain() == a.home.Domain() {
			a.outside.sameDomain++
		}
	}
}

// conclude adds what can be told only once every entry has been added.
func (a *account) conclude() {
	r, outside := a.report, a.outside
	if r.Pruned == 0 {
		a.addGone()
	}
	if a.crawler == nil {
		return
	}
	r.Downloaded = a.crawler.Downloaded()
	if a.browser != nil && a.browser.Err() != nil {
		r.notice("Pages were copied without a browser, so what their scripts load may be missing. The cause: %v.", a.browser.Err())
	}
	switch chosen := a.options.Scope.Reach != "" || a.options.Scope.NoParent; {
	case chosen:
	case outside.sameHost > r.Pages:
		r.notice("Most of the site's links lead outside the start folder: %d were left out. --scope host copies the whole host.", outside.sameHost)
	case outside.sameHost+outside.sameDomain > r.Pages:
		r.notice("Most of the site's links lead to other hosts of %s: %d were left out. --scope domain copies those too.", a.home.Domain(), outside.sameDomain)
	}
}

// hasVanished reports whether an entry's last visit showed that its file is no longer part of the site.
func hasVanished(entry capture.Entry) bool {
	switch response := entry.Response; entry.Visit.Outcome {
	case capture.Dead, capture.LeftOut:
		return true
	case capture.Missed: // a guess counts as a miss even when the server only failed
		return response == nil || response.Failure == nil || response.Failure.Outcome != capture.Failed
	case capture.Redirected:
		return response.Good() != nil
	}
	return false
}

// gotEverywhere reports whether the run met every address that the site leads to, including those that only a browser finds.
func (a *account) gotEverywhere() bool {
	r := a.report
	return r.Stopped == "" && r.Failed.Count == 0 && (a.browser == nil || a.browser.Err() == nil) && !a.fellBack
}

func (a *account) addVisit(entry capture.Entry) {
	r, v := a.report, entry.Visit
	item := Item{URL: v.URL, Reason: v.Reason, From: v.Via}
	switch v.Outcome {
	case capture.Saved:
		if r.DryRun {
			r.Listing = append(r.Listing, item)
		}
		if response := entry.Response; r.Updated && response.Change == capture.New {
			r.New.add(item)
		} else if r.Updated && response.Change == capture.Changed {
			r.Changed.add(item)
		}
	case capture.Failed:
		r.Failed.add(item)
	case capture.Dead:
		if v.Role.Has(capture.Start) {
			r.Failed.add(item)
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
		} else if v.Rule == capture.RuleTrap || v.Rule == capture.RuleUnsafe || v.Rule == capture.RulePrivate {
			r.Skipped.add(item)
		} else if v.Rule == capture.RuleImageMap {
			r.Notes.add(item)
		}
		if v.Rule != capture.RuleSitemap {
			r.LeftOut[v.Rule]++
		}
	}
	if v.Roles.Has(capture.Popup) {
		r.Popups.add(item)
	}
	if entry.Rendering != nil && entry.Rendering.Pass == a.state.Pass && a.crawler != nil {
		r.Rendered++
	}
	a.fellBack = a.fellBack || a.browser == nil && entry.Rendering != nil && v.Outcome == capture.Saved
	for _, note := range v.Notes {
		a.fellBack = a.fellBack || strings.HasPrefix(note, capture.NoteFallback)
		r.Notes.add(Item{URL: v.URL, Reason: note})
	}
}

// addGone lists the kept addresses that the site no longer has. That nothing
// links to one any more can be told only from a run that got everywhere.
func (a *account) addGone() {
	r, complete := a.report, a.gotEverywhere()
	for _, entry := range a.unreached {
		item := Item{URL: entry.Visit.URL, Reason: entry.Visit.Reason}
		switch {
		case entry.Visit.Pass != a.state.Pass && !complete:
			continue
		case entry.Visit.Pass != a.state.Pass:
			item.Reason = "nothing links to it any more"
		case entry.Visit.Outcome == capture.Redirected:
			item.Reason = "it now redirects " + item.Reason
		}
		r.Gone.add(item)
		a.gone = append(a.gone, entry.Key)
	}
}

package report

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/thirdparty"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// kindOfRule gives the finding for an address that a rule has left out. A rule that is not here counts as a limit
// of ours, so that forgetting one can never give "complete".
var kindOfRule = map[string]Kind{
	crawl.RuleScope:     Outside,
	crawl.RuleDepth:     Excluded,
	crawl.RuleExclude:   Excluded,
	crawl.RuleInclude:   Excluded,
	crawl.RuleType:      Excluded,
	crawl.RuleKeyword:   Excluded,
	crawl.RuleMark:      Excluded,
	crawl.RuleOrphan:    Excluded,
	crawl.RuleUnasked:   Unasked,
	crawl.RuleRobots:    Robots,
	crawl.RuleUnsafe:    LeftAlone,
	crawl.RulePrivate:   Private,
	crawl.RuleStream:    LiveOnly,
	crawl.RuleImageMap:  LiveOnly,
	crawl.RuleArchive:   NotArchived,
	crawl.RuleTrap:      Endless,
	crawl.RuleDry:       Cut,
	crawl.RuleUnguessed: Unguessed,
}

var kindOfWall = map[string]Kind{crawl.RuleSignIn: SignIn, crawl.RuleShutOut: ShutOut, crawl.RuleDown: Down}

// addOutcome adds what the end of a visit shows.
func (t *Tally) addOutcome(entry crawl.Entry) {
	v := entry.Visit
	item := Item{URL: v.URL, Reason: v.Reason, From: v.Via}
	if v.Roles.Has(crawl.Popup) {
		t.Report.Popups.Add(item)
	}
	switch v.Outcome {
	case crawl.Saved:
		t.addSaved(entry, item)
	case crawl.Failed:
		t.addFailed(entry, item)
	case crawl.Dead:
		t.addDead(entry, item)
	case crawl.Unreachable:
		t.Findings.Add(Unreachable, weburl.Split(v.URL).Host, item)
	case crawl.LeftOut:
		t.addLeftOut(v, item)
	case crawl.Redirected:
		if v.IsCut && v.Rule == crawl.RuleTwin {
			t.Findings.Add(Merged, v.Shape, item)
		}
	case crawl.Missed:
		if v.Rule == crawl.RuleArchiveFailed && v.Role.Has(crawl.Listed) {
			t.addFailed(entry, item)
		}
		if v.Rule == crawl.RuleUnguessed {
			t.Findings.Add(Unguessed, "", item)
		}
		if v.Rule == crawl.RuleUnsafe && v.Act != "" { // such as the choices of a poll's form, which are guesses
			t.addAct(v.Act, item)
		}
	}
}

func (t *Tally) addSaved(entry crawl.Entry, item Item) {
	r, response := &t.Report, entry.Response
	if t.capture.DryRun {
		r.Listing = append(r.Listing, item)
	}
	if response == nil {
		return
	}
	if host := weburl.Split(item.URL).Hostname(); response.Uncounted && thirdparty.Tracks(host) {
		t.Findings.Add(Trackers, host, item)
	} else if response.Uncounted {
		t.addAct(acts.Statistics, item)
	}
	if response.Substitution != "" {
		t.Findings.Add(Substituted, "", Item{URL: item.URL, Reason: response.Substitution, From: item.From})
	}
	if held := response.Held; held != nil && !t.capture.IsEarlier { // the copy is whole, so a later check passes
		t.Findings.Add(Held, "", Item{URL: item.URL, Reason: describeHeld(held), Held: held})
	}
	if !t.capture.Updated || response.Run != t.capture.State.Run { // a recording's may be from an earlier run
		return
	}
	switch response.Change {
	case crawl.New:
		r.New.Add(item)
	case crawl.Changed:
		r.Changed.Add(item)
	}
}

func describeHeld(held *crawl.Held) string {
	text := "the site now gives " + held.Harm
	if held.Says != "" {
		text += ", “" + held.Says + "”"
	}
	if held.Said != "" {
		text += ", where it said “" + held.Said + "”"
	}
	return text
}

func (t *Tally) addFailed(entry crawl.Entry, item Item) {
	response := cmp.Or(entry.Response, &crawl.Response{})
	if f := response.Failure; f != nil && !f.ComeBack.IsZero() && !t.Findings.Has(Busy) {
		t.Report.ComeBack = f.ComeBack.Local().Format(time.RFC3339)
		t.Findings.Add(Busy, "", Item{Reason: "Come back after " + t.Report.ComeBack + "."})
	}
	if kind, isWall := kindOfWall[entry.Visit.Rule]; isWall {
		t.Findings.Add(kind, "", item)
		return
	}
	if response.Status == http.StatusInternalServerError && entry.Visit.Role == crawl.Linked && response.Former == nil {
		t.erring = append(t.erring, item)
		return
	}
	t.Findings.Add(Failed, "", item)
}

// If at most one page in this many answers 500 on every try, those pages count as the site's own dead links.
const fewErrors = 5

// addErring tells a few broken pages, among others that are well, from a server in trouble.
func (t *Tally) addErring() {
	kind, pages := Failed, t.Report.Pages
	if !t.Findings.Has(Failed) && fewErrors*len(t.erring) <= max(pages, fewErrors) && pages > len(t.erring) {
		kind = Dead
	}
	for _, item := range t.erring {
		t.Findings.Add(kind, "", item)
	}
}

func (t *Tally) addDead(entry crawl.Entry, item Item) {
	v, response := entry.Visit, entry.Response
	switch {
	case v.Role.Has(crawl.Start):
		t.Findings.Add(Failed, "", item)
	case v.Rule == crawl.RuleArchive:
		t.Findings.Add(NotArchived, "", item)
	case response.IsRefusal() || response != nil && response.Status == http.StatusUnauthorized:
		t.Findings.Add(Refused, "", item)
	default:
		t.Findings.Add(Dead, "", item)
	}
}

func (t *Tally) addLeftOut(v *crawl.Visit, item Item) {
	kind := cmp.Or(kindOfRule[v.Rule], AtLimit)
	switch {
	case v.Rule == crawl.RuleSitemap: // it was read, and is no page
	case v.Rule == crawl.RuleForm && v.Kept:
	case v.Rule == crawl.RuleForm:
		t.forms = append(t.forms, Item{URL: v.URL, Reason: "a form is sent there", From: v.Via})
	case v.Role.Has(crawl.Start) && v.Rule != crawl.RuleType: // under --accept pdf, a start page is only read for links
		t.Findings.Add(Failed, "", item)
	case v.Act != "" && kind == LeftAlone:
		t.addAct(v.Act, item)
	case kind == Cut:
		t.Findings.Add(kind, v.Shape, Item{URL: v.URL, From: v.Via})
	case kind == Robots:
		t.Findings.Add(kind, sectionOf(v.URL), Item{URL: v.URL, Reason: quoted(v.Label), From: v.Via})
	case kind == Outside:
		t.Findings.Add(kind, weburl.Split(v.URL).Host, Item{URL: v.URL, From: v.Via})
	default:
		t.Findings.Add(kind, "", item)
	}
}

// addAct counts an address or a control that was left alone, once however many pages have it.
func (t *Tally) addAct(kind acts.Kind, item Item) {
	if t.isFirst(string(kind), item.URL) {
		item.Reason = fmt.Sprintf("%s; --allow-act %s allows that", kind.Reason(), kind)
		t.Findings.Add(LeftAlone, string(kind), item)
	}
}

func (t *Tally) isFirst(parts ...string) bool {
	id := strings.Join(parts, " ")
	isFirst := !t.counted[id]
	t.counted[id] = true
	return isFirst
}

func quoted(label string) string {
	if label == "" {
		return ""
	}
	return "“" + label + "”"
}

// patternOf returns what the addresses of one button share, such as "/message/*/vote" for every message's.
func patternOf(address string) string {
	segments := strings.Split(weburl.Split(address).Path, "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// sectionOf returns the part of a site that an address lies in, such as "/issues" for "/issues/7?tab=files".
func sectionOf(address string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(weburl.Split(address).Path, "/"), "/")
	return "/" + first
}

// hasVanished reports whether an entry's last visit showed that its file is no longer part of the site.
func hasVanished(entry crawl.Entry) bool {
	switch response := entry.Response; entry.Visit.Outcome {
	case crawl.Dead, crawl.LeftOut:
		return !response.IsRefusal()
	case crawl.Missed: // a guess counts as a miss even when the server only failed
		return response == nil || response.Failure == nil || response.Failure.Outcome != crawl.Failed
	case crawl.Redirected:
		return response.Good() != nil
	}
	return false
}

// GotEverywhere reports whether the run met every address that the site leads to, even those that only a browser finds.
func (t *Tally) GotEverywhere() bool {
	wasHindered := t.Findings.Has(Failed, Held, SignIn, ShutOut, Down, Unrendered)
	return !wasHindered && t.capture.Stopped == "" && t.capture.BrowserErr == nil && !t.fellBack
}

// addGone lists the kept addresses that the site no longer has. That nothing links to one any more can be told only
// from a run that got everywhere.
func (t *Tally) addGone() {
	gotEverywhere := t.GotEverywhere()
	for _, entry := range t.Unreached {
		item := Item{URL: entry.Visit.URL, Reason: entry.Visit.Reason}
		switch wasMet := entry.Visit.Pass == t.capture.State.Pass; {
		case !wasMet && !gotEverywhere:
			continue
		case !wasMet:
			item.Reason = "nothing links to it any more"
		case entry.Visit.Outcome == crawl.Redirected:
			item.Reason = "it now redirects " + item.Reason
		}
		t.Report.Gone.Add(item)
		t.GoneKeys = append(t.GoneKeys, entry.Key)
	}
}

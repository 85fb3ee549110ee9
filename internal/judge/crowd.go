package judge

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// leastCrowd is how many different links must get one answer for that to need a reason.
const leastCrowd = 3

// A crowd is the addresses that got one and the same answer.
type crowd struct {
	// first is the entry of one of them, and keys are those of all.
	first crawl.Entry
	keys  []string
	// promises are the different texts of the links to them. Fifty "Edit" links may well lead to one form.
	promises map[string]bool
	// hasStart says that a start page is among them, as it is when an app gives its shell for every route.
	hasStart bool
	// witness is an address beside them that got an answer of its own.
	witness *crawl.Entry
}

// A census is how a pass's answers fall into crowds.
type census struct {
	crowds []*crowd
	// pages and files count the good answers that are in no crowd, and fresh the pages that were not held already.
	pages, files, fresh int
}

// answerOf returns what an entry shares with those that got the same answer, or "" if it can be in no crowd.
func answerOf(entry crawl.Entry) string {
	switch v, r := entry.Visit, entry.Response; {
	case r == nil || r.Held != nil || v.Recorded || v.Role.Has(crawl.Data): // a script may well be told "signed out"
		return ""
	case v.Outcome == crawl.Saved && v.Gist != 0:
		return fmt.Sprint("page ", v.Gist)
	case v.Outcome == crawl.Redirected && r.Location != "", v.Outcome == crawl.Dead, v.Outcome == crawl.Failed:
		namesTime := r.Failure != nil && !r.Failure.ComeBack.IsZero() // that is a finding of its own, with the time
		if (v.Rule == "" || v.Rule == crawl.RuleShutOut) && r.Status != 0 && !namesTime {
			return fmt.Sprint(v.Roles.IsPage(), " ", headOf(r))
		}
	}
	return ""
}

// headOf returns an answer's status, and where it redirects without the query, which may say where one came from.
func headOf(r *crawl.Response) string {
	if r.Failure != nil || r.Location == "" {
		return fmt.Sprint(r.Status)
	}
	return "to " + weburl.NewRequestKey("", r.Location, nil).Place()
}

// takeCensus reads the ledger once, and a second time only if there is a crowd.
func takeCensus(s *store.Store, pass Pass) (c census, err error) {
	counts := map[phrase]int{}
	for entry, err := range pass.entries(s) {
		if err != nil {
			return c, err
		}
		if answer := answerOf(entry); answer != "" {
			counts[hash(answer)]++
		}
	}
	maps.DeleteFunc(counts, func(_ phrase, count int) bool { return count < leastCrowd })
	if len(counts) == 0 {
		return c, nil
	}
	crowds := map[phrase]*crowd{}
	var lastGood *crawl.Entry
	var unwitnessed []*crowd
	for entry, err := range pass.entries(s) {
		if err != nil {
			return c, err
		}
		switch answer := hash(answerOf(entry)); {
		case counts[answer] > 0:
			if crowds[answer] == nil {
				crowds[answer] = &crowd{first: entry, promises: map[string]bool{}, witness: lastGood}
				unwitnessed = append(unwitnessed, crowds[answer])
			}
			crowds[answer].add(entry)
		case entry.Visit.Outcome == crawl.Saved:
			c.count(entry, pass)
			if canWitness(entry) {
				lastGood = &entry
				for _, one := range unwitnessed {
					one.offer(&entry)
				}
				unwitnessed = nil
			}
		}
	}
	c.crowds = slices.SortedFunc(maps.Values(crowds), func(a, b *crowd) int {
		return cmp.Or(len(b.promises)-len(a.promises), cmp.Compare(a.first.Key, b.first.Key))
	})
	c.crowds = slices.DeleteFunc(c.crowds, func(one *crowd) bool { return len(one.promises) < leastCrowd })
	return c, nil
}

func (c *census) count(entry crawl.Entry, pass Pass) {
	switch v := entry.Visit; {
	case !v.Roles.IsPage():
		c.files++
	case !v.Roles.Has(crawl.Start) && entry.Response != nil && entry.Response.Pass >= pass.First:
		c.fresh++
		c.pages++
	default:
		c.pages++
	}
}

func canWitness(entry crawl.Entry) bool {
	r := entry.Response
	isPlain := weburl.ParseRequestKey(entry.Key).IsPlain() && !entry.Visit.Recorded
	return isPlain && entry.Visit.Roles.IsPage() && r != nil && r.Digest != "" && !r.Written && r.Size <= maxRead
}

func (c *crowd) add(entry crawl.Entry) {
	c.keys = append(c.keys, entry.Key)
	c.promises[cmp.Or(entry.Visit.Label, entry.Key)] = true
	c.hasStart = c.hasStart || entry.Visit.Roles.Has(crawl.Start)
}

// offer gives a crowd the first good address that sorts after its own first. That is its witness if the one before
// is less like it: a wall often spares the start page.
func (c *crowd) offer(entry *crawl.Entry) {
	if c.witness == nil || sharedStart(entry.Key, c.first.Key) > sharedStart(c.witness.Key, c.first.Key) {
		c.witness = entry
	}
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// entries yields what a pass visited on the site's own hosts.
func (p Pass) entries(s *store.Store) iter.Seq2[crawl.Entry, error] {
	return func(yield func(crawl.Entry, error) bool) {
		for entry, err := range s.Entries() {
			v := entry.Visit
			isOurs := v != nil && v.Pass == p.Number && slices.Contains(p.Homes, weburl.Split(v.URL).Host)
			if (isOurs || err != nil) && !yield(entry, err) {
				return
			}
		}
	}
}

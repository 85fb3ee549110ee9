package mirror

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Record is what a copy knows about one address that its crawls met.
type Record struct {
	URL    string        `json:"url"`
	Method string        `json:"method,omitempty"`
	Status crawl.Outcome `json:"status"`
	// Code is the server's status code, if it was asked.
	Code  int    `json:"code,omitempty"`
	Title string `json:"title,omitempty"`
	Type  string `json:"type,omitempty"`
	Size  int64  `json:"size,omitempty"`
	// File is its path in the copy, if it has one.
	File string `json:"file,omitempty"`
	// Role is what it was met as, such as link or resource, and From the address that led to it.
	Role string `json:"role"`
	From string `json:"from,omitempty"`
	// Rule names what decided, and Reason says it in words.
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Records yields every address that a copy's crawls met, saved or not, in order. It works during a run.
func Records(dir string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s, err := store.Read(dir)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer s.Close()
		for entry, err := range s.Entries() {
			if err == nil && entry.Visit == nil {
				continue
			}
			var record Record
			if err == nil {
				record, err = recordOf(s, entry)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// savedBecause gives the rule that takes an address in, by the first role that applies.
var savedBecause = []struct {
	role         crawl.Role
	rule, reason string
}{
	{crawl.Start, "start", "it is a start address, or where one redirects"},
	{crawl.Linked, crawl.RuleScope, "it is linked, and within the scope"},
	{crawl.Popup, "popup", "a page opens it as a popup"},
	{crawl.Frame | crawl.Resource, "requisite", "a page needs it to display"},
	{crawl.Data, "requisite", "a page's script asks for it"},
	{crawl.Chosen, "form", "a form leads to it, with one of its choices"},
	{
		crawl.Listed,
		"listed",
		"it is one of a series: a map's tiles, a search index's pieces, or a range in a start address",
	},
	{crawl.Guess, "guess", "a script or a data attribute names it"},
}

func recordOf(s *store.Store, entry crawl.Entry) (record Record, err error) {
	v := entry.Visit
	record = Record{
		URL:    v.URL,
		Status: v.Outcome,
		Title:  v.Title,
		Role:   v.Role.String(),
		From:   v.Via,
		Rule:   v.Rule,
		Reason: v.Reason,
	}
	if entry.Response != nil {
		record.Method, record.Code = entry.Response.Method, entry.Response.Status
	}
	if good := entry.Response.Good(); good != nil {
		record.Type, record.Size = good.Type, good.Size
	}
	for _, because := range savedBecause {
		if v.Outcome == crawl.Saved && record.Rule == "" && v.Role.Has(because.role) {
			record.Rule, record.Reason = because.rule, because.reason
		}
	}
	record.File, err = s.NameOf(entry.Key)
	return record, err
}

// Why returns the record of an address, then that of the page which led to it, and so on back to a start address.
// The address may lack its scheme, or be a path on the start host.
func Why(dir, address string) ([]Record, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	state, err := s.State()
	if err != nil {
		return nil, err
	}
	for _, next := range weburl.Spellings(address, state.Home()) {
		var chain []Record
		for next != "" && !slices.ContainsFunc(chain, func(r Record) bool { return r.URL == next }) &&
			len(chain) < 1000 {
			entry, err := s.Entry(context.Background(), weburl.Key(next))
			if err != nil {
				return nil, err
			}
			if entry.Visit == nil {
				break
			}
			record, err := recordOf(s, entry)
			if err != nil {
				return nil, err
			}
			chain = append(chain, record)
			next = record.From
		}
		if len(chain) > 0 {
			return chain, nil
		}
	}
	const format = "the crawl never met %s: nothing that it read refers to that address"
	return nil, fmt.Errorf(format, weburl.WithoutUser(address))
}

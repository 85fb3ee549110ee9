package offline

// This file decides what the runtime of package replay is told, and which bodies it can load.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/listing"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxEchoSize bounds the answers that are read for what they repeat of their requests.
const maxEchoSize = 1 << 20

// answerID returns the name of a record's answer, or "" if no script is expected to read it.
func (s *site) answerID(r *record) string {
	isPage := mediatype.IsPage(r.Type)
	switch {
	case s.options.Verbatim || s.options.AllFrozen || !s.hasScripts && !s.hasMovies:
		return ""
	case r.hasErrorBody:
	case !r.hasBody:
		return ""
	case r.roles.Has(crawl.Data | crawl.Blocking | crawl.Module | crawl.Worker | crawl.Guess):
	case r.isTaken, s.hasMovies && r.isMovie():
	case isPage && s.fetchesPages, !isPage && mediatype.IsText(r.Type):
	default:
		return ""
	}
	return replay.AnswerID(r.Key)
}

// markTaken gives an answer to each picture on a page that took in some picture, and likewise for sounds and films.
func (s *site) markTaken(taken, beside []string) {
	kindOf := func(key string) (*record, string) {
		switch r, _ := s.find(key); {
		case r == nil || !mediatype.IsMedia(r.Type):
			return nil, ""
		case mediatype.IsImage(r.Type):
			return r, "image"
		default:
			return r, "media"
		}
	}
	for _, key := range taken {
		if _, kind := kindOf(key); kind != "" {
			s.takes = sortedSet(append(s.takes, kind))
		}
	}
	for _, key := range beside {
		if r, kind := kindOf(key); slices.Contains(s.takes, kind) {
			r.isTaken = true
		}
	}
}

func (w *writer) writeAnswer(r *record, response *crawl.Response, body []byte) error {
	id := w.site.answerID(r)
	if id == "" {
		return nil
	}
	script := replay.Answer(id, response, listing.Ended(body), r.roles)
	w.answerBytes.Add(int64(len(script)))
	return w.disk.put(r.Key, replay.AnswerPath(id), script, 0)
}

func (w *writer) writeErrorAnswer(ctx context.Context, r *record) error {
	entry, err := w.site.store.Entry(ctx, r.Key)
	if err != nil {
		return err
	}
	return w.writeAnswer(r, entry.Response, entry.Response.ErrorBody)
}

// addEvidence keeps what tells a request from others with its path.
func (s *site) addEvidence(r *record, response *crawl.Response) {
	key := weburl.ParseRequestKey(r.Key)
	if response == nil || r.Key == key.Place() {
		return
	}
	var body []byte
	if r.hasBody {
		response = response.Good()
		if (r.roles.Has(crawl.Data) || r.Type == mediatype.Script) && response.Size <= maxEchoSize {
			body = s.read(context.Background(), response.Digest)
		}
	}
	r.evidence = replay.EvidenceOf(key, response, body)
	s.hasVariants[key.Place()] = s.hasVariants[key.Place()] || r.hasBody || r.location != ""
}

// readSheetsAndScripts finds the selectors that any page may meet, and whether windows talk.
func (s *site) readSheetsAndScripts() {
	for _, r := range s.records {
		if !r.hasBody || r.Type != mediatype.CSS && (!r.scripted || !s.hasWindows || s.talks) {
			continue
		}
		body, _ := s.bodyOf(r, s.options.MaxParseSize)
		parsed := rewrite.Parse(body, rewrite.Source{URL: r.Key, ContentType: r.Type})
		s.talks = s.talks || parsed.ReachesWindows
		for _, selector := range parsed.Selectors {
			if len(s.selectors) < maxSelectors && !slices.Contains(s.selectors, selector) {
				s.selectors = append(s.selectors, selector)
			}
		}
	}
}

// maxSelectors bounds the selectors that every link of a page without scripts is tried against.
const maxSelectors = 2000

// isListed is false for a wrong guess, which is of no use to a page.
// Which guesses were made may also differ from run to run.
func (r *record) isListed() bool {
	return r.hasBody || r.location != "" || r.roles.Has(crawl.Resource|crawl.Data|crawl.Frame)
}

func (s *site) entryOf(key string) replay.Entry {
	r := s.byKey[key]
	target, fragment := s.find(key)
	e := replay.Entry{Evidence: r.evidence}
	if target == nil {
		return e
	}
	e.Status, e.Answer = target.status, s.answerID(target)
	if target.hasBody {
		e.File = layout.Relative(layout.Index, target.Path, s.top) + fragment
		e.Runs = s.runs(target)
		e.IsFragment = mediatype.IsPage(target.Type) && !target.runsAsPage()
	}
	if e.Evidence == nil && s.hasVariants[key] {
		e.Evidence = &replay.Evidence{Content: cmp.Or(target.Content, "none      ")[:10]}
	}
	return e
}

func (s *site) newIndex() *replay.Index {
	var rows []replay.Row
	for _, r := range s.records {
		row := replay.Row{Key: r.Key, Weight: int(r.wanted)}
		if r.runsAsPage() && !r.roles.Has(crawl.Frame) {
			row.Weight = 0
		} else if r.roles.Has(crawl.Guess) {
			row.Weight = max(row.Weight, 2)
		}
		if r.isListed() {
			rows = append(rows, row)
		}
	}
	return replay.NewIndex(rows, s.entryOf)
}

// writeRuntime writes the runtime with its tables, if any page loads it.
func (w *writer) writeRuntime(ctx context.Context) error {
	if !w.runtimeUsed.Load() {
		return nil
	}
	about := replay.Site{
		Captured: w.site.captured,
		Talks:    w.site.talks,
		Reads:    w.site.takes,
		Cookies:  map[string][]string{},
		Searches: w.searches,
	}
	var session crawl.Session
	if err := w.site.store.Setting(crawl.SessionSetting, &session); err != nil {
		return err
	}
	about.Storage, about.Names = session.Storage, w.site.options.Names
	maps.Copy(about.Cookies, session.Cookies)
	// A reader who comes in anywhere is taken to have come by the start page and its redirects.
	for key, hops := w.site.options.Start, 0; hops < maxRedirects; hops++ {
		entry, err := w.site.store.Entry(ctx, key)
		if err != nil {
			return err
		} else if entry.Response == nil {
			break
		}
		origin := weburl.Split(key).Origin()
		about.Cookies[origin] = append(about.Cookies[origin], entry.Response.Cookies...)
		key = weburl.Key(entry.Response.Location)
	}
	for path, content := range w.index().Files(about) {
		if err := w.disk.put("", path, content, 0); err != nil {
			return err
		}
	}
	return nil
}

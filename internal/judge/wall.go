package judge

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A Wall is one answer that a site gave in the place of many pages.
type Wall struct {
	// Rule is crawl.RuleSignIn, crawl.RuleShutOut or crawl.RuleDown. Reason says what the answer was.
	Rule, Reason string
	// Keys are the addresses behind it.
	Keys []string
	// HasLifted says that they answer well by now.
	HasLifted bool
}

// A Pass is a walk through a site that has just ended.
type Pass struct {
	// Number is its own, and First that of this invocation's first.
	Number, First int
	// Homes are the site's own hosts.
	Homes []string
	// Ask asks for an address again, and returns the answer with its body if that is a page.
	Ask func(ctx context.Context, address string) (*crawl.Response, []byte, error)
}

const (
	// mostAsked is how many of the largest crowds are put to the test, at two requests each.
	mostAsked = 4
	// nearlyAll is how many links must get one page for each that gets its own, for that alone to make it a wall.
	nearlyAll = 4
)

// Walls returns the walls that a pass has met, and whether it got any page that the store did not hold.
//
// Many links get one answer for honest reasons too: they are dead, or private. So a page that had answered well is
// asked again, and so is one of the crowd. If either has changed sides, the answer was not about the addresses.
func Walls(ctx context.Context, s *store.Store, pass Pass) (walls []Wall, gotFurther bool, err error) {
	all, err := takeCensus(s, pass)
	if err != nil {
		return nil, false, err
	}
	for i, c := range all.crowds {
		t := trial{ctx: ctx, store: s, pass: pass, crowd: c}
		if err := t.read(); err != nil {
			return nil, false, err
		}
		isWall, hasLifted := t.isWallByItself(all), false
		if i < mostAsked && t.isWorthAsking() {
			hasLifted = t.hasLifted()
			isWall = hasLifted || isWall && !t.idsAreContent || t.hasSpread()
		}
		if t.err != nil {
			return nil, false, t.err
		}
		if isWall {
			rule, reason := t.describe()
			walls = append(walls, Wall{rule, reason, c.keys, hasLifted})
		}
	}
	return walls, all.fresh > 0, nil
}

// A trial decides about one crowd. It keeps the first error of its requests.
type trial struct {
	ctx   context.Context
	store *store.Store
	pass  Pass
	*crowd
	// end is where the crowd's redirects lead, or else its first entry. shown is that page, and own its lines
	// without the menus that the witness has too.
	end   crawl.Entry
	shown content
	own   []line
	// idsAreContent says that its pages differ in long numbers which stay the same, such as serial numbers.
	idsAreContent bool
	err           error
}

func (t *trial) read() (err error) {
	t.end, err = follow(t.ctx, t.store, t.first)
	if err != nil || !isSavedPage(t.end) {
		return err
	}
	if t.shown, err = readContent(t.ctx, t.store, t.end); err != nil {
		return err
	}
	var neighbours []content
	if t.witness != nil && isSavedPage(*t.witness) && t.witness.Key != t.end.Key {
		neighbour, err := readContent(t.ctx, t.store, *t.witness)
		if err != nil {
			return err
		}
		neighbours = append(neighbours, neighbour)
	}
	t.own = ownLines(t.shown, neighbours)
	return nil
}

func (t *trial) isRefusal() bool {
	refusals := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}
	return t.first.Visit.Rule == crawl.RuleShutOut || slices.Contains(refusals, t.first.Response.Status)
}

// isWallByItself reports whether the answer is a wall even if it is the same each time.
func (t *trial) isWallByItself(all census) bool {
	v := t.first.Visit
	size := len(t.promises)
	phrases := len(phrasesOf(t.own...))
	switch {
	case v.Rule == crawl.RuleShutOut: // its CDN has said so
		return true
	case t.isRefusal() && v.Roles.IsPage():
		return size >= all.pages
	case t.isRefusal():
		return size >= all.files
	case tellsOfOutage(t.own):
		return true
	case t.hasStart || size <= nearlyAll*all.pages || phrases > longestNotice:
		return false
	}
	return t.shown.asksPassword || v.Outcome == crawl.Saved && phrases > 1 // one word, such as "Empty", asks nothing
}

// isWorthAsking is false for pictures and the like, and for failures that the next run tries again in any case.
func (t *trial) isWorthAsking() bool {
	v, r := t.first.Visit, t.first.Response
	return v.Roles.IsPage() && !t.hasStart && (v.Outcome != crawl.Failed || r.Status == http.StatusInternalServerError)
}

// hasLifted reports whether one of the crowd now gets a good answer of its own.
func (t *trial) hasLifted() bool {
	v, r := t.first.Visit, t.first.Response
	if r.Location != "" && (r.Location == v.Via || t.end.Visit != nil && t.end.Visit.Roles.Has(crawl.Start)) {
		return false // a link that leads back may switch something each time
	}
	response, body, now := t.ask(v.URL)
	if response == nil || response.Failure != nil || response.Location != "" {
		return false
	}
	if now != t.stored(t.first) {
		return body == nil || !t.stillSays(parseContent(body[:min(len(body), maxRead)], response.Source(nil)))
	}
	last, err := t.store.Entry(t.ctx, t.keys[len(t.keys)-1])
	if err != nil {
		t.err = err
		return false
	}
	t.idsAreContent = store.Digest(body) == r.Digest && last.Response.Digest != r.Digest && !tellsOfOutage(t.own)
	return false
}

// stillSays reports whether a page has most of what the crowd's page said. It then differs only in something that
// changes by itself, such as "made in 8 ms" or a saying of the day.
func (t *trial) stillSays(now content) bool {
	own := phrasesOf(t.own...)
	return t.end.Key == t.first.Key && 2*own.countNotIn(phrasesOf(now.lines...)) < len(own)
}

// hasSpread reports whether the witness now gets the crowd's answer too.
func (t *trial) hasSpread() bool {
	wall := t.stored(t.first)
	if t.witness == nil || t.witness.Key == t.end.Key || t.stored(*t.witness) == wall { // only scripts tell them apart
		return false
	}
	_, _, now := t.ask(t.witness.Visit.URL)
	return now == wall
}

func (t *trial) ask(address string) (response *crawl.Response, body []byte, answer string) {
	if t.err != nil {
		return nil, nil, ""
	}
	response, body, t.err = t.pass.Ask(t.ctx, address)
	if t.err != nil {
		return nil, nil, ""
	}
	return response, body, sourceAnswer(response, body)
}

// stored returns the sourceAnswer that an entry got.
func (t *trial) stored(entry crawl.Entry) string {
	var body []byte
	if r := entry.Response; t.err == nil && r.Digest != "" && mediatype.IsPage(r.Type) {
		body, t.err = readBody(t.ctx, t.store, r.Digest)
	}
	return sourceAnswer(entry.Response, body)
}

// sourceAnswer is the same for two answers that say the same before any script has run.
func sourceAnswer(r *crawl.Response, page []byte) string {
	if page == nil {
		return headOf(r)
	}
	return fmt.Sprint("page ", gistOf(parseContent(page[:min(len(page), maxRead)], r.Source(nil)).lines, r.URL))
}

func (t *trial) describe() (rule, reason string) {
	reason = "the site gave “" + quote(t.own) + "”"
	if failure := t.first.Response.Failure; failure != nil {
		reason = failure.Reason
	} else if t.end.Key != t.first.Key {
		reason = "the site sent it on to " + t.end.Key
	}
	switch {
	case t.shown.asksPassword, t.first.Response.Status == http.StatusUnauthorized:
		return crawl.RuleSignIn, reason
	case t.isRefusal():
		return crawl.RuleShutOut, reason
	}
	return crawl.RuleDown, reason
}

// AtStart returns the wall that a start page is by itself, or nil. It is for a site that has next to no other pages.
func AtStart(ctx context.Context, s *store.Store, start crawl.Entry, pages int) (*Wall, error) {
	start, err := follow(ctx, s, start)
	if err != nil || !isSavedPage(start) || pages > 1+nearlyAll {
		return nil, err
	}
	shown, err := readContent(ctx, s, start)
	wall := &Wall{Reason: "the site gave “" + quote(shown.lines) + "”", Keys: []string{start.Key}}
	isPicture := func(l line) bool { return l.isAddress }
	switch text := slices.DeleteFunc(shown.lines, isPicture); {
	case shown.asksPassword && len(phrasesOf(text...)) <= longestNotice:
		wall.Rule = crawl.RuleSignIn
	case tellsOfOutage(text):
		wall.Rule = crawl.RuleDown
	default:
		return nil, err
	}
	return wall, err
}

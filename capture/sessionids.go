package capture

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maybeSessionID matches a parameter that is worth a test. It proves nothing: ?session= may name a talk.
var maybeSessionID = regexp.MustCompile(`(?i)[?&]((s|sid|\w*sess\w*)=([\w-]{16,}))(?:&|$)`)

// sessionIDs holds, by host and name, whether a parameter that was tested has the ID of our session.
type sessionIDs struct {
	sync.Mutex
	tested map[string]bool
}

// A suspect is a parameter in the links of one page.
type suspect struct {
	host, name, value string
	// links are places in the page's tasks.
	links []int
	// varies says that the page gives it several values, as a list of talks does. A page has only one session.
	varies bool
}

// dropSessionIDs takes a session's ID out of the links of a page, and records that each old address is the new one.
func (c *Crawler) dropSessionIDs(ctx context.Context, result *Result) error {
	if result.page == nil || result.Visit.Recorded {
		return nil
	}
	for _, s := range c.suspectsAmong(result.Found) {
		isID, err := c.isSessionID(ctx, s, result)
		if err != nil {
			return err
		}
		if !isID {
			continue
		}
		for _, i := range s.links {
			t := &result.Found[i]
			twin := crawl.Visit{Task: *t, Epoch: c.policy.Epoch}
			t.URL = s.takenFrom(t.URL)
			t.Key = weburl.Key(t.URL)
			twin.BecomeTwin(t.Key)
			if _, err := c.parts.Ledger.Record(ctx, &twin, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Crawler) suspectsAmong(tasks []crawl.Task) (suspects []*suspect) {
	for i, t := range tasks {
		if !strings.Contains(t.URL, "?") || t.Role.Has(crawl.Data) || t.Key != weburl.Key(t.URL) {
			continue
		}
		p := weburl.Split(t.Key)
		found := maybeSessionID.FindStringSubmatch(p.Query)
		if found == nil || !c.boundary.isHome(p) {
			continue
		}
		at := slices.IndexFunc(suspects, func(s *suspect) bool { return s.host == p.Host && s.name == found[2] })
		if at < 0 {
			at = len(suspects)
			suspects = append(suspects, &suspect{host: p.Host, name: found[2], value: found[3]})
		}
		s := suspects[at]
		s.links = append(s.links, i)
		s.varies = s.varies || s.value != found[3]
	}
	return suspects
}

func (s *suspect) takenFrom(address string) string {
	place, query, _ := strings.Cut(address, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return pair == s.name+"="+s.value })
	if len(pairs) == 0 {
		return place
	}
	return place + "?" + strings.Join(pairs, "&")
}

// isSessionID tests a parameter once for a host. Its value must be that of a cookie, or be gone when the page is asked
// for again. And a link must give the same words without it.
func (c *Crawler) isSessionID(ctx context.Context, s *suspect, result *Result) (bool, error) {
	c.sessionIDs.Lock()
	defer c.sessionIDs.Unlock()
	id := s.host + "?" + s.name
	if isID, isTested := c.sessionIDs.tested[id]; isTested || s.varies {
		return isID && !s.varies, nil
	}
	at := slices.IndexFunc(s.links, func(i int) bool {
		t := result.Found[i]
		return t.Role.Has(crawl.Linked) && crawl.MayBePage(weburl.Split(t.URL)) && c.applyRules(ctx, t) == nil
	})
	if at < 0 {
		return false, nil
	}
	isID, err := c.isOfThisVisit(ctx, s.value, result.Visit.URL)
	if isID {
		link := result.Found[s.links[at]].URL
		isID, err = c.readAlike(ctx, link, s.takenFrom(link))
	}
	if err != nil {
		return false, err
	}
	if c.sessionIDs.tested == nil {
		c.sessionIDs.tested = map[string]bool{}
	}
	c.sessionIDs.tested[id] = isID
	return isID, nil
}

// isOfThisVisit reports whether a value in a page is a cookie's, or is not in the page's next answer.
func (c *Crawler) isOfThisVisit(ctx context.Context, value, page string) (bool, error) {
	type jar interface {
		Changes(after int, each func(address string, cookie *http.Cookie)) int
	}
	isCookie := false
	if j, ok := c.parts.Network.(jar); ok && !strings.Contains(page, value) { // a cookie may name the last page seen
		j.Changes(0, func(_ string, cookie *http.Cookie) { isCookie = isCookie || cookie.Value == value })
	}
	if isCookie {
		return true, nil
	}
	_, content, err := c.AskAside(ctx, page)
	return content != nil && !bytes.Contains(content, []byte(value)), err
}

// readAlike reports whether two addresses give pages with the same words, but for those that change by themselves.
func (c *Crawler) readAlike(ctx context.Context, one, other string) (bool, error) {
	first, err := c.wordsNow(ctx, one)
	if first == nil {
		return false, err
	}
	second, err := c.wordsNow(ctx, other)
	if second == nil || maps.Equal(first, second) {
		return second != nil, err
	}
	again, err := c.wordsNow(ctx, one)
	return again != nil && !second.Differ(first, again), err
}

package explore

import (
	"fmt"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

func fact(parts ...any) crawl.Fact { return crawl.Fact(weburl.Hash(fmt.Sprintln(parts...))) }

// FactsOf says that some page has asked for a link, or has led to it. A page or a frame has a fact for each setting.
func FactsOf(link crawl.Link) (facts []crawl.Fact) {
	switch {
	case link.Key == "", link.Role == crawl.Frame:
		for _, setting := range weburl.Settings(weburl.Key(link.URL)) {
			facts = append(facts, fact("led to", link.Key == "", setting))
		}
		return facts
	case link.Role.Has(crawl.Data) && link.Digest != "": // a poll with a token of its own is known only by its answer
		return []crawl.Fact{fact("read", weburl.ParseRequestKey(link.Key).Place(), link.Digest)}
	}
	steady := match.Steady(weburl.NewRequestKey("", link.URL, nil), nil, time.Now())
	return []crawl.Fact{fact("asked for", link.Role&(crawl.Data|crawl.Module), steady)}
}

// Loaded says that a page has been loaded by itself, and so is explored by itself.
func Loaded(key string) crawl.Fact { return fact("loaded", key) }

// Opened says that a popup has been captured.
func Opened(key string) crawl.Fact { return fact("opened", key) }

func tried(signature uint32) crawl.Fact { return crawl.Fact(signature) }
func asks(signature uint32) crawl.Fact  { return crawl.Fact(^signature) }
func routed(key string) crawl.Fact      { return fact("routed to", key) }

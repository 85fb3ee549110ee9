package frontier

import (
	"fmt"
	"testing"
)

// walk runs a frontier to its end over pages that all say the same, and returns the keys that it fetched.
func walk(f *Frontier[string], first Page[string], linksOf func(key string) []Link[string]) (fetched []string) {
	for pages := []Page[string]{first}; ; {
		picks := f.Next(pages)
		if picks == nil {
			return fetched
		}
		pages = nil
		for _, pick := range picks {
			if pick.Number > 0 {
				fetched = append(fetched, pick.Task)
				pages = append(pages, Page[string]{Number: pick.Number, Key: pick.Task, Links: linksOf(pick.Task)})
			}
		}
	}
}

func linksTo(format string, count int) (links []Link[string]) {
	for n := range count {
		key := fmt.Sprintf(format, string(rune('a'+n%26))+string(rune('a'+n/26)))
		links = append(links, Link[string]{Task: key, Key: key})
	}
	return links
}

func noLinks(string) []Link[string] { return nil }

func TestACutLinkIsNotFetchedForTurningUpInAnotherRole(t *testing.T) {
	f := New[string]()
	page := Page[string]{Key: "http://h/", IsStart: true, Links: linksTo("http://h/diff/?id=%s&context=5", 20)}
	fetched := walk(f, page, noLinks)
	for i := range page.Links {
		page.Links[i].Variant = 1
	}
	fetched = append(fetched, walk(f, page, noLinks)...)
	if fetched != nil {
		t.Errorf("fetched %q", fetched)
	}
}

func TestViewsThatControlsRevealAreAllFetchedOnlyIfTheyAreFew(t *testing.T) {
	for count, want := range map[int]int{30: 30, 300: 13} {
		links := linksTo("http://h/?theme=%s", count)
		for i := range links {
			links[i].IsRevealed = true
		}
		page := Page[string]{Key: "http://h/", IsStart: true, Links: links}
		if fetched := walk(New[string](), page, noLinks); len(fetched) != want {
			t.Errorf("fetched %d of %d, want %d", len(fetched), count, want)
		}
	}
}

func TestASemicolonSeparatesParametersOnlyWhereNoAmpersandDoes(t *testing.T) {
	for query, want := range map[string]string{"?p=x;a=log": "?a&p", "?id=7&show=grid;dark": "?id&show"} {
		if got := namesOf(parse("http://h/" + query).pairs); got != want {
			t.Errorf("%s has the shape %s, want %s", query, got, want)
		}
	}
}

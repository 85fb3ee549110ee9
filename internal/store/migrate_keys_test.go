package store

import (
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func TestLinksWithOldSessionIDsKeepTheirPages(t *testing.T) {
	const home, topic = "http://a.test/", "http://a.test/topic?t=1"
	id := "sid=" + strings.Repeat("0f", 16)
	s, err := Create(t.TempDir())
	must(t, err)
	defer s.Close()
	page := `<a href="topic?t=1&amp;` + id + `#end">saved</a> <a href="other?` + id + `">never met</a>`
	digest, err := crawl.PutBody(t.Context(), s, []byte(page))
	must(t, err)
	must(t, s.PutResponse(t.Context(), home, &crawl.Response{URL: home, Type: "text/html", Digest: digest}))
	for _, key := range []string{home, topic} {
		_, err := s.Record(t.Context(), &crawl.Visit{Task: crawl.Task{Key: key, URL: key}, Outcome: crawl.Saved}, nil)
		must(t, err)
	}
	must(t, s.upgradeKeys("entries"))
	for key, want := range map[string]string{topic + "&" + id: topic, home + "other?" + id: ""} {
		entry, err := s.Entry(t.Context(), key)
		must(t, err)
		got := ""
		if entry.Visit != nil {
			got = entry.Visit.Twin
		}
		if got != want {
			t.Errorf("%s leads to %q, want %q", key, got, want)
		}
	}
}

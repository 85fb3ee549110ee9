package offline

import (
	"testing"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

func TestADraftIsTakenOnlyIfItsGuessesCameTrue(t *testing.T) {
	s, err := store.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	saved := func(key, path string) *record {
		return &record{Item: layout.Item{Key: key, Path: path, Type: mediatype.HTML}, hasBody: true, roles: capture.Linked}
	}
	for name, c := range map[string]struct {
		next *record
		want bool
	}{
		"as guessed": {saved("http://h/next", "next.html"), true},
		"renamed":    {saved("http://h/next", "next/index.html"), false},
		"dead":       {&record{broken: true}, false},
	} {
		var written string
		drafts := NewDrafts(s, layout.Options{Homes: []string{"h"}}, func(_ store.File, content []byte) { written = string(content) })
		doc := capture.Document{Response: &capture.Response{URL: "http://h/page.html", Type: mediatype.HTML, Digest: "0"}, Content: []byte("<a href=/next>")}
		drafts.Add(doc, rewrite.Parse(doc.Content, rewrite.Source{URL: doc.URL, ContentType: doc.Type}))
		taken := false
		for page := range drafts.list.Take() {
			taken = page.isRightFor(&site{byKey: map[string]*record{"http://h/next": c.next}}, saved(doc.URL, "page.html"))
		}
		if written != "<a href=next.html>" || taken != c.want {
			t.Errorf("%s: the draft is %q, and taken is %t", name, written, taken)
		}
	}
}

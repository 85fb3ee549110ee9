package mirror_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// Pages are drafted during a first crawl on guesses about their links. A rebuild uses no drafts.
func TestDraftsDoNotChangeTheCopy(t *testing.T) {
	paths := []string{"/index.html", "/a", "/a/", "/a/b.html", "/A.html", "/a.html", "/c.php", "/d/e/f.htm", "/g.png", "/h.html", "/i.html"}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		page := func() string {
			markup := fmt.Sprint("<title>", random.IntN(3), "</title>")
			for range 1 + random.IntN(4) {
				element := []string{`<a href="%s">x</a>`, `<a href="%s?q=1#f">x</a>`, `<img src="%s">`, `<iframe src="%s"></iframe>`}[random.IntN(4)]
				markup += fmt.Sprintf(element, paths[random.IntN(len(paths))])
			}
			return markup
		}
		site := files{"/": page() + page()}
		for _, path := range paths {
			site[path] = []any{
				page(), page(), page(), page() + "<script></script>", sitetest.Status(http.StatusNotFound),
				sitetest.Redirect(paths[random.IntN(len(paths))] + []string{"", "#g"}[random.IntN(2)]),
			}[random.IntN(6)]
		}
		options := mirror.Options{Browser: noBrowser, Copy: mirror.Copy{Names: []string{"", "", "8.3", "flat"}[seed%4], Annotate: seed%9 == 8}}
		first := copyOf(t, sitetest.Serve(t, site).URL, options)
		drafted := sitetest.Tree(t, first.Output)
		again, err := mirror.Rebuild(t.Context(), first.Output, options)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(sitetest.Tree(t, first.Output), drafted) + cmp.Diff(again.Verification, first.Verification); diff != "" {
			t.Fatalf("seed %d: with drafts:\n%s", seed, diff)
		}
	}
}

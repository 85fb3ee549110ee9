package mirror_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// A web is a site of pages in three folders, which all need a style sheet that lies among them.
type web map[string][]string

func (w web) grow(random *rand.Rand, pages int) sitetest.Files {
	for range pages {
		name := fmt.Sprintf("/%c/p%d.html", 'a'+random.IntN(3), len(w))
		known := slices.Sorted(maps.Keys(w))
		for range 2 {
			from := known[random.IntN(len(known))]
			w[from] = append(w[from], name)
		}
		w[name] = []string{"/", known[random.IntN(len(known))]}
	}
	files := sitetest.Files{"/a/look.css": "p { color: teal }"}
	for name, links := range w {
		page := "<link rel=stylesheet href=/a/look.css><p>" + name
		for _, link := range links {
			page += " <a href=" + link + ">on</a>"
		}
		files[name] = page
	}
	return files
}

// answers are what a person has said, by the path of a page or a branch.
type answers map[string]bool

func (a answers) about(page string) (accepts, answered bool) {
	for _, covering := range []string{page, path.Dir(page) + "/", "/"} {
		accepts, answered = a[covering]
		if answered {
			break
		}
	}
	return accepts, answered
}

func (a answers) acceptedOf(w web) []string {
	pages := []string{"/"}
	for i := 0; i < len(pages); i++ {
		for _, link := range w[pages[i]] {
			if accepts, _ := a.about(link); accepts && !slices.Contains(pages, link) {
				pages = append(pages, link)
			}
		}
	}
	files := []string{"index.html", "a/look.css"}
	for _, page := range pages[1:] {
		files = append(files, page[1:])
	}
	return slices.Sorted(slices.Values(files))
}

func TestLinkByLinkLeavesExactlyTheAcceptedPages(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, w, said := rand.New(rand.NewPCG(seed, 0)), web{"/": nil}, answers{}
			site := sitetest.ServeLive(t, w.grow(random, 8))
			options := mirror.Options{URLs: []string{site.URL}, Output: t.TempDir(), Browser: copytest.NoBrowser}
			for step := range 6 {
				ctx, stop := context.WithCancel(t.Context())
				steering := session.Steering{Ask: func(ctx context.Context, q session.Question) (crawl.Mark, error) {
					page := strings.TrimPrefix(q.URL, site.URL)
					if _, answered := said.about(page); answered || page == "/" {
						t.Errorf("asked again about %s", page)
					}
					if random.IntN(6) == 0 {
						stop()
						return crawl.Mark{}, ctx.Err()
					}
					about := []string{page, page, page, page, page, path.Dir(page) + "/", path.Dir(page) + "/",
						"/"}[random.IntN(8)]
					said[about] = random.IntN(3) > 0
					return crawl.Mark{URL: site.URL + about, Branch: about != page, Copy: said[about]}, nil
				}}
				if step > 0 && random.IntN(3) == 0 { // from the command line
					steering.Ask = nil
				}
				options.Prune = random.IntN(2) == 0
				report, err := mirror.RunSteered(ctx, options, steering)
				stop()
				copytest.Must(t, err)
				got, want := slices.Sorted(maps.Keys(sitetest.Tree(t, options.Output))), said.acceptedOf(w)
				isAccepted := func(name string) bool { return slices.Contains(want, name) }
				if report.Stopped == "" && !slices.Equal(got, want) ||
					len(slices.DeleteFunc(slices.Clone(got), isAccepted)) > 0 {
					t.Fatalf("after step %d and the answers %v, the copy has %v; want %v", step, said, got, want)
				}
				if report.Stopped == "" {
					site.Change(w.grow(random, 2))
				}
			}
		})
	}
}

func TestLinkByLinkAsksAboutWhatScriptsLeadTo(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<button onclick="location = page('button')">Go</button>
			<button onclick="window.open(page('popup'))">Open</button>
			<script>var next = 'string.html', wrong = 'nothing.html'</script><a href=old.html>old</a>`,
		"/button.html": "Button", "/popup.html": "Popup", "/string.html": "String",
		"/old.html": sitetest.Redirect("/new.html"), "/new.html": "New",
	})
	var asked []string
	dir := t.TempDir()
	_, err := mirror.RunSteered(t.Context(), mirror.Options{URLs: []string{site.URL}, Output: dir}, session.Steering{
		Ask: func(_ context.Context, q session.Question) (crawl.Mark, error) {
			asked = append(asked, path.Base(q.URL))
			return crawl.Mark{URL: q.URL, Copy: path.Base(q.URL) == "old.html"}, nil
		},
	})
	copytest.Must(t, err)
	slices.Sort(asked)
	if fmt.Sprint(asked) != "[button.html old.html popup.html string.html]" {
		t.Errorf("asked about %v", asked)
	}
	for name := range sitetest.Tree(t, dir) {
		if path.Ext(name) == ".html" && !slices.Contains([]string{"index.html", "old.html", "new.html"}, name) &&
			name[0] != '_' {
			t.Errorf("%s was refused", name)
		}
	}
}

func TestAMarkCanBeTakenBack(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{
		"/docs/": "<a href=old.html>old</a> <a href=/shop/cart.html>cart</a> " +
			"<a href=a.html>a</a> <a href=b.html>b</a> <img src=x/pic.svg>",
		"/docs/old.html":    "<link rel=stylesheet href=old.css>Old",
		"/docs/old.css":     "p {}",
		"/docs/a.html":      "A <a href=x/deep.html>deep</a>",
		"/docs/b.html":      "B",
		"/docs/x/deep.html": "Deep",
		"/docs/x/pic.svg":   "<svg/>",
		"/shop/cart.html":   "<link rel=stylesheet href=/shop.css>Cart",
		"/shop.css":         "p {}",
	})
	options := mirror.Options{
		URLs:    []string{site.URL + "/docs/"},
		Output:  filepath.Join(t.TempDir(), "copy"),
		Browser: copytest.NoBrowser,
	}
	options.Scope.MaxDepth = 1
	marks := func(address string, wanted bool) []crawl.Mark {
		return []crawl.Mark{{URL: site.URL + address, Branch: strings.HasSuffix(address, "/"), Copy: wanted}}
	}
	step := func(steering session.Steering, want string) *mirror.Report {
		t.Helper()
		report, err := mirror.RunSteered(t.Context(), options, steering)
		copytest.Must(t, err)
		var got []string
		for name := range sitetest.Tree(t, options.Output) {
			if name := strings.TrimPrefix(name,
				"docs/"); !slices.Contains([]string{"index.html", "a.html", "b.html", "x/pic.svg"}, name) {
				got = append(got, name)
			}
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want || sitetest.Tree(t, options.Output)["docs/x/pic.svg"] == "" {
			t.Fatalf("after %+v, the copy has %v; want %s and the picture", steering, got, want)
		}
		return report
	}
	step(session.Steering{}, "old.css old.html")
	step(session.Steering{Marks: marks("/shop/cart.html", true)}, "old.css old.html shop.css shop/cart.html")
	step(session.Steering{Unmarks: marks("/shop/cart.html", true)}, "old.css old.html")
	step(session.Steering{Marks: marks("/docs/x/", false)}, "old.css old.html")
	step(session.Steering{Unmarks: marks("/docs/x/", false)}, "old.css old.html") // the depth holds again
	copytest.WantListed(t, "gone", step(session.Steering{}, "old.css old.html").Gone)

	site.Change(sitetest.Files{"/docs/old.html": nil, "/docs/old.css": nil})
	step(session.Steering{}, "old.css old.html")
	step(session.Steering{Marks: marks("/docs/old.html", false)}, "")
	step(session.Steering{}, "")
	step(session.Steering{Unmarks: marks("/docs/old.html", false)}, "old.css old.html")
}

func TestAStartPageThatRedirectsKeepsItsScope(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{"/": sitetest.Redirect("/a/b.html"), "/a/b.html": "<a href=/c.html>on</a>", "/c.html": "C"},
	)
	if report := copytest.Of(t, site.URL, mirror.Options{Browser: copytest.NoBrowser}); report.Pages != 2 {
		t.Errorf("the copy has %d pages", report.Pages)
	}
}

package layout

import (
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// itemAt returns an item of the type that its extension names, or else a page.
func itemAt(ref string) *Item {
	address, _ := weburl.Resolve("http://h/", ref)
	item := &Item{Key: weburl.Key(address), Type: mediatype.ByExtension(weburl.Split(address).Ext())}
	if item.Type == "" {
		item.Type = mediatype.HTML
	}
	return item
}

// expect takes lines of "reference path", of which the first is the start. A path after "=" is set beforehand.
func expect(t *testing.T, options Options, lines ...string) {
	t.Helper()
	options.Homes = []string{"h"}
	var items []*Item
	for _, line := range lines {
		ref, want, _ := strings.Cut(line, " ")
		items = append(items, itemAt(ref))
		if kept, ok := strings.CutPrefix(want, "="); ok {
			items[len(items)-1].Path = kept
		}
	}
	Assign(items, items[0], options)
	for i, line := range lines {
		if ref, want, _ := strings.Cut(line, " "); items[i].Path != strings.TrimPrefix(want, "=") {
			t.Errorf("%s is at %s, want %s", ref, items[i].Path, want)
		}
	}
}

func TestNamesFollowTheAddress(t *testing.T) {
	expect(
		t,
		Options{},
		"/ index.html",
		"/a/b.gif a/b.gif",
		"/p.php?id=1 p.php@id=1.html",
		"/app.js?v=2 app.js",
		"/z/index_html z/index.html",
		"/caf%C3%A9 café.html",
		"//other:8/x.css _hosts/other_8/x.css",
		"/_hosts/x.css _hosts-2/x.css",
		"/aux.gif _aux.gif",
	)
	expect(
		t,
		Options{},
		"/d/ d/index.html",
		"/ index-2.html",
		"/A.gif A.gif",
		"/a.gif a-2.gif",
		"/t t/index.html",
		"/t/again t/again.html",
	)
	expect(t, Options{}, "/ index.html", "/t/ t/index.html", "/t t/index-2.html")
	expect(t, Options{Scheme: Short}, "/ index.html",
		"/Photographs/Lighthouse1.jpeg photogra/lighthou.jpg",
		"/Photographs/Lighthouse2.jpeg photogra/lightho2.jpg")
	expect(t, Options{Scheme: Flat}, "/ index.html", "/a/b a_b.html", "/a/c.gif images/a_c.gif")
}

func TestCutDirs(t *testing.T) {
	expect(
		t,
		Options{CutDirs: 2},
		"/a/b/ index.html",
		"/a/b/c/d.gif c/d.gif",
		"/a/e.gif e.gif",
		"/f.gif f.gif",
		"/x/y/f.gif f-2.gif",
		"//other/a/b/c.gif _hosts/other/a/b/c.gif",
	)
}

func TestRedirects(t *testing.T) {
	expect(t, Options{CutDirs: 1, Redirects: []Redirect{{"images", "../images"}, {"images/big", "large"}}},
		"/area1 index.html", "/area1/p p.html", "/images/x/a.gif ../images/x/a.gif",
		"/images/big/b.gif large/b.gif", "/images2/c.gif c.gif")
	expect(
		t,
		Options{Redirects: []Redirect{{"news/index", "Latest.htm"}, {"z/logo.gif", "a.gif"}}},
		"/ index.html",
		"/news/ Latest.htm",
		"/news/?p=2 Latest@p=2.htm",
		"/news/old news/old.html",
		"/z/logo.gif a.gif",
		"/a.gif a-2.gif",
	)
	expect(t, Options{Scheme: Short, Redirects: []Redirect{{"i", "Shared Pictures"}}},
		"/ index.html", "/i/Lighthouse.gif Shared Pictures/lighthou.gif")
	expect(t, Options{Redirects: []Redirect{{"", "site"}}}, "/ site/index.html", "/a/b.gif site/a/b.gif")
}

func TestNewItemsJoinKeptFolders(t *testing.T) {
	expect(t, Options{}, "/ =index.html", "/d/a.gif =d-2/a.gif", "/d/b.gif d-2/b.gif")
	expect(t, Options{}, "/ =index.html", "/x/a =x/a.html", "/x/a/b x/a/b.html", "/x/c x/c.html")
	expect(t, Options{}, "/ =index.html", "/a.htm =a.htm", "/a.htm/b a.htm-2/b.html")
}

func TestEqualContentSharesAFile(t *testing.T) {
	items := []*Item{
		itemAt("/"),
		itemAt("/index.html"),
		itemAt("/a.js?1"),
		itemAt("/a.js?2"),
		itemAt("/p?1"),
		itemAt("/p?2"),
	}
	for _, item := range items {
		item.Content = item.Type
	}
	Assign(items, items[0], Options{Homes: []string{"h"}})
	for i, want := range []string{Index, Index, "a.js", "a.js", "p@1.html", "p@2.html"} {
		if items[i].Path != want {
			t.Errorf("%s is at %s, want %s", items[i].Key, items[i].Path, want)
		}
	}
}

func TestRelative(t *testing.T) {
	for _, c := range [][3]string{
		{"a/b.html", "a/c d#.gif", "c%20d%23.gif"}, {"a/b/c.html", "a/d.gif", "../d.gif"},
		{"a.html", "a.html", "a.html"},
		{"a/b.html", "../images/c.gif", "../../images/c.gif"}, {"../images/s.css", "a/b.gif", "../area1/a/b.gif"},
	} {
		if got := Relative(c[0], c[1], []string{"area1"}); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

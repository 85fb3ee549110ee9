package robots

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, text, allowed, refused string }{
		{"empty file", "", "/ /a", ""},
		{"empty rule", all + "Disallow:", "/ /a", ""},
		{"rule outside a group", "Disallow: /\n" + all, "/a", ""},
		{"prefix", all + "Disallow: /tide", "/Tide /tid /x/tide", "/tide /tides/ /tide?x"},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/ /robots.txt.bak"},
		{"longest wins", all + "Allow: /a/b\nDisallow: /a\nDisallow: /a/b/c", "/a/b", "/a /a/b/c"},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /a\nAllow: /b\nDisallow: /b", "/a /b", ""},
		{"stars", all + "Disallow: /*/old/*.gif", "/old/a.gif /x/old/a.png", "/x/old/a.gif /x/y/old/.gif?z"},
		{"anchor", all + "Disallow: /*.cgi$\nDisallow: /$", "/a.cgi?x /a", "/ /a.cgi /a.cgi.cgi"},
		{"anchored pieces do not overlap", all + "Disallow: /ab*ba$", "/aba", "/abba"},
		{"escaped operators", all + "Disallow: /a%2Ab\nDisallow: /c%24", "/axb /c", "/a*b /a%2ab /c$d"},
		{"spellings", all + "Disallow: /%7eu\nDisallow: /é\nDisallow: /x%2Fy", "/x/y", "/~u /%7Eu /%c3%a9 /x%2fy"},
		{"own group replaces the general one", all + "Disallow: /a\nUser-agent: SiteKeep/2\nDisallow: /b", "/a", "/b"},
		{"own empty group", all + "Disallow: /\nUser-agent: sitekeep", "/a", ""},
		{"similar names", "User-agent: site\nUser-agent: sitekeeper\nDisallow: /", "/a", ""},
		{"groups merge", "User-agent: sitekeep\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: sitekeep\n" +
			"Disallow: /c",
			"/b", "/a /c"},
		{"shared group", "User-agent: sitekeep\n\nSitemap: http://h/s\nUser-agent: x\nDisallow: /a", "/b", "/a"},
		{"loose syntax", " USER-AGENT : * # all\rnoise\r\n\tdisallow\t:/a#b", "/b", "/a"},
		{"byte order mark", "\ufeff" + all + "Disallow: /a", "/b", "/a"},
		{"cut byte order mark", "\xef\xbb" + all + "Disallow: /a", "/b", "/a"},
		{"many stars", all + "Disallow: /" + strings.Repeat("*a", 500) + "b", "/" + strings.Repeat("a", 5000), ""},
	} {
		file := Parse(c.text, "sitekeep")
		for want, paths := range map[bool]string{true: c.allowed, false: c.refused} {
			for path := range strings.FieldsSeq(paths) {
				if file.Allows(path) != want {
					t.Errorf("%s: Allows(%s) = %t", c.name, path, !want)
				}
			}
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"1.5": 1500 * time.Millisecond, "-1": 0, "soon": 0, "NaN": 0, "1e99": 24 * time.Hour,
	} {
		got := Parse("User-agent: *\nCrawl-delay: "+value+"\nUser-agent: x\nCrawl-delay: 9", "sitekeep").Delay
		if got != want {
			t.Errorf("%s: got %v, want %v", value, got, want)
		}
	}
}

func TestSitemapsBelongToNoGroup(t *testing.T) {
	got := Parse("Sitemap: http://h/a\nSitemap:\nUser-agent: x\nsitemap: http://h:8/b", "sitekeep").Sitemaps
	if want := []string{"http://h/a", "http://h:8/b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

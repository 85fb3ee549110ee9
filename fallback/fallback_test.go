package fallback

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestLoad(t *testing.T) {
	const (
		site    = "http://site.test"
		sitemap = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url>` +
			`<loc> ` + site + `/a?b&amp;c </loc></url>`
	)
	for _, c := range []struct {
		name, mediaType string
		role            crawl.Role
		content         string
		want            []string
	}{
		{"page", "text/html", crawl.Linked,
			`<a href=a></a><img src=/b><iframe src=c></iframe><form action=d></form><script type=module src=e>` +
				`</script>`,
			[]string{"link /in/a", "resource /b", "frame /in/c", "form /in/d", "resource,module /in/e"}},
		{"what is never fetched", "text/html", crawl.Linked, `<a href="mailto:a@site.test"></a>` +
			`<script>IsURL('/folder/')</script>`, nil},
		{"style sheet", "text/css", crawl.Resource, `@import "a"; p { background: url(../b) }`,
			[]string{"resource /in/a", "resource /b"}},
		{"script", "text/javascript", crawl.Resource, `show("img/a.png")`,
			[]string{"guess /in/img/a.png", "guess img/a.png"}},
		{"playlist", "application/vnd.apple.mpegurl", crawl.Resource, "#EXTM3U\nlow.m3u8",
			[]string{"data /in/low.m3u8"}},
		{"sitemap", "application/xml", crawl.Sitemap, sitemap + "</urlset>", []string{"link /a?b&c"}},
		{"gzipped sitemap", "application/gzip", crawl.Sitemap, gzipped(sitemap + "</urlset>"), []string{"link /a?b&c"}},
		{"unfinished sitemap", "application/xml", crawl.Sitemap, sitemap, []string{"link /a?b&c"}},
		{"index of sitemaps", "application/xml", crawl.Sitemap,
			`<sitemapindex><sitemap><loc>` + site + `/more.xml</loc></sitemap></sitemapindex>`,
			[]string{"sitemap /more.xml"}},
		{"plain list", "text/plain", crawl.Sitemap, "\ufeff" + site + "/a\r\nnonsense\n" + site + "/b",
			[]string{"link /a", "link /b"}},
		{"page in place of a sitemap", "text/html", crawl.Sitemap, `<p>Not found<br>`, nil},
	} {
		var doc crawl.Document
		doc.Response = &crawl.Response{URL: site + "/in/doc", Type: c.mediaType}
		doc.Role, doc.Content = c.role, []byte(c.content)
		page, err := Loader{}.Load(t.Context(), doc, nil)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		var got []string
		for _, link := range page.Links {
			got = append(got, link.Role.String()+" "+strings.TrimPrefix(link.URL, site))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFormsAreFollowedToEachChoice(t *testing.T) {
	const menu = `<select name=m><option>a<option selected value="b c">B</select>`
	for form, want := range map[string]string{
		`>` + menu: "m=b+c m=a",
		`><input type=hidden name=h value=1><input type=radio name=r value=x checked>
			<input type=radio name=r value=y>`: "h=1&r=x h=1&r=y",
		`><input type=checkbox name=c>` + menu: "m=b+c c=on&m=b+c m=a",
		`method=post>` + menu:                  "",
		`><input name=q>` + menu:               "",
		`><input type=password name=p>` + menu: "",
		`><input type=file name=f>` + menu:     "",
		`><textarea name=t></textarea>` + menu: "",
	} {
		doc := crawl.Document{
			Response: &crawl.Response{URL: "http://site.test/", Type: "text/html"},
			Role:     crawl.Linked,
		}
		doc.Content = []byte(`<form action="find?old=1" ` + form + `</form>`)
		page, err := Loader{}.Load(t.Context(), doc, nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, link := range page.Links {
			query := strings.TrimPrefix(link.URL, "http://site.test/find?")
			if link.Role.Has(crawl.Chosen) && !slices.Contains(got, query) {
				got = append(got, query)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("<form %s leads to %q, want %q", form, got, want)
		}
	}
}

func TestAFormThatCannotBeSentLeadsNowhere(t *testing.T) {
	doc := crawl.Document{
		Response: &crawl.Response{URL: "http://site/", Type: "text/html"},
		Content: []byte(
			`<form><input type=radio name=palette checked><input type=radio name=palette value=dark></form>`,
		),
	}
	page, err := Loader{}.Load(t.Context(), doc, nil)
	if err != nil || slices.ContainsFunc(page.Links, func(l crawl.Link) bool { return l.Role.Has(crawl.Chosen) }) {
		t.Errorf("links %v, error %v", page.Links, err)
	}
}

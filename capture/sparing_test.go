package capture_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// templateSite has pages that share one script, which does more on a few of them.
func templateSite(pages int, own map[int]string, more string) sitetest.Files {
	files := sitetest.Files{"/site.js": `const load = (n) => { new Image().src = ['/pics/', n, '.p', 'ng'].join('') };
		document.body.append('Added by script');
		if (document.querySelector('.chart')) load(11);
		if (document.getElementById('map')) load(12);
		if (document.body.dataset.more) load(document.body.dataset.more);
		if (location.pathname.includes('page488.')) load(14);` + more}
	index := ""
	for n := range pages {
		index += fmt.Sprintf("<a href=page%d.html>Boat number %d</a> ", n, n)
		path := fmt.Sprintf("/page%d.html", n)
		files[path] = fmt.Sprintf(`<!doctype html><title>Boat %d</title><body %s><p id=p%[1]d class=text>Boat %[1]d</p>
			<script src=site.js></script>`, n, own[n])
	}
	files["/"] = index
	return files
}

// unseen counts the pages of a copy that the browser never loaded.
func unseen(t *testing.T, r *mirror.Report) (count int) {
	s, err := store.Read(r.Output)
	copytest.Must(t, err)
	defer s.Close()
	for entry, err := range s.Entries() {
		copytest.Must(t, err)
		if entry.Visit != nil && entry.Visit.Spared == crawl.SparedRendering {
			count++
		}
	}
	return count
}

func TestThePageThatDiffersFromItsTemplateKeepsItsFile(t *testing.T) {
	site := sitetest.Serve(t, templateSite(500, map[int]string{
		481: "class=chart", 482: "id=map", 483: "data-more=13", 485: "onload=load(15)", 486: "><script>onload = () => load(16)</script",
		487: "><button onclick=load(17)>More</button",
	}, ""))
	report := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	for n := 11; n <= 17; n++ {
		copytest.WantCounts(t, site, 1, fmt.Sprintf("/pics/%d.png", n))
	}
	if report.Pages != 501 || unseen(t, report) < 350 || report.Rendered+unseen(t, report) != 500 {
		t.Fatalf("%d pages, %d rendered, %d not", report.Pages, report.Rendered, unseen(t, report))
	}
	for _, page := range []string{"/page470.html", "/page471.html"} { // of which one at most is a sample
		output := filepath.Join(t.TempDir(), "page.txt")
		_, err := mirror.Export(t.Context(), report.Output, mirror.ExportOptions{Format: "text", Output: output, Page: page})
		copytest.Must(t, err)
		copytest.WantText(t, page, sitetest.Tree(t, filepath.Dir(output))["page.txt"], "Added by script")
	}
}

func TestASampleThatBringsSomethingRecallsWhatWasSpared(t *testing.T) {
	sample := 60
	for weburl.Hash(fmt.Sprintf("/page%d.html", sample))%16 != 0 {
		sample++
	}
	byNumber := fmt.Sprintf(`const n = Number(location.pathname.match(/\d+/)); if (n > %d) load(n)`, sample-6)
	site := sitetest.Serve(t, templateSite(sample+1, nil, byNumber))
	copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	for n := sample - 5; n <= sample; n++ {
		copytest.WantCounts(t, site, 1, fmt.Sprintf("/pics/%d.png", n))
	}
}

func TestAPageThatAScriptNamesTooIsStillSpared(t *testing.T) {
	files, names := templateSite(60, nil, ""), ""
	for n := range 60 {
		names += fmt.Sprintf("'page%d.html', ", n)
	}
	files["/"] = files["/"].(string) + "<a href=last.html>The last page</a>"
	files["/last.html"] = "<a href=contents.html>Contents</a>"
	files["/contents.html"] = "<script>const contents = [" + names + "]</script>"
	report := copytest.Of(t, sitetest.Serve(t, files).URL, mirror.Options{Verify: "none"})
	if unseen(t, report) < 20 || report.Rendered+unseen(t, report) != 61 {
		t.Errorf("%d pages were rendered, and %d not", report.Rendered, unseen(t, report))
	}
}

func TestSparedPagesAreRenderedToBeFrozen(t *testing.T) {
	report := copytest.Of(t, sitetest.Serve(t, templateSite(50, nil, "")).URL, mirror.Options{Verify: "none"})
	if unseen(t, report) == 0 {
		t.Error("no page was spared")
	}
	_, err := mirror.Rebuild(t.Context(), report.Output, mirror.Options{Verify: "none", Copy: mirror.Copy{Save: "frozen"}})
	copytest.Must(t, err)
	tree := sitetest.Tree(t, report.Output)
	for n := range 50 {
		copytest.WantText(t, fmt.Sprint("page ", n), tree[fmt.Sprintf("page%d.html", n)], "Added by script")
	}
}

func TestEachPageKeepsItsPictureThoughTheFrontPageShowsMostOfThem(t *testing.T) {
	files := templateSite(40, nil, `load(100 + Number(location.pathname.match(/\d+/)))`)
	for n := range 36 {
		files["/"] = fmt.Sprintf("<img src=pics/%d.png>%s", 100+n, files["/"])
	}
	site := sitetest.Serve(t, files)
	copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	for n := range 40 {
		copytest.WantCounts(t, site, 1, fmt.Sprintf("/pics/%d.png", 100+n))
	}
}

func TestAPageThatTellsItsScriptItsNameIsRenderedIfTheScriptsDataHasIt(t *testing.T) {
	own := map[int]string{}
	for n := range 80 {
		own[n] = fmt.Sprintf(`onload="start('page%d')"`, n)
	}
	files := templateSite(80, own, `const start = async (name) => {
		const extras = await (await fetch('extras.json')).json();
		if (extras[name]) load(extras[name]);
	}`)
	files["/extras.json"] = `{"page77": 21, "page78": 22}`
	site := sitetest.Serve(t, files)
	report := copytest.Of(t, site.URL, mirror.Options{Verify: "none"})
	copytest.WantCounts(t, site, 1, "/pics/21.png", "/pics/22.png")
	if unseen(t, report) < 30 {
		t.Errorf("only %d pages were spared", unseen(t, report))
	}
}

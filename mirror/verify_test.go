package mirror_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestFrozenPageIsAsChromeShowedIt(t *testing.T) {
	html, checks := compose([]feature{
		{"doctype", ``, `document.compatMode`, "CSS1Compat"},
		{"no scripts", `<p onmouseover="load(1)">hover</p>`, `document.querySelectorAll('script, [onmouseover], [onclick]').length`, "0"},
		{"text field", `<input id=field><textarea id=area></textarea><script>$('field').value = 'a "b"'; $('area').value = '</textarea>'</script>`, `[field.value, area.value]`, `a "b",</textarea>`},
		{"choices", `<input id=box type=checkbox checked><select id=menu><option>x<option>y</select><script>$('box').checked = false; $('menu').value = 'y'</script>`, `[box.checked, menu.value]`, "false,y"},
		{"shadow root", `<div id=host></div><script>$('host').attachShadow({ mode: 'open' }).innerHTML = '<img src=' + pic(2) + '>'</script>`, `host.shadowRoot.querySelector('img').naturalWidth`, "2"},
		{"adopted rule", `<p id=adopted></p><script>{ const s = new CSSStyleSheet(); s.replaceSync('#adopted { width: 33px }'); document.adoptedStyleSheets = [s] }</script>`, `adopted.offsetWidth`, "33"},
		{"inserted rule", `<style id=sheet></style><p id=inserted style="float:left"></p><script>$('sheet').sheet.insertRule('#inserted { content: url(' + pic(4) + ') }')</script>`, `inserted.offsetWidth`, "4"},
		{"canvas", `<canvas id=drawing width=9 height=9></canvas><script>$('drawing').getContext('2d').fillRect(0, 0, 5, 5)</script>`, `drawing.outerHTML.includes('data:image/')`, "true"},
		{"frame", `<iframe id=inner src=inner.html></iframe>`, `inner.contentDocument.body.innerText.trim()`, "Made by a script"},
		{"written frame", `<iframe id=blank></iframe><script>$('blank').contentDocument.body.textContent = 'Written'</script>`, `blank.contentDocument.body.innerText.trim()`, "Written"},
		{"script link", `<a id=onward href="javascript:void(location.href = page('onward'))">Onward</a>`, `onward.getAttribute('href')`, "onward.html"},
		{"popup link", `<a id=popup href="#" onclick="window.open(page('popup')); return false">Popup</a>`, `popup.getAttribute('href')`, "popup.html"},
	})
	site := sitetest.Serve(t, files{
		"/": html, "/inner.html": head + `<script>document.write('Made by ' + 'a script')</script>`, "/onward.html": "onward", "/popup.html": "popup",
	})
	r := copyOf(t, site.URL, mirror.Options{Copy: mirror.Copy{Save: "frozen"}})
	site.Close()
	wantVerdict(t, r, mirror.Complete)
	// Only on a host may the checks look into a frame.
	sitetest.NewReader(t).Check(t, sitetest.FromHost, r.Output, "index.html", checks...)
}

// The pages read the true location in a way that no rewriting can see, and fail where they do not like it.
func pageThatNeeds(condition string) string {
	return head + `<script>const here = window['loca' + 'tion'.trim()];
		if (!(` + condition + `)) throw new Error('not at home');
		document.write('<h1>The tide tables for the whole of the year</h1>')</script>`
}

func TestPagesThatFailFromDisk(t *testing.T) {
	site := sitetest.Serve(t, files{
		"/":            head + `<a href=bound.html>1</a> <a href=hosted.html>2</a>`,
		"/bound.html":  pageThatNeeds(`origin.includes('127.0.0.1') && here['po' + 'rt'] > 1024`),
		"/hosted.html": pageThatNeeds(`here['proto' + 'col'] !== 'file:'`),
	})
	r := copyOf(t, site.URL, mirror.Options{})
	wantVerdict(t, r, mirror.Complete)
	wantListed(t, "Frozen", r.Frozen, site.URL+"/bound.html")
	if got := r.Verification.NeedServe; !slices.Equal(got, []string{"hosted.html"}) {
		t.Errorf("%q need a server, want hosted.html", got)
	}
	tree := sitetest.Tree(t, r.Output)
	if page := tree["bound.html"]; strings.Contains(page, "<script") || !strings.Contains(page, "<h1>The tide tables") {
		t.Errorf("the page is not frozen: %s", page)
	}
	wantText(t, "a page that works", tree["index.html"], "<script")

	r = copyOf(t, site.URL+"/bound.html", mirror.Options{Copy: live})
	wantVerdict(t, r, mirror.Broken)
	page, err := os.ReadFile(r.ReportFile)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, "the report", string(page), "bound.html", "not at home", "data:image/jpeg")
}

func TestVerifyNamesWhatWasDeleted(t *testing.T) {
	site := sitetest.Serve(t, files{
		"/":           head + `<a href=still.html>still</a><script>load(2); text('tides' + '.js' + 'on').then((t) => document.body.append(t))</script>`,
		"/still.html": `<img src=/pics/1.png>`,
		"/tides.json": `["noon"]`,
	})
	dir := copyOf(t, site.URL, mirror.Options{Verify: "none"}).Output
	site.Close()
	verify := func(want mirror.Verdict) string {
		r, err := mirror.Verify(t.Context(), dir, mirror.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantVerdict(t, r, want)
		return fmt.Sprint(r.Verification.Problems)
	}
	verify(mirror.Complete)
	for _, name := range []string{picture(1), picture(2), "tides.json"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, "the problems", verify(mirror.Broken), picture(1)+" (asked for by still.html)", picture(2), "tides.json")
}

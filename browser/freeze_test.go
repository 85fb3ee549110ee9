package browser_test

import (
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestFrozenPageIsAsChromeShowedIt(t *testing.T) {
	html, checks := copytest.Compose([]copytest.Feature{
		{Name: "doctype", Get: `document.compatMode`, Want: "CSS1Compat"},
		{
			Name: "no scripts",
			HTML: `<p onmouseover="load(1)">hover</p>`,
			Get:  `document.querySelectorAll('script, [onmouseover], [onclick]').length`, Want: "0",
		},
		{
			Name: "text field",
			HTML: `<input id=field><textarea id=area></textarea>
				<script>$('field').value = 'a "b"'; $('area').value = '</textarea>'</script>`,
			Get: `[field.value, area.value]`, Want: `a "b",</textarea>`,
		},
		{
			Name: "choices",
			HTML: `<input id=box type=checkbox checked><select id=menu><option>x<option>y</select>
				<script>$('box').checked = false; $('menu').value = 'y'</script>`,
			Get: `[box.checked, menu.value]`, Want: "false,y",
		},
		{
			Name: "shadow root",
			HTML: `<div id=host></div><script>$('host').attachShadow({ mode: 'open' }).innerHTML = '<img src=' + ` +
				`pic(2) + '>'</script>`,
			Get:  `host.shadowRoot.querySelector('img').naturalWidth`,
			Want: "2",
		},
		{
			Name: "adopted rule",
			HTML: `<p id=adopted></p><script>{ const s = new CSSStyleSheet();
				s.replaceSync('#adopted { width: 33px }'); document.adoptedStyleSheets = [s] }</script>`,
			Get: `adopted.offsetWidth`, Want: "33",
		},
		{
			Name: "inserted rule",
			HTML: `<style id=sheet></style><p id=inserted style="float:left"></p>
				<script>$('sheet').sheet.insertRule('#inserted { content: url(' + pic(4) + ') }')</script>`,
			Get: `inserted.offsetWidth`, Want: "4",
		},
		{
			Name: "canvas",
			HTML: `<canvas id=drawing width=9 height=9></canvas><script>$('drawing').getContext('2d').fillRect(0, ` +
				`0, 5, 5)</script>`,
			Get:  `drawing.outerHTML.includes('data:image/')`,
			Want: "true",
		},
		{
			Name: "frame",
			HTML: `<iframe id=inner src=inner.html></iframe>`,
			Get:  `inner.contentDocument.body.innerText.trim()`, Want: "Made by a script",
		},
		{
			Name: "written frame",
			HTML: `<iframe id=blank></iframe><script>$('blank').contentDocument.body.textContent = 'Written'</script>`,
			Get:  `blank.contentDocument.body.innerText.trim()`, Want: "Written",
		},
		{
			Name: "script link",
			HTML: `<a id=onward href="javascript:void(location.href = page('onward'))">Onward</a>`,
			Get:  `onward.getAttribute('href')`, Want: "onward.html",
		},
		{
			Name: "popup link",
			HTML: `<a id=popup href="#" onclick="window.open(page('popup')); return false">Popup</a>`,
			Get:  `popup.getAttribute('href')`, Want: "popup.html",
		},
	})
	site := sitetest.Serve(t, sitetest.Files{
		"/":            html,
		"/inner.html":  copytest.Head + `<script>document.write('Made by ' + 'a script')</script>`,
		"/onward.html": "onward", "/popup.html": "popup",
	})
	r := copytest.Of(t, site.URL, mirror.Options{Copy: mirror.Copy{Save: "frozen"}})
	site.Close()
	copytest.WantVerdict(t, r, report.Complete)
	// Only on a host may the checks look into a frame.
	sitetest.NewReader(t).Check(t, sitetest.FromHost, r.Output, "index.html", checks...)
}

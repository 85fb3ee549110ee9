package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// A stack trace tells a script its true address, which no runtime can hide. The pages fail where they do not like it.
func pageThatNeeds(condition string) string {
	return copytest.Head + `<script>const here = new Error().stack;
		if (!(` + condition + `)) throw new Error('not at home');
		document.write('<h1>The tide tables for the whole of the year</h1>')</script>`
}

func TestPagesThatFailFromDisk(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/":            copytest.Head + `<a href=bound.html>1</a> <a href=hosted.html>2</a>`,
		"/bound.html":  pageThatNeeds(`here.includes('127.0.0.1')`),
		"/hosted.html": pageThatNeeds(`!here.includes('file:')`),
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Incomplete)
	copytest.WantText(t, "what a reader cannot do", fmt.Sprint(r.Cannot),
		"do nothing: 1 page", "Work only from a web server: 1 page")
	copytest.WantListed(t, "Frozen", r.Of(report.Frozen), site.URL+"/bound.html")
	copytest.WantListed(t, "what needs a server", r.Of(report.NeedServe), "hosted.html")
	tree := sitetest.Tree(t, r.Output)
	if page := tree["bound.html"]; strings.Contains(page, "<script") || !strings.Contains(page, "<h1>The tide tables") {
		t.Errorf("the page is not frozen: %s", page)
	}
	copytest.WantText(t, "a page that works", tree["index.html"], "<script")

	r = copytest.Of(t, site.URL+"/bound.html", mirror.Options{Copy: mirror.Copy{Save: "live"}})
	copytest.WantVerdict(t, r, report.Broken)
	page, err := os.ReadFile(r.ReportFile)
	if err != nil {
		t.Fatal(err)
	}
	copytest.WantText(t, "the report", string(page), "bound.html", "not at home", "data:image/jpeg")
}

func TestTheSampleHasEveryPageThatDiffers(t *testing.T) {
	t.Parallel()
	files, index := sitetest.Files{
		"/site.js": `const failFromDisk = () => { if (new Error().stack.includes('file:')) throw 'not at home' };
		const show = (n) => {
			if (document.querySelector('.chart')) failFromDisk();
			if (location.pathname.includes('page30.')) document.write('<script src=map.js></' + 'script>');
		};`,
		"/map.js": "failFromDisk()",
	}, ""
	own := map[int]string{
		50: `<script>failFromDisk()</script>`,
		70: `<p class=chart>`,
		90: `<body onload=failFromDisk()>`,
	}
	for n := range 100 {
		index += fmt.Sprintf("<a href=page%d.html>Boat number %d</a> ", n, n)
		files[fmt.Sprintf("/page%d.html", n)] = fmt.Sprintf(`<script src=site.js></script>%s
			<p>Boat %d<script>show(%[2]d)</script>`, own[n], n)
	}
	files["/"] = index
	r := copytest.Of(t, sitetest.Serve(t, files).URL, mirror.Options{})
	want := []string{"page30.html", "page50.html", "page70.html", "page90.html"}
	copytest.WantListed(t, "what needs a server", r.Of(report.NeedServe), want...)
	if r.Verification.Opened > 30 {
		t.Errorf("it opened %d pages", r.Verification.Opened)
	}
}

func TestVerifyNamesAFailedAction(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{"/": copytest.Head + `<h1>Harbour</h1>
		<button id=ferries>Ferries</button> <button id=tides>Tides</button> <p id=first></p> <p id=second></p><script>
		ferries.onclick = () => { first.textContent = 'Boats leave hourly' };
		tides.onclick = () => { if (new Error().stack.includes('127.0.0.1')) second.textContent = 'High water at ` +
		`noon' }</script>`})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Broken)
	want := "1 fault. Clicking “Tides” does not work"
	if len(r.Cannot) != 1 || !strings.Contains(r.Cannot[0], want) {
		t.Errorf("it says %q, want only %q", r.Cannot, want)
	}
	if v := r.Verification; v.Tried < 2 || v.Tried != v.Actions || r.Of(report.Frozen).Count > 0 {
		t.Errorf("verification gave %+v, and froze %v", v, r.Of(report.Frozen).Items)
	}
	page, err := os.ReadFile(r.ReportFile)
	copytest.Must(t, err)
	copytest.WantText(t, "the report", string(page),
		r.Output, `href="../index.html"`, "<li>Clicking “Tides”", "noon",
		`alt="The live page" src="data:`, `alt="The copied page" src="data:`)
}

func TestVerifyNamesAWorkerThatFallsSilent(t *testing.T) {
	t.Parallel()
	page := func(script string) string {
		return copytest.Head + `<h1>Search</h1><script>new Worker('` + script + `')</script>`
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/":           page("sound.js") + `<a href=bound.html>1</a> <a href=quiet.html>2</a>`,
		"/bound.html": page("bound.js"),
		"/quiet.html": page("quiet.js"),
		"/sound.js":   `postMessage('ready')`,
		"/bound.js":   `if (!new Error().stack.includes('blob:')) postMessage('ready')`,
		"/quiet.js":   `onmessage = () => {}`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Broken)
	found := r.Verification.Problems
	if len(found) != 1 || found[0].Kind != "silent-worker" || found[0].Page != "bound.html" {
		t.Errorf("verification found %+v, want a silent worker in bound.html", found)
	}
}

func TestAFileOnTheAuthorsDiskIsNoFault(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<h1>Harbour</h1><script src="file:///home/author/menu.js"></script>
			<img src="file:///C:/My Documents/boat.gif">`,
	})
	copytest.WantVerdict(t, copytest.Of(t, site.URL, mirror.Options{}), report.Complete)
}

func TestAnActionWaitsForAWorkerThatIsSlowInTheCopy(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<h1>Viewer</h1><button id=zoom>Zoom</button><p id=shown></p><script>
			new Worker('reader.js').onmessage = () => { window.isReady = true };
			zoom.onclick = () => { if (window.isReady || !new Error().stack.includes('file:'))
				shown.textContent = 'Twice the size' }</script>`,
		"/reader.js": `setTimeout(() => postMessage('ready'), new Error().stack.includes('blob:') ? 1000 : 0)`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Complete)
	if r.Verification.Tried == 0 {
		t.Error("the button was not tried")
	}
}

func TestAControlThatIsThereOnlyWhileAPageLoadsIsNoFault(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<button id=outline onclick="shown.textContent = 'The outline is ` +
			`empty'">Outline</button><p id=shown></p>
			<script>outline.disabled = new Error().stack.includes('file:');
			new Worker('slow.js').onmessage = () => { outline.disabled = true }</script>`,
		"/slow.js": `setTimeout(() => postMessage('ready'), 1500)`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Complete)
}

func TestAControlMayReplaceItsOwnFrame(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<frameset cols="*"><frame name=main src=home.html></frameset>`,
		"/home.html": `<script>const go = (to) => { parent.main.location.href = to }</script>
			<a href="javascript:go('/gear.html')">Gear</a>`,
		"/gear.html": `<p>Ropes and anchors`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Complete)
	if r.Verification.Tried == 0 {
		t.Error("the link was not tried")
	}
}

func TestVerifyNamesWhatWasDeleted(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<a href=still.html>still</a>
			<script>load(2); text('tides' + '.js' + 'on').then((t) => document.body.append(t))</script>`,
		"/still.html": `<img src=/pics/1.png>`,
		"/tides.json": `["noon"]`,
	})
	dir := copytest.Of(t, site.URL, mirror.Options{Verify: "none"}).Output
	site.Close()
	verify := func(want report.Verdict) string {
		r, err := mirror.Verify(t.Context(), dir, mirror.Options{})
		if err != nil {
			t.Fatal(err)
		}
		copytest.WantVerdict(t, r, want)
		return copytest.Troubles(r)
	}
	verify(report.Complete)
	for _, name := range []string{copytest.Picture(1), copytest.Picture(2), "tides.json"} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	copytest.WantText(t, "the problems", verify(report.Broken),
		copytest.Picture(1)+" (from still.html)", copytest.Picture(2), "tides.json")
}

func TestARequestThatALimitDroppedIsAFault(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<h1>Tides</h1><script>
			fetch('tides' + '.js' + 'on?ports=' + 'dover,'.repeat(2000)).catch(() => {})</script>`,
		"/tides.json": `["noon"]`,
	})
	r := copytest.Of(t, site.URL, mirror.Options{})
	copytest.WantVerdict(t, r, report.Broken)
	copytest.WantText(t, "the problems", fmt.Sprint(r.Verification.Problems), "tides.json")
}

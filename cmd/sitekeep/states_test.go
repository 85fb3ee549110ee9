package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
)

func siteFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		copytest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

// shoot photographs a folder of files in a small window, and returns the folder of the pictures.
func shoot(t *testing.T, files map[string]string, flags ...string) string {
	t.Helper()
	shots := t.TempDir()
	expectExit(
		t,
		0,
		append([]string{"snapshot", siteFolder(t, files), "-o", shots, "--viewport", "400x300"}, flags...)...)
	return shots
}

func wantPictures(t *testing.T, shots string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(hashesOf(t, shots)))); diff != "" {
		t.Error(diff)
	}
}

func TestStatesAreFoundAndAChangeInOneIsNamed(t *testing.T) {
	const header = `<!doctype html><button onclick="menu.hidden = !menu.hidden">Menu</button>` +
		`<p id=menu hidden>Boats and tides</p>`
	site := func(above, fee string) map[string]string {
		return map[string]string{
			"index.html": header + above +
				`<a href=b.html>b</a> <button onclick="fees.showModal()">Fees</button> <button onclick="0">Idle</button>
				<dialog id=fees>The fee is ` + fee +
				` coins <button onclick="small.hidden = false">Terms</button><p id=small hidden>No refunds</dialog>`,
			"b.html": header + "<p>Another page",
		}
	}
	baseline := shoot(t, site("", "ten"), "--states")
	want := []string{
		"b.html@400x300.png", "index@400x300--click-fees-click-terms.png", "index@400x300--click-fees.png",
		"index@400x300--click-menu.png", "index@400x300.png",
	}
	wantPictures(t, baseline, want...)
	wantPictures(t, shoot(t, site("<div><p>News <button>Other</button></div>", "ten"), "--states"), want...)
	out := expectExit(t, 4, "compare", baseline, shoot(t, site("", "two"), "--states"))
	copytest.WantText(t, "the comparison", out, "(click Fees)",
		"“The fee is ten coins” became “The fee is two coins”, in dialog#fees", "3 same")
}

func TestScenarios(t *testing.T) {
	site := siteFolder(t, map[string]string{
		"index.html": `<!doctype html><meta charset=utf-8><style>nav p { display: none }
			nav:hover p { display: block; height: 20px; background: #00f }
			body, p { margin: 0 } input:focus { background: #0f0 }</style><nav>Menu<p></p></nav>
			<form action=found.html><input name=q></form><p style="height: 900px"></p>` +
			`<p id=end style="height: 300px; background: #f00">`,
		"found.html": `<!doctype html><script>setTimeout(() => document.body.innerHTML =
			location.search === '?q=Boats+%C3%A9' ? '<p id=hit style="background: #ff0; ` +
			`height: 30px">' : '', 20000)</script><body>`,
	})
	config, shots := filepath.Join(t.TempDir(), "sitekeep.toml"), t.TempDir()
	run := func(want int, scenarios string) string {
		copytest.Must(t, os.WriteFile(config, []byte("\ufeff[snapshot]\r\nviewport = '400x300'\r\n"+scenarios), 0o666))
		return expectExit(t, want, "snapshot", site, "-o", shots, "--config", config)
	}
	run(0, `[[snapshot.scenario]]
		name = "Open menu"
		steps = [{hover = "nav"}]
		element = "nav p"
		[[snapshot.scenario]]
		name = "Focus"
		steps = [{click = "nav"}, {press = "Tab"}]
		element = "input"
		[[snapshot.scenario]]
		name = "End"
		page = "/"
		steps = [{scroll = "#end"}]
		viewport-only = true
		threshold = "1%"
		[[snapshot.scenario]]
		name = "Search"
		steps = [{type = "input", text = "Boats é"}, {press = "Enter"}, {wait-for = "#hit"}]
		element = "#hit"
		mask = "#hit"`)
	for name, want := range map[string]string{"open-menu": "[0 0 255] 20",
		"focus": "[0 255 0] 21", "end": "[255 0 0] 300", "search": "[255 0 255] 30"} {
		if pixel, height := pixelAt(t, filepath.Join(shots, "scenario--"+name+"@400x300.png"), 40,
			10); fmt.Sprint(pixel, height) != want {
			t.Errorf("%s: the colour and height are %v %d, want %s", name, pixel, height, want)
		}
	}
	out := run(
		3,
		"page-timeout = 4\n[[snapshot.scenario]]\nname = 'Broken'\nsteps = [{hover = 'nav'}, {click = '#gone'}]",
	)
	copytest.WantText(
		t,
		"a failed step",
		out,
		`in "Broken": step 2, click #gone: nothing that is shown matches it`,
		"Removed (4)",
	)
	copytest.WantText(t, "a mistyped key", run(2, "[[snapshot.scenario]]\nname = 'A'\nstep = []"), `unknown key "step"`)
	copytest.WantText(
		t,
		"a mistyped step",
		run(2, "[[snapshot.scenario]]\nname = 'A'\nsteps = [{clik = 'a'}]"),
		"step 1 must be one of",
	)
}

func TestDevicesAndWorlds(t *testing.T) {
	files := map[string]string{"index.html": `<!doctype html><meta name=viewport content="width=device-width"><script>
		const asks = (query) => matchMedia('(' + query + ')').matches, now = 'new Date().toLocaleString()';
		new Worker(URL.createObjectURL(new Blob(['postMessage([' + now + ', Math.random(), crypto.randomUUID()])'])))
		.onmessage = ({data}) => {
			document.title = [asks('hover: hover'), asks('pointer: coarse'), 'ontouchstart' in window, devicePixelRatio,
				asks('prefers-color-scheme: dark'),
				navigator.language, eval(now).slice(0, 16), data[0].slice(0, 16)].join(' ');
			document.body.append(data);
		}</script><body>`}
	shots := shoot(t, files, "--device", "phone", "--color-scheme", "both", "--date",
		"2030-12-24 18:30", "--time-zone", "Europe/Paris", "--locale", "fr-fr")
	wantPictures(
		t,
		shots,
		"index@390x844@3x-touch-dark.png",
		"index@390x844@3x-touch.png",
		"index@400x300-dark.png",
		"index@400x300.png",
	)
	copytest.WantText(
		t,
		"the manifest",
		sitetest.Tree(t, shots)["manifest.json"],
		"true false false 1 false fr-FR 24/12/2030 18:30 24/12/2030 18:30",
		"false true true 3 true fr-FR",
		`"url": "http://localhost/"`,
	)
	copytest.WantText(
		t,
		"the comparison",
		expectExit(t, 4, "compare", shots, shoot(t, files)),
		"in Europe/Paris and fr-FR",
	)
}

func TestAPassMeansThatNothingChanged(t *testing.T) {
	site := func(price string) map[string]string {
		last := `<p style="height: 2000px">Top</p><p>Price: ` + price
		return map[string]string{
			"index.html": `<body style="margin: 0; height: 100vh; overflow: hidden"><main style="height: 100%; ` +
				`overflow: auto">` + last,
			"404.html": `<div style="height: 50px; overflow: auto">` + last,
		}
	}
	baseline, shots := shoot(t, site("ten")), shoot(t, site("two"))
	copytest.WantText(t, "the comparison", expectExit(t, 4, "compare", baseline, shots),
		"2 changed", "“Price: ten” became “Price: two”, in main > p", "“Price: two”, out of view, in div > p")

	folder := siteFolder(
		t,
		map[string]string{"index.html": "<p>Shop", "open.js": "document.querySelector('#gone').click()"},
	)
	out := expectExit(
		t,
		3,
		"snapshot",
		folder,
		"-o",
		shots,
		"--script",
		filepath.Join(folder, "open.js"),
		"--mask",
		".ad",
		"--mask",
		"p",
	)
	copytest.WantText(
		t,
		"the summary",
		out,
		"--script failed: TypeError",
		"Warning: .ad, which",
		"404.html@400x300.png",
	)
	if _, stale := sitetest.Tree(t, shots)["report.html"]; stale || strings.Contains(out, "Warning: p,") {
		t.Errorf("a stale report: %v\n%s", stale, out)
	}
}

func TestAChangeThatPagesShareHasOneApproval(t *testing.T) {
	site := func(name, own string) map[string]string {
		header := "<!doctype html><h1>" + name + "</h1>"
		return map[string]string{"index.html": header + "<p>Home", "a.html": header + "<p>A<p>More",
			"b.html": header + "<p>B<p style='margin: 90px'>" + own}
	}
	baseline, shots := shoot(t, site("Harbour", "One")), shoot(t, site("Marina", "Two"))
	out := expectExit(t, 4, "compare", baseline, shots)
	_, group, found := strings.Cut(out, "The same in 1 more picture. To accept them all: ")
	if !found {
		t.Fatal(out)
	}
	command, _, _ := strings.Cut(group, "\n")
	copytest.WantText(t, "what is left", expectExit(t, 4, strings.Fields(command)[1:]...),
		"Approved 2 pictures", "1 changed, 2 same", "b.html")
}

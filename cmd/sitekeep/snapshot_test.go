package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"image/png"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/image/font/gofont/gosmallcaps"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/snapshot"
)

var snapshotRuns = flag.Int("snapshots", 2, "how often the restless site is photographed")

func expectExit(t *testing.T, want int, args ...string) string {
	t.Helper()
	code, stdout, stderr := sitekeep(t.Context(), args...)
	if code != want {
		t.Fatalf("sitekeep %v: exit %d, want %d\n%s%s", args, code, want, stdout, stderr)
	}
	return stdout + stderr
}

func hashesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	manifest, err := snapshot.ReadManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	hashes := map[string]string{}
	for _, p := range manifest.Pictures {
		hashes[p.File] = p.SHA256
		if p.Unstable {
			t.Errorf("%s is unstable", p.File)
		}
	}
	return hashes
}

func TestRestlessPagesGiveTheSameBytes(t *testing.T) {
	t.Parallel() // the bytes must be the same beside other work too
	files := sitetest.Files{"/slow.ttf": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(rand.N(400 * time.Millisecond)) // the fixture's slowness; nothing waits for this
		_, _ = w.Write(gosmallcaps.TTF)
	})}
	for _, name := range []string{"/", "/popup.html", "/blink.gif", "/lazy.gif"} {
		files[name] = http.FileServer(http.Dir("../../testdata/sites/restless"))
	}
	var first map[string]string
	for range *snapshotRuns {
		shots := t.TempDir()
		expectExit(t, 0, "snapshot", sitetest.Serve(t, files).URL, "-o", shots)
		if hashes := hashesOf(t, shots); first == nil {
			first = hashes
		} else if diff := cmp.Diff(first, hashes); diff != "" {
			t.Error(diff)
		}
	}
	if len(first) != 2 || first["index@1280x800.png"] == "" || first["popup.html@1280x800.png"] == "" {
		t.Errorf("pictures: %v", first)
	}
}

func pixelAt(t *testing.T, file string, x, y int) (rgb [3]uint32, height int) {
	t.Helper()
	content, _ := os.ReadFile(file)
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	r, g, b, _ := picture.At(x, y).RGBA()
	return [3]uint32{r >> 8, g >> 8, b >> 8}, picture.Bounds().Dy()
}

func TestSnapshotFlags(t *testing.T) {
	t.Parallel() // most of it is waiting for #late
	site := sitetest.Serve(t, sitetest.Files{"/": `<!doctype html><style>body{margin:0} div{height:50px;background:#f00}
		@media (prefers-color-scheme:dark){html{background:#000}}</style>
		<div id=ad></div><div id=gone></div><p style="height:9000px;margin:0"></p>
		<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend',
			'<div id=late style="background:#00f"></div>'), 15000)</script>`})
	shots := t.TempDir()
	expectExit(t, 0, "snapshot", site.URL, "-o", shots, "--viewport", "200x300", "--scale", "2", "--dark",
		"--mask", "#ad", "--hide", "#gone", "--wait-for", "#late")
	for y, want := range map[int][3]uint32{10: {255, 0, 255}, 150: {0, 0, 0}, 18250: {0, 0, 255}} {
		if got, height := pixelAt(t, filepath.Join(shots, "index@200x300@2x-dark.png"), 10, y); got != want ||
			height != 18300 {
			t.Errorf("row %d of %d is %v, want %v", y, height, got, want)
		}
	}
	out := expectExit(t, 2, "snapshot", site.URL, "-o", shots, "--mask", "##")
	if !strings.Contains(out, "selector") {
		t.Error(out)
	}
}

func TestOnlyWhatWillNotHoldStillIsIgnored(t *testing.T) {
	shoot := func(heading string) string {
		site := sitetest.Serve(
			t,
			sitetest.Files{"/": "<h1>" + heading + `</h1><p id=n></p><script>const c = new MessageChannel();
			c.port1.onmessage = (e) => { n.textContent = e.timeStamp; c.port2.postMessage(0) }; ` +
				`c.port2.postMessage(0)</script>`},
		)
		shots := t.TempDir()
		expectExit(t, 0, "snapshot", site.URL, "-o", shots, "--viewport", "300x200", "--explore=false")
		return shots
	}
	baseline := shoot("Shop")
	copytest.WantText(t, "the same page", expectExit(t, 0, "compare", baseline, shoot("Shop")), "1 unstable")
	copytest.WantText(
		t,
		"another heading",
		expectExit(t, 4, "compare", baseline, shoot("Stop")),
		"“Shop” became “Stop”",
	)
}

func TestCompare(t *testing.T) {
	const hostile = "<img src=x onerror=alert(1)> | `@all`"
	pages := func(word, shift, extra string) sitetest.Files {
		return sitetest.Files{
			"/":      `<a href=/word>w</a> <a href=/shift>s</a> <a href=/grows>g</a> <a href=` + extra + `>x</a>`,
			"/word":  "<title>" + hostile + "</title><p>The quick " + word + " fox",
			"/shift": `<div style="margin-left:` + shift + `px;width:50px;height:50px;border:1px solid #999"></div>`,
			"/grows": `<div style="height:50` + shift + `px"></div>`,
			extra:    "<p>Extra",
		}
	}
	dir := t.TempDir()
	copied, baseline, shots := filepath.Join(dir, "copy"), filepath.Join(dir, "baseline"), filepath.Join(dir, "shots")
	site := sitetest.Serve(t, pages("brown", "0", "/old"))
	expectExit(t, 0, "-o", copied, site.URL)
	expectExit(t, 0, "snapshot", site.URL, "-o", shots, "--viewport", "400x200")
	site.Close()
	if out := expectExit(t, 1, "compare", baseline, shots); !strings.Contains(out, "--approve") {
		t.Errorf("a missing baseline gives: %s", out)
	}
	expectExit(t, 0, "compare", baseline, shots, "--approve")
	expectExit(t, 0, "snapshot", copied, "-o", shots, "--viewport", "400x200")
	expectExit(t, 0, "compare", baseline, shots)

	expectExit(
		t,
		0,
		"snapshot",
		sitetest.Serve(t, pages("brawn", "2", "/new")).URL,
		"-o",
		shots,
		"--viewport",
		"400x200",
	)
	junit, markdown := filepath.Join(dir, "junit.xml"), filepath.Join(dir, "summary.md")
	var result snapshot.Comparison
	printed := expectExit(t, 4, "compare", baseline, shots, "--json", "--junit", junit, "--markdown", markdown)
	if err := json.Unmarshal([]byte(printed), &result); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range result.Pictures {
		got = append(got, string(o.Status)+" "+strings.TrimSuffix(o.File, "@400x200.png"))
	}
	want := []string{"changed grows", "changed shift", "changed word", "new new", "missing old", "same index"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	written := sitetest.Tree(t, dir)
	var suite struct {
		Failures int `xml:"failures,attr"`
	}
	if err := xml.Unmarshal([]byte(written["junit.xml"]), &suite); err != nil || suite.Failures != 5 {
		t.Errorf("JUnit has %d failures: %v", suite.Failures, err)
	}
	if !strings.Contains(written["summary.md"], "| ` <img src=x onerror=alert(1)>    @all  ` |") {
		t.Errorf("the title is not code in:\n%s", written["summary.md"])
	}
	const press = "const press = (key) => document.dispatchEvent(new KeyboardEvent('keydown', { key })); "
	const seen = "[...document.querySelectorAll('figure')]" +
		".filter((f) => f.checkVisibility() && f.querySelector('img').naturalWidth).map((f) => f.className)"
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, shots, "report.html",
		sitetest.Check{Name: "side by side", Get: seen, Want: "before,after"},
		sitetest.Check{Name: "difference", Do: press + "press('3')", Get: seen, Want: "difference"},
		sitetest.Check{
			Name: "slider", Do: press + "press('2'); press('ArrowRight')",
			Get: "getComputedStyle(document.querySelector('.after img')).clipPath", Want: "inset(0px 0px 0px 55%)",
		},
		sitetest.Check{
			Name: "next", Do: press + "press('j'); press('j')",
			Get: "document.querySelector('[aria-current=true]').childNodes[1].data.trim()", Want: hostile,
		})

	if out := expectExit(t, 4, "compare", baseline, shots, "--threshold", "5%"); strings.Contains(out, "changed") {
		t.Errorf("small changes pass no threshold: %s", out)
	}
	if out := expectExit(t, 4, "compare", baseline, shots, "--approve", "/word"); !strings.Contains(out, "2 changed") {
		t.Errorf("approving one page gives: %s", out)
	}
	expectExit(t, 0, "compare", baseline, shots, "--approve")

	manifest := filepath.Join(baseline, snapshot.ManifestName)
	text := sitetest.Tree(t, baseline)[snapshot.ManifestName]
	_ = os.WriteFile(manifest, []byte("\ufeff"+strings.Replace(text, `"browser": "`, `"browser": "Other`, 1)), 0o666)
	if out := expectExit(t, 0, "compare", baseline, shots); !strings.Contains(out, "Warning") {
		t.Errorf("another browser gives: %s", out)
	}
	_ = os.WriteFile(manifest, []byte(`{"version": 2}`), 0o666)
	if out := expectExit(t, 1, "compare", baseline, shots, "--approve"); !strings.Contains(out, "upgrade") {
		t.Errorf("a newer manifest gives: %s", out)
	}
}

package main

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/snapshot"
)

// shootBuild photographs a build folder with some files, and returns the folder of pictures and what was printed.
func shootBuild(t *testing.T, files map[string]string, flags ...string) (shots, printed string) {
	t.Helper()
	build, shots := t.TempDir(), t.TempDir()
	for name, content := range files {
		copytest.Must(t, os.WriteFile(filepath.Join(build, name), []byte(content), 0o666))
	}
	return shots, expectExit(t, 0, append([]string{"snapshot", build, "-o", shots, "--viewport", "300x200"},
		flags...)...)
}

func TestNoChangeIsHidden(t *testing.T) {
	t.Parallel()
	const fades = `<style>section{height:300px;opacity:0} .in{opacity:1}</style><section>One</section>
		<section><p style="background:%s">Two</section><section>Three</section><section>Four</section>`
	const restless = `<input placeholder=%q><b id=n></b><progress></progress><script>const c = new MessageChannel();
		c.port1.onmessage = (e) => { n.style.color = '#' + (e.timeStamp * 1e4 %% 9e5 + 1e5 | 0); n.textContent = 'x';
		c.port2.postMessage(0) }; c.port2.postMessage(0)</script>`
	cases := []struct{ page, before, after, want string }{
		{`<p style="height:40px;background:navy;border-radius:%s">`, "4px", "6px", "border-radius 4px became 6px"},
		{`<p>Only %s left`, "1,000", "1.000", "“Only 1,000 left” became “Only 1.000 left”, in p"},
		{restless, "Search", "Find", "“Search” became “Find”"},
		{fades + `<script>const o = new IntersectionObserver((all) => all.forEach((e) =>
			e.target.classList.toggle('in', e.isIntersecting)));
			document.querySelectorAll('section').forEach((s) => o.observe(s))</script>`,
			"#000080", "#008000", "background-color #000080 became #008000"},
		{fades + `<script>onscroll = () => document.querySelectorAll('section').forEach((s) =>
			s.classList.toggle('in', s.getBoundingClientRect().top < innerHeight))</script>`,
			"#000081", "#008001", "background-color #000081 became #008001"},
		{`<img src=%s width=40 height=40>`, "dot.svg", "wheel.svg", "          /wheel.svg: 404"},
	}
	const dot = `<svg xmlns="http://www.w3.org/2000/svg"><circle r="20"/></svg>`
	before, after := map[string]string{"index.html": "Home", "dot.svg": dot}, map[string]string{"index.html": "Home"}
	for i, c := range cases {
		name := fmt.Sprint(i, ".html")
		before[name], after[name] = fmt.Sprintf(c.page, c.before), fmt.Sprintf(c.page, c.after)
	}
	baseline, _ := shootBuild(t, before, "--explore=false")
	shots, printed := shootBuild(t, after, "--explore=false")
	copytest.WantText(t, "the snapshot", printed, "/wheel.svg: 404")
	compared := expectExit(t, 4, "compare", baseline, shots)
	for _, c := range cases {
		copytest.WantText(t, "the comparison", compared, c.want)
	}
}

func TestOneTokenIsOneEntryAndARenamedPageIsCompared(t *testing.T) {
	t.Parallel()
	site := func(colour, name, fee string) map[string]string {
		const head = `<link rel=stylesheet href="/shed/site.css">`
		return map[string]string{
			"site.css":   "a { color: " + colour + " } hr { border: 2px solid " + colour + " }",
			"index.html": head + "<a href=a.html>Tools</a>", "a.html": head + "<p>Saws <a href=./>back</a>",
			"b.html": head + "<hr>",
			name:     "<h1>Fees</h1><p>By the year<p>In advance<p>It is " + fee,
		}
	}
	baseline, printed := shootBuild(t, site("#364bff", "fees.html", "ten"))
	copytest.WantText(t, "the snapshot", printed, "served at /shed/")
	shots, _ := shootBuild(t, site("#00aa88", "prices.html", "two"))
	if hashesOf(t, shots)["a.html@300x200.png"] == "" {
		t.Errorf("the path is in the names: %v", hashesOf(t, shots))
	}
	manifest := filepath.Join(baseline, snapshot.ManifestName)
	text := sitetest.Tree(t, baseline)[snapshot.ManifestName]
	copytest.Must(t, os.WriteFile(manifest, []byte(strings.Replace(text, `\"": "`, `\"": "Old `, 1)), 0o666))
	compared := expectExit(t, 4, "compare", baseline, shots)
	for _, want := range []string{
		"color #364bff became #00aa88, on 2 pages", "The same in 2 more pictures", "was drawn with Old ",
		"it was at http://localhost/shed/fees.html", "“It is ten” became “It is two”",
	} {
		copytest.WantText(t, "the comparison", compared, want)
	}
	_, group, _ := strings.Cut(compared, "--approve=")
	left := expectExit(t, 4, "compare", baseline, shots, "--approve="+strings.Fields(group)[0])
	copytest.WantText(t, "what is left", left, "differ: 1 new, 1 missing, 3 same")
}

func TestEachStoryIsOneCroppedPicture(t *testing.T) {
	t.Parallel()
	shots, _ := shootBuild(t, map[string]string{
		"index.html": "The manager",
		"index.json": `{"v": 5, "entries": {"a": {"id": "badge--red", "type": "story"},
			"b": {"id": "badge--blue", "type": "story"}, "c": {"id": "badge--docs", "type": "docs"}}}`,
		"iframe.html": `<body style="margin:50px"><div id=root></div><script>setTimeout(() => {
			root.innerHTML = '<p style="width:40px;height:20px;background:' + /--(\w+)/.exec(location)[1] + '">';
			document.body.className = 'sb-show-main' }, 20000)</script>`,
	})
	if rgb, height := pixelAt(t, filepath.Join(shots, "story--badge--blue@300x200.png"), 20, 20); rgb[2] != 255 ||
		rgb[0] != 0 || height != 52 || len(hashesOf(t, shots)) != 2 {
		t.Errorf("%v in a picture of %d rows, among %v", rgb, height, hashesOf(t, shots))
	}
}

func TestAPipelineWithShardsAndBaselinesByCommit(t *testing.T) {
	site := map[string]string{"index.html": "Home", "a.html": "A", "b.html": "B", "c.html": "C"}
	whole, _ := shootBuild(t, site)
	site["b.html"] = "Bee"
	first, _ := shootBuild(t, site, "--shard", "1/2")
	second, _ := shootBuild(t, site, "--shard", "2/2")
	names := slices.AppendSeq(slices.Collect(maps.Keys(hashesOf(t, first))), maps.Keys(hashesOf(t, second)))
	if len(names) != 4 {
		t.Errorf("the shards have %v", names)
	}
	copytest.WantText(t, "one shard", expectExit(t, 1, "compare", whole, first), "shard 2/2 is missing")

	backend := s3mem.New()
	copytest.Must(t, backend.CreateBucket("team"))
	s3 := httptest.NewServer(gofakes3.New(backend).Server())
	defer s3.Close()
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key")
	for _, shelf := range []string{t.TempDir(), "s3://team/baselines"} {
		t.Chdir(t.TempDir())
		git := func(args ...string) {
			settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}
			if out, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		git("init", "-b", "main")
		git("commit", "--allow-empty", "-m", "First")
		t.Setenv("GITHUB_STEP_SUMMARY", "summary.md")
		expectExit(t, 1, "compare", shelf, whole, "--base", "main")
		expectExit(t, 0, "compare", shelf, whole, "--base", "main", "--approve")
		git("switch", "-c", "bee")
		git("commit", "--allow-empty", "-m", "Second")
		expectExit(t, 4, "compare", shelf, first, second, "--base", "main", "--report-url", "https://ci.test/1")
		expectExit(t, 0, "compare", shelf, first, second, "--base", "main", "--approve", "/b.html")
		expectExit(t, 0, "compare", shelf, first, second, "--base", "main")
		git("switch", "main")
		expectExit(t, 0, "compare", shelf, whole, "--base", "main")
		for _, want := range []string{"There is no baseline", "“B” became “Bee”", "(<https://ci.test/1>)",
			"--base main --approve"} {
			copytest.WantText(t, "the summary", sitetest.Tree(t, ".")["summary.md"], want)
		}
	}
}

package main

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

// commandLine splits a line at its spaces, drops its double quotes, and puts an address for SITE.
func commandLine(line, site string) []string {
	return strings.Fields(strings.NewReplacer("SITE", site, `"`, "").Replace(line))
}

// succeed runs a command that must exit 0, and returns what it printed.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := sitekeep(t.Context(), args...)
	if code != 0 {
		t.Fatalf("%q exits %d:\n%s%s", args, code, stdout, stderr)
	}
	return stdout
}

// copyWithout copies without a browser into a new folder, and returns the folder.
func copyWithout(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	succeed(t, append([]string{"--browser", "never", "-o", dir}, args...)...)
	return dir
}

// wantFiles checks the names in a folder, apart from stores and the runtime, and returns the files.
func wantFiles(t *testing.T, dir, want string) map[string]string {
	t.Helper()
	tree := sitetest.Tree(t, dir)
	maps.DeleteFunc(tree, func(name, _ string) bool {
		return strings.Contains(name, ".sitekeep/") || strings.Contains(name, "_offline/") ||
			strings.HasSuffix(name, ".nojekyll")
	})
	if got, want := slices.Sorted(maps.Keys(tree)), slices.Sorted(strings.FieldsSeq(want)); !slices.Equal(got, want) {
		t.Errorf("the files are\n%v, want\n%v", got, want)
	}
	return tree
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func gogetSite(t *testing.T) *sitetest.Site {
	return sitetest.Serve(t, sitetest.Files{
		"/robots.txt": "User-agent: *\nDisallow: /staff",
		"/": `<link rel=stylesheet href=/css/style.css><img src=/pics/1.png>` +
			`<a href=/about/>a</a><a href=/docs/>d</a><a href=/staff.html>s</a>`,
		"/css/style.css":      `p { color: red }`,
		"/about/":             `<img src=/photo.jpg>`,
		"/photo.jpg":          "\xff\xd8\xff",
		"/staff.html":         `staff`,
		"/docs/":              `<a href=a.pdf>a</a><a href=1.html>1</a>`,
		"/docs/a.pdf":         `%PDF-1.4`,
		"/docs/1.html":        `<a href=2.html>2</a>`,
		"/docs/2.html":        `<a href=3.html>3</a>`,
		"/docs/3.html":        `<a href=4.html>4</a>`,
		"/docs/4.html":        `<a href=5.html>5</a>`,
		"/docs/5.html":        `end`,
		"/page.html":          `<img src=/pics/2.png><link rel=stylesheet href=/css/style.css>`,
		"/pub/docs/":          `<a href=file.html>file</a>`,
		"/pub/docs/file.html": `file`,
		"/file.zip":           "PK\x03\x04",
	})
}

func TestGogetExamples(t *testing.T) {
	const (
		docs3  = "index.html docs/index.html docs/1.html docs/2.html docs/3.html "
		pages  = docs3 + "docs/4.html docs/5.html about/index.html "
		mirror = pages + "docs/a.pdf css/style.css pics/1.png photo.jpg "
	)
	for _, c := range []struct{ line, dir, files, inIndex string }{
		{`--url SITE/docs/ --recursive --max-depth 3`, "", docs3 + "docs/a.pdf", ""},
		{`--recursive --accept "*.pdf" --url SITE/docs/`, "", "docs/a.pdf", ""},
		{
			`--recursive --accept "image/*,text/html" --url SITE/`,
			"",
			docs3 + "docs/4.html about/index.html pics/1.png photo.jpg",
			"href=/about/",
		},
		{`--recursive --page-requisites --url SITE/page.html`, "", "index.html page.html pics/2.png css/style.css", ""},
		{`--url SITE --mirror --output ./mirror`, "mirror", mirror, "about/index.html"},
		{`--url SITE --mirror --convert-links --output ./mirror`, "mirror", mirror, "about/index.html"},
		{`--mirror --no-robots --url SITE`, "mirror", mirror + "staff.html", ""},
		{`--mirror --no-mirror-assets --url SITE`, "mirror", pages + "docs/a.pdf", ""},
		{`--mirror --accept "*.html,*.jpg" --url SITE`, "mirror", pages + "photo.jpg", ""},
		{`--mirror --cut-dirs 2 --url SITE/pub/docs/`, "mirror", "index.html file.html", "file.html"},
		{`--timestamping --url SITE/file.zip`, "", "index.html file.zip", ""},
		{`--url SITE/`, "", "index.html", "href=/about/"},
		{`--mirror --backup-converted --url SITE/about/`, "mirror", "index.html about/index.html " +
			"about/index.html.orig photo.jpg", ""},
		{`--recursive --infinite-depth --recursive-parallel 2 --reject "*.pdf" --url SITE/`, "", pages, ""},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			site := gogetSite(t)
			succeed(t, commandLine(c.line, site.URL)...)
			wantText(t, wantFiles(t, path.Clean(folderOf(site, c.dir)), c.files)["index.html"], c.inIndex)
		})
	}
	for _, line := range []string{`--recursive --wait 2s --url ` +
		`SITE/docs/`, `--recursive --wait 2s --random-wait --url SITE/docs/`} {
		t.Run(line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			site := sitetest.Serve(t, sitetest.Files{"/docs/": "docs"})
			succeed(t, commandLine(line, site.URL)...)
			wantFiles(t, folderOf(site, ""), "index.html docs/index.html")
		})
	}
}

// folderOf returns dir, or the folder that a site is copied into by default.
func folderOf(site *sitetest.Site, dir string) string {
	if dir != "" {
		return dir
	}
	return strings.ReplaceAll(site.Listener.Addr().String(), ":", "_")
}

func TestFetchsiteThreeAreas(t *testing.T) {
	t.Chdir(t.TempDir())
	files := sitetest.Files{"/images/logo.png": string(sitetest.PNG(7)), "/images/own.png": string(sitetest.PNG(8))}
	areas, want := []string{"area1", "area2", "area3"}, "images/logo.png images/own.png"
	for _, area := range areas {
		files["/"+area] = `<img src=/images/logo.png><a href=/` + area + `/more>more</a>`
		files["/"+area+"/more"] = `<img src=../images/logo.png><a href=/` + area + `>back</a>`
		want += " " + area + "/index.html " + area + "/more.html"
	}
	files["/area1/more"] = `<img src=/images/own.png>`
	site := sitetest.Serve(t, files)
	for _, area := range areas {
		succeed(t, commandLine("--cut-dirs 1 --dest "+area+" --redirect images:images SITE/"+area, site.URL)...)
	}
	// An area that no longer needs a shared file leaves it be.
	files["/area1/more"] = `none`
	succeed(t, commandLine("-q -c 1 -d area1 -R images:images --prune SITE/area1", site.URL)...)
	site.Close()
	wantFiles(t, ".", want)
	reader := sitetest.NewReader(t)
	here, _ := os.Getwd()
	for _, area := range areas {
		succeed(t, "verify", area)
		reader.Check(t, sitetest.FromDisk, here, area+"/index.html",
			sitetest.Check{Name: "the shared picture", Get: "document.images[0].naturalWidth", Want: "7"},
			sitetest.Check{Name: "the link", Get: "document.links[0].getAttribute('href')", Want: "more.html"})
	}
}

func TestWhereFilesGo(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<a href=this/is/a/test>t</a><a href=this/is/a/test/again>a</a><a href=Zope/index_html>z</a>` +
			`<a href=LongPageName1.html>1</a><a href=LongPageName2.xhtml>2</a><a href=LongPageName3.html>3</a>`,
		"/this/is/a/test":       `test`,
		"/this/is/a/test/again": `<img src=/pics/3.png>`,
		"/Zope/index_html":      `zope`,
		"/LongPageName1.html":   `1`,
		"/LongPageName2.xhtml":  `<html xmlns="http://www.w3.org/1999/xhtml"/>`,
		"/LongPageName3.html":   `3`,
	})
	const top = "index.html LongPageName1.html LongPageName2.xhtml LongPageName3.html "
	for flags, want := range map[string]string{
		"": top + "this/is/a/test/index.html this/is/a/test/again.html Zope/index.html pics/3.png",
		"--names 8.3": "index.html longpage.htm longpage.xht longpag2.htm " +
			"this/is/a/test/index.htm this/is/a/test/again.htm zope/index.htm pics/3.png",
		"--names flat": top + "this_is_a_test_index.html this_is_a_test_again.html Zope_index.html images/pics_3.png",
		"-R /this/is/a/test/index:t.html -R pics/3.png:p/three.png -R this/is:x -R Zope/index:z.html": top +
			"t.html x/a/test/again.html z.html p/three.png",
	} {
		t.Run(flags, func(t *testing.T) { wantFiles(t, copyWithout(t, commandLine(flags+" SITE", site.URL)...), want) })
	}
}

func TestFetchsiteScriptRules(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/a/": `<img id=one><img id=two><script>
			const preloadImages = (a) => { one.src = a }, IsURL = (a) => a, gotoUrl = () => {}, show = gotoUrl, ` +
			`label = gotoUrl;
			preloadImages('/pics/1.png', '/pics/2.png'); two.src = IsURL('/pics/') + 2 + '.p' + 'ng';
			gotoUrl(top, '/a/next'); show(0, '/a/shown');
			IsURL('/pics/3.png'); label('/pics/4.png'); show('/pics/5.png')</script>`,
		"/a/next": "next", "/a/shown": "shown",
	})
	const line = "--parse-js preloadImages:0:1 --parse-js gotoUrl:2:1 --parse-js IsURL:1:0 -S show:2:1 -S " +
		"label:1:0 SITE/a/"
	dir := copyWithout(t, commandLine(line, site.URL)...)
	// A string that no rule claims is tried as a guess.
	wantFiles(t, dir, "index.html a/index.html a/next.html a/shown.html pics/1.png pics/2.png pics/5.png")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "a/index.html",
		sitetest.Check{Name: "an argument", Get: "one.decode().then(() => one.naturalWidth)", Want: "1"},
		sitetest.Check{Name: "a name built on a folder", Get: "two.decode().then(() => two.naturalWidth)", Want: "2"})
}

func TestScriptsWorkUnderEveryScheme(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<img><script src=Scripts/Application.js></script>`,
		"/Scripts/Application.js": `document.images[0].src = "/pics/" + 3*3 + ".png";
			var answer = fetch("Data/" + "LongAnswer.json").then(r => r.json())`,
		"/Data/LongAnswer.json": `42`,
	})
	reader := sitetest.NewReader(t)
	for _, names := range []string{"8.3", "flat"} {
		dir := t.TempDir()
		succeed(t, "--names", names, "--explore=false", "--save", "live", "-o", dir, site.URL)
		reader.Check(t, sitetest.FromDisk, dir, "index.html",
			sitetest.Check{Name: names + ": a computed picture", Get: "document.images[0].naturalWidth", Want: "9"},
			sitetest.Check{Name: names + ": fetched data", Get: "answer", Want: "42"})
	}
}

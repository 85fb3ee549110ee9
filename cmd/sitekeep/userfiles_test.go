package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	maps, plain := sitetest.ServeImageMap(t), gogetSite(t)
	members := guardedSite(t, func(r *http.Request) bool { return r.Header.Get("Cookie") == "id=7; theme=dark" })
	for name, save := range map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines and spaces": func(s string) string {
			return "\n  " + strings.NewReplacer("\n", " \t\n\n \n  ", " ", "  ", "\t", " \t ").Replace(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			list := writeFile(t, "urls.txt", save(plain.URL+"/docs/5.html\n# a comment\n"+plain.URL+"/file.zip\n"))
			wantSaved(t, copyWithout(t, "--input-file", list), "5.html file.zip")
			cookies := writeFile(t, "cookies.txt", save("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t\tid\t7\n# a comment\n"+
				"127.0.0.1\tFALSE\t/\tFALSE\t4102444800\ttheme\tdark\n127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\tx\n"))
			copyWithout(t, "--cookies", cookies, members.URL)
			dir := filepath.Dir(
				writeFile(t, "nav.map", save("rect /left.html 0,0 20,4\ndefault nocontent\npoint /right.html 30,2\n")),
			)
			wantFiles(t, copyWithout(t, "--maps", dir, maps.URL), "index.html pics/40.png left.html right.html")
			config := writeFile(
				t,
				"site.toml",
				save("max-depth = 1\nreject = ['*.pdf', '*.zip']\nwait = 0.001\nnames = '8.3'\n"),
			)
			wantFiles(t, copyWithout(t, "--config", config, plain.URL+"/docs/"), "index.html docs/index.htm docs/1.htm")
		})
	}
}

func TestCookieFileWhoseTabsBecameSpaces(t *testing.T) {
	members := guardedSite(t, func(r *http.Request) bool { return r.Header.Get("Cookie") == "id=7" })
	copyWithout(t, "--cookies", writeFile(t, "cookies.txt", "127.0.0.1  FALSE  /  FALSE  0  id  7"), members.URL)
}

func TestFlagsWinOverTheConfigFile(t *testing.T) {
	site := gogetSite(t)
	config := writeFile(t, "site.toml",
		"url = '"+site.URL+"/docs/3.html'\nrecursive = true\nmax-depth = 1\ndest = 'unused'\nexclude = ['4.html']")
	wantSaved(t, copyWithout(t, "--config", config), "3.html")
	wantSaved(t, copyWithout(t, "--config", config, "--exclude", "none", "--infinite-depth"), "3.html 4.html 5.html")
}

func TestWrongUsageStopsBeforeAnyRequest(t *testing.T) {
	site := sitetest.Serve(t, nil)
	for _, c := range []struct{ flags, file, cause string }{
		{"--infinite-depth --max-depth 2", "", "contradict"},
		{"--page-requisites --no-mirror-assets", "", "contradict"},
		{"--span-hosts --scope host", "", "contradict"},
		{"--scope page --mirror", "", "contradicts"},
		{"--no-parent --scope host", "", "contradict"},
		{"--parallel 2 --recursive-parallel 3", "", "differ"},
		{"--random-wait", "", "needs a --wait"},
		{"--wait soon", "", "500ms"},
		{"--max-pages 0", "", "at least 1"},
		{"--cut-dirs -1", "", "negative"},
		{"-d a -o b", "", "give one"},
		{"-d ../a", "", "below the current"},
		{"-R images", "", "images:shared/images"},
		{"-R a:../b", "", "upwards"},
		{"--names short", "", "8.3"},
		{"--recursive --annotate", "", "--convert-links"},
		{"--header secret", "", "Name: value"},
		{"--user a:secret", "", "only the name"},
		{"--browser never --script FILE", "1", "needs a browser"},
		{"--script absent", "", "absent"},
		{"--input-file absent", "", "absent"},
		{"--input-file FILE", "\n./page.html", "line 2"},
		{"--cookies absent", "", "absent"},
		{"--cookies FILE", "id=secret", "line 1"},
		{"--cookies FILE", "", "empty"},
		{"--cookies FILE", "a.test\tFALSE\t/\tFALSE\t0\tid\tsecret\x1b", "line 1"},
		{"--ca-cert FILE", "text", "no certificate"},
		{"--maps absent", "", "absent"},
		{"--maps DIR", "rect /a 1,2", "line 1"},
		{"--config absent", "", "absent"},
		{"--config FILE", "max_dept = 1", `did you mean "max-depth"`},
		{"--config FILE", "\nscope = host", "line 2"},
		{"--config FILE", "scope = ['host', 'any']", "one value"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Chdir(t.TempDir())
			file := writeFile(t, "given.map", c.file)
			args := commandLine(c.flags+" SITE", site.URL)
			for i, arg := range args {
				args[i] = strings.NewReplacer("FILE", file, "DIR", filepath.Dir(file)).Replace(arg)
			}
			code, _, stderr := sitekeep(t.Context(), args...)
			left, _ := os.ReadDir(".")
			stderr = strings.ReplaceAll(stderr, file, "FILE")
			if code != exitUsage || !strings.Contains(stderr, c.cause) || strings.Contains(stderr, "secret") ||
				len(left)+len(site.Requests()) > 0 {
				t.Errorf("got %d, %q, the files %v and the requests %q", code, stderr, left, site.Requests())
			}
		})
	}
}

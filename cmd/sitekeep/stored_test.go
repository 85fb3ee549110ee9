package main

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// A storedFlag is given on a copy that was made with the flags in made: first with the value on, then as the flags in
// off. The field of the stored options must then print as wantOn and wantOff.
type storedFlag struct{ name, made, on, field, wantOn, off, wantOff string }

func switchFlag(name, field string) storedFlag {
	return storedFlag{name, "", "true", field, "true", "--" + name + "=false", "false"}
}

func listFlag(name, field, value string) storedFlag {
	return storedFlag{name, "--" + name + "=old", value, field, "[" + value + "]", "--" + name + "=", "[]"}
}

func valueFlag(name, field, on, off string) storedFlag {
	return storedFlag{name, "", on, field, on, "--" + name + "=" + off, off}
}

var storedFlags = []storedFlag{
	valueFlag("scope", "Scope.Reach", "host", "folder"),
	{"max-depth", "--max-depth=0", "3", "Scope.Reach", "", "--max-depth=0", "page"},
	{"max-depth", "", "3", "Scope.MaxDepth", "3", "--infinite-depth", "0"},
	{"infinite-depth", "--max-depth=2", "true", "Scope.MaxDepth", "0", "--max-depth=4", "4"},
	listFlag("include", "Scope.Include", "/a*"),
	listFlag("exclude", "Scope.Exclude", "/a*"),
	{"accept", "--accept=text/*", "text/html", "Scope.Accept", "[text/html]", "--accept=", "[]"},
	listFlag("reject", "Scope.Reject", "*.zip"),
	listFlag("domains", "Scope.Domains", "localhost"),
	listFlag("same-site", "Scope.SameSite", "former.test"),
	listFlag("keep-shape", "Scope.KeepShapes", "/a/*"),
	listFlag("allow-act", "Scope.AllowActs", "vote"),
	listFlag("allow-post", "AllowPost", "/api/*"),
	valueFlag("keyword", "Scope.Keyword", "home", ""),
	switchFlag("no-sitemap", "Scope.NoSitemap"),
	switchFlag("keep-trackers", "Scope.KeepTrackers"),
	switchFlag("no-cut", "Scope.NoCut"),
	switchFlag("no-parent", "Scope.NoParent"),

	valueFlag("browser", "Browser.Mode", "auto", "never"),
	valueFlag("page-timeout", "Browser.PageTimeout", "5s", "0s"),
	{"explore", "--browser=auto --explore=false", "true", "Browser.Explore", "true", "--explore=false", "false"},
	{"max-actions", "--browser=auto", "5", "Browser.MaxActions", "5", "--max-actions=500", "500"},
	{"parse-js", "--parse-js=old:1:1", "show:1:1", "Rules", "[{show 1 true}]", "--parse-js=", "[]"},

	{"from", "", "HAR", "From", "[HAR]", "--from=", "[]"},
	{"fill-from", "", "HAR", "FillFrom", "[HAR]", "--fill-from=", "[]"},
	{"at", "--from=HAR --at=2014", "2009-06-15", "At", "2009-06-15 *", "--at=", "0001-*"},
	{"fill-gaps", "--from=HAR", "true", "FillGaps", "true", "--fill-gaps=false", "false"},
	{"fill-gaps", "--from=HAR", "true", "FillGaps", "true", "--from=", "false"},

	valueFlag("parallel", "Network.Parallel", "2", "6"),
	switchFlag("no-robots", "Network.NoRobots"),
	switchFlag("strict-robots", "Network.StrictRobots"),
	{"no-robots", "--strict-robots", "true", "Network.NoRobots", "true", "--strict-robots", "false"},
	valueFlag("wait", "Network.Wait", "1ms", "0s"),
	{"random-wait", "--wait=1ms", "true", "Network.RandomWait", "true", "--random-wait=false", "false"},
	{"random-wait", "--wait=1ms", "true", "Network.RandomWait", "true", "--wait=0", "false"},
	valueFlag("user-agent", "Network.UserAgent", "reader", ""),
	{"header", "--header=Accept:*/*", "Referer:x", "Network.Header", "map[Referer:[x]]", "--header=", "map[]"},
	valueFlag("cookies", "Network.CookieFile", "JAR", ""),
	valueFlag("ca-cert", "Network.CACertFile", "PEM", ""),
	switchFlag("insecure", "Network.Insecure"),
	{"insecure", "--ca-cert=PEM", "true", "Network.Insecure", "true", "--ca-cert=PEM", "false"},
	switchFlag("old-tls", "Network.OldTLS"),
	switchFlag("allow-private", "Network.AllowPrivate"),
	{"timestamping", "", "false", "Network.Unconditional", "true", "--timestamping", "false"},

	valueFlag("timeout", "Network.Timeout", "9s", "0s"),
	valueFlag("max-size", "Network.MaxSize", "9000", "0"),
	valueFlag("max-parse-size", "Limits.MaxParseSize", "9000", "0"),
	valueFlag("max-url-length", "Limits.MaxURLLength", "500", "8000"),
	valueFlag("max-nesting", "Limits.MaxNesting", "7", "30"),
	valueFlag("max-repeats", "Limits.MaxRepeats", "7", "3"),
	valueFlag("max-chain", "Limits.MaxChain", "7", "900"),

	valueFlag("save", "Copy.Save", "live", "auto"),
	valueFlag("names", "Copy.Names", "flat", "url"),
	valueFlag("search", "Copy.Search", "always", "auto"),
	valueFlag("cut-dirs", "Copy.CutDirs", "1", "0"),
	{"redirect", "--redirect=old:x", "a:b", "Copy.Redirects", "[{a b}]", "--redirect=", "[]"},
	{"convert-images", "", "gif:png", "Copy.ConvertImages", "[gif:png]", "--convert-images=", "[none]"},
	listFlag("hide", "Copy.Hide", ".banner"),
	switchFlag("no-flash", "Copy.NoFlash"),
	switchFlag("annotate", "Copy.Annotate"),
	{"annotate", "--convert-links=false", "true", "Copy.Verbatim", "false", "--convert-links=false", "true"},
	switchFlag("backup-converted", "Copy.Originals"),

	{"mirror", "", "true", "Scope.Reach", "host", "--mirror=false", ""},
	{"recursive", "", "true", "Scope.Reach", "host", "--recursive=false", ""},
	{"span-hosts", "", "true", "Scope.Reach", "any", "--span-hosts=false", ""},
	{"follow-external", "", "true", "Scope.Reach", "any", "--follow-external=false", ""},
	{"convert-links", "--recursive", "true", "Copy.Verbatim", "false", "--convert-links=false", "true"},
	{"page-requisites", "--recursive", "true", "Scope.NoResources", "false", "--page-requisites=false", "true"},
	switchFlag("no-mirror-assets", "Scope.NoResources"),
	valueFlag("recursive-parallel", "Network.Parallel", "2", "6"),
}

// otherFlags are no part of the stored options: they are secrets, name addresses or places, or are for one run.
var otherFlags = strings.Fields(`output dest url input-file quiet verbose json config version max-pages max-time chrome
	no-sandbox script user hard-links overwrite maps probe-maps verify dry-run warc-file prune accept-changes cluster
	blobs ruffle`)

func TestEveryFlagIsStoredOrKnownNotToBe(t *testing.T) {
	root := newRoot()
	sending := root.Flags().Lookup("send").Annotations[groupAnnotation]
	root.Flags().VisitAll(func(flag *pflag.Flag) {
		hasRow := slices.ContainsFunc(storedFlags, func(row storedFlag) bool { return row.name == flag.Name })
		isOther := slices.Contains(otherFlags, flag.Name) || slices.Equal(flag.Annotations[groupAnnotation], sending)
		if hasRow == isOther {
			t.Errorf("--%s must be in one of storedFlags and otherFlags", flag.Name)
		}
	})
}

func TestAStoredFlagTakesEffectOnACopy(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	secure := httptest.NewTLSServer(nil)
	secure.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	files := strings.NewReplacer(
		"PEM", writeFile(t, "ca.pem", string(certificate)),
		"JAR", writeFile(t, "cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tsesame\n"),
		"HAR", writeFile(t, "site.har", `{"log": {"entries": [{"startedDateTime": "2012-01-01T00:00:00Z",
			"request": {"method": "GET", "url": "`+site.URL+`/"},
			"response": {"status": 200, "content": {"mimeType": "text/html", "text": "<p>home"}}}]}}`))
	for _, row := range storedFlags {
		t.Run(row.name, func(t *testing.T) {
			dir := t.TempDir()
			runWith := func(flags string) config.Config {
				t.Helper()
				args := []string{"-o", dir, "--verify=none"}
				for flag := range strings.FieldsSeq(flags) {
					args = append(args, files.Replace(flag))
				}
				succeed(t, args...)
				stored, err := config.LoadFolder(dir)
				if err != nil {
					t.Fatal(err)
				}
				return stored.Config
			}
			expect := func(flags, want string) config.Config {
				t.Helper()
				stored := runWith(flags)
				got := printField(stored, row.field)
				start, isPrefix := strings.CutSuffix(want, "*")
				if got != files.Replace(want) && (!isPrefix || !strings.HasPrefix(got, start)) {
					t.Errorf("after %q, %s is %q, want %q", flags, row.field, got, want)
				}
				return stored
			}
			runWith("--browser=never " + row.made + " " + site.URL)
			before := expect("--"+row.name+"="+row.on, row.wantOn)
			if after := runWith(""); !reflect.DeepEqual(before, after) {
				t.Errorf("with no flag, the options went from\n%+v to\n%+v", before, after)
			}
			expect(row.off, row.wantOff)
		})
	}
}

func printField(options config.Config, path string) string {
	value := reflect.ValueOf(options)
	for name := range strings.SplitSeq(path, ".") {
		value = value.FieldByName(name)
	}
	return fmt.Sprint(reflect.Indirect(value))
}

func TestAFileOfFlagsChangesACopy(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<a href=a>a</a> <a href=b>b</a>", "/a": "<p>A", "/b": "<p>B"})
	dir := copyWithout(t, "--exclude=/a", "--exclude=/b", site.URL)
	succeed(t, "-o", dir, "--verify=none", "--config", writeFile(t, "one.toml", "exclude = ['/b']"))
	wantFiles(t, dir, "index.html a.html")
	succeed(t, "-o", dir, "--verify=none", "--config", writeFile(t, "none.toml", "exclude = []"))
	wantFiles(t, dir, "index.html a.html b.html")
}

func TestRebuildStartsFromTheStoredOptions(t *testing.T) {
	const home = `<a href="/a">a</a>`
	site := sitetest.Serve(t, sitetest.Files{"/": home, "/a": "<p>A"})
	for _, flag := range []string{"--save=live", "--annotate", "--convert-images=gif:png"} {
		dir := copyWithout(t, "--convert-links=false", site.URL)
		rebuilt := func(flags ...string) string {
			succeed(t, append([]string{"rebuild", dir, "--verify=none"}, flags...)...)
			return sitetest.Tree(t, dir)["index.html"]
		}
		if page := rebuilt(); page != home {
			t.Errorf("a verbatim page became %q", page)
		}
		converted := rebuilt(flag)
		wantText(t, converted, `href="a.html"`)
		if page := rebuilt(); page != converted {
			t.Errorf("%s was not kept: %q became %q", flag, converted, page)
		}
		if page := rebuilt("--annotate=false"); (page != converted) != (flag == "--annotate") {
			t.Errorf("after %s, --annotate=false gives %q", flag, page)
		}
	}
}

func TestTheWebPagesFlagsChangeOnlyWhatTheyName(t *testing.T) {
	options := mirror.Options{URLs: []string{"http://localhost/"}, Network: mirror.Network{Insecure: true, Parallel: 2}}
	options.Scope.Exclude, options.Limits.MaxChain = []string{"/old"}, 7
	want := options
	want.Scope.Exclude, want.Network.Insecure = []string{"/a", "/b"}, false
	err := amendByFlags(&options, []string{"--insecure=false", "--exclude=/a", "--exclude=/b"})
	if err != nil || !reflect.DeepEqual(options, want) {
		t.Errorf("got %v and %+v", err, options)
	}
}

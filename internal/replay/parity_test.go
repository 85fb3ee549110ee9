package replay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

func literal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// inChrome makes checks on a page that has the exports of the runtime's pure modules as globals.
func inChrome(t *testing.T, checks []sitetest.Check) {
	entry := `import * as a from './keys.js'; import * as b from './match.js'; import * as c from './code.js'; ` +
		`Object.assign(self, a, b, c)`
	built := api.Build(api.BuildOptions{Stdin: &api.StdinOptions{Contents: entry, ResolveDir: "runtime"}, Bundle: true})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	dir := t.TempDir()
	for name, content := range map[string][]byte{"a.js": built.OutputFiles[0].Contents,
		"a.html": []byte("<script src=a.js></script>")} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "a.html", checks...)
}

func TestRuntimeComputesTheSameKeys(t *testing.T) {
	addresses := []string{
		"HTTP://Site.TEST:80",
		"https://site.test:443/#x",
		"https://a:b@site.test:8443/",
		"http://bücher.test/",
		"http://[::1]:81/a",
	}
	for _, rest := range []string{
		"a/./b/../c", "a//b", "%2e%2E/a", "café?é=ü", "caf%c3%a9?%c3%a9", "100%", "%zz?%4", "%2541?%2541", "a?", "a?&",
		"a?b&&c&", "a??b",
		"a;JSESSIONID=1F/b;jsessionid=2;v=3", "(S(abcdefghijklmnopqrstuvwx))/a", "a?PHPSESSID=1",
		"a?x=1&sid=0123456789abcdef0123456789&y",
		"a?b#c?d", "a?sid=short", "a?_=1700000000000", "a?%5F=1", "a?Rand=3&CFID=4",
	} {
		addresses = append(addresses, "http://site.test/"+rest)
	}
	for c := ' '; c <= '~'; c++ {
		addresses = append(addresses,
			fmt.Sprintf("http://site.test/a%cb?c%[1]cd", c), fmt.Sprintf("http://site.test/a%%%02xb?c%%%02[1]xd", c))
	}
	checks := []sitetest.Check{{Name: "digest", Get: `digestOf('\u00e9')`, Want: weburl.Digest("é")}}
	for _, text := range addresses {
		address, _ := weburl.Parse(text)
		get := fmt.Sprintf("((u) => placeOf(u) + queryOf(u))(new URL(%s))", literal(text))
		checks = append(checks, sitetest.Check{Name: text, Get: get, Want: weburl.Key(address)})
	}
	for _, header := range []http.Header{
		{"X-Requested-With": {"x"}, "Rsc": {"1"}, "Accept": {"*/*"}, "Range": {"bytes=1-"}},
		{"Accept": {"application/json"}},
	} {
		get := fmt.Sprintf("varyOf(Object.fromEntries(new Headers(%s)))['@headers']", literal(header))
		checks = append(
			checks,
			sitetest.Check{Name: fmt.Sprint(header), Get: get, Want: weburl.Digest(match.Vary(header))},
		)
	}
	inChrome(t, checks)
}

func TestRuntimeMatchesTheSameExamples(t *testing.T) {
	examples, err := os.ReadFile("../match/testdata/examples.json")
	if err != nil {
		t.Fatal(err)
	}
	inChrome(
		t,
		[]sitetest.Check{
			{Name: "the requests that get a wrong answer", Want: "", Get: string(examples) + `.flatMap((e) => {
		const fields = (request) => fieldsOf(...request.split('| '));
		const candidates = e.stored.map((s) => ({ fields: fields(s.request), content: s.answer, nonces: s.nonces }));
		return Object.keys(e.asks).filter((ask) => (nearest(fields(ask), candidates, () => e.asking ?? {})
			?.candidate.content ?? '') !== e.asks[ask]);
	})`},
		},
	)
}

func TestRuntimeGivesTheSameStandIns(t *testing.T) {
	var checks []sitetest.Check
	for source, want := range sitetest.StandInExamples(t, "../../rewrite/testdata/standins.txt") {
		mapped := "mapCode(" + literal(source) + ")"
		checks = append(
			checks,
			sitetest.Check{Name: source, Get: mapped + `.replace(/\/\*sk\d+\*\//g, '')`, Want: want},
			sitetest.Check{
				Name: "restored: " + source,
				Get:  "restoreCode(" + mapped + ").replace('return (', 'return(')",
				Want: source,
			},
		)
	}
	inChrome(t, checks)
}

package fetch

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readCookies(t *testing.T, text string) (*CookieFile, error) {
	name := filepath.Join(t.TempDir(), "jar")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadCookieFile(name)
}

// Each file has a cookie for the whole domain, one for a folder of one host over https, and one that has expired.
func TestCookieExports(t *testing.T) {
	const puppeteer = `[{"name":"a","value":"1","domain":".site.test","path":"/","expires":-1,"session":true},
		{"name":"b","value":"2","domain":"site.test","path":"/in","expires":9102444800.5,"secure":true},
		{"name":"c","value":"3","domain":"site.test","path":"/","expires":1600000000}]`
	for exporter, text := range map[string]string{
		"Puppeteer":  "\ufeff" + puppeteer,
		"Playwright": `{"cookies":` + puppeteer + `,"origins":[]}`,
		"Cookie-Editor and EditThisCookie": `[
			{"domain":"site.test","hostOnly":false,"name":"a","value":"1","path":"/","sameSite":null,"id":1},
			{"domain":"site.test","hostOnly":true,"name":"b","value":"2","path":"/in","secure":true},
			{"domain":"site.test","expirationDate":1600000000.25,"name":"c","value":"3","path":"/"}]`,
		"Cookie Quick Manager": `[
			{"Host raw":"http://.site.test/","Name raw":"a","Path raw":"/","Content raw":"1",
			 "Expires":"At the end of the session","Expires raw":"0","This domain only raw":"false"},
			{"Host raw":"https://site.test/","Name raw":"b","Path raw":"/in","Content raw":"2",
			 "Send for raw":"true","This domain only raw":"true"},
			{"Host raw":"http://site.test/","Name raw":"c","Content raw":"3","Expires raw":"1600000000"}]`,
		"curl": "[::1]\tFALSE\t/\tFALSE\t0\td\t4\n.site.test\tTRUE\t/\tFALSE\t0\ta\t1\n" +
			"#HttpOnly_site.test\tFALSE\t/in\tTRUE\t0\tb\t2\nsite.test\tFALSE\t/\tFALSE\t1600000000\tc\t3",
	} {
		file, err := readCookies(t, text)
		if err != nil {
			t.Fatalf("%s: %v", exporter, err)
		}
		jar := NewJar()
		file.AddTo(jar)
		for address, want := range map[string]string{
			"https://site.test/in/": "b=2; a=1", "https://site.test/": "a=1",
			"http://site.test/in/": "a=1", "https://www.site.test/in/": "a=1", "https://other.test/": "",
		} {
			u, _ := url.Parse(address)
			if got := jar.header(u); got != want {
				t.Errorf("%s: %s gets %q, want %q", exporter, address, got, want)
			}
		}
	}
}

func TestCookieFilesThatCannotSignIn(t *testing.T) {
	const live, old = "\tFALSE\t/in\tFALSE\t0\tid\tsesame\n", "\tFALSE\t/\tFALSE\t1600000000\told\tsesame\n"
	for text, want := range map[string]string{
		"site.test" + live:                           "fine",
		"moved.test" + live:                          "fine",
		"site.test" + live + "site.test" + old:       `notice: Some cookies`,
		"api.site.test" + live:                       `notice: `,
		"site.test" + old:                            "has expired, the last on 2020-09-13",
		"site.test" + old + "other.test" + live:      "every cookie for site.test",
		"other.test" + live:                          `no cookie for site.test, only for "other.test"`,
		"site.test\tFALSE\t/\tTRUE\t0\tid\tsesame":   "only for https",
		"# Netscape HTTP Cookie File":                "has no cookie in it",
		`{"cookies":[],"origins":[]}`:                "has no cookie in it",
		`{"version":2,"data":"sesame"}`:              "not encrypted",
		"[\n{\"name\":\"id\",\"value\":sesame}]":     "line 2 is not valid JSON",
		`[{"name":"id","value":"sesame"}]`:           "cookie 1 of the JSON list lacks",
		`[{"name":"a","value":"\n","domain":"a.b"}]`: "control character",
	} {
		got := "fine"
		file, err := readCookies(t, text)
		if err == nil {
			notice, fitErr := file.CheckFor([]string{"http://site.test/", "http://moved.test:8080/a"})
			err = cmp.Or(file.CheckAlive(), fitErr)
			if notice != "" {
				got = "notice: " + notice
			}
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "sesame") {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

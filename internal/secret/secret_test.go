package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// marked returns a text with X for each stand-in.
func marked(s *Set, text string) string { return standIn.ReplaceAllString(s.HideText(text), "X") }

func TestAPasswordIsHiddenInEverySpelling(t *testing.T) {
	for _, typed := range []string{"k7q2z", `tide & "s4lt"/rope+`, "пароль-1", "a-long-password"} {
		s := NewSet("")
		s.AddPassword("pass", typed)
		quoted, _ := json.Marshal(typed)
		for _, spelled := range []string{
			typed, url.QueryEscape(typed), url.PathEscape(typed), url.QueryEscape(url.QueryEscape(typed)),
			html.EscapeString(typed),
			strings.ReplaceAll(strings.Trim(string(quoted), `"`), "/", `\/`),
		} {
			if got := marked(s, "<b>"+spelled+"</b> %22"+spelled+"%22"); got != "<b>X</b> %22X%22" {
				t.Errorf("%s became %s", spelled, got)
			}
		}
		for _, before := range []string{"", ":", "a:", "ann:"} {
			for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
				got := s.HideText("?a=" + url.QueryEscape(encoding.EncodeToString([]byte(before+typed+"!"))))
				letters, _ := url.QueryUnescape(got[3:])
				decoded, _ := base64.RawStdEncoding.DecodeString(fromURLSafe.Replace(strings.TrimRight(letters, "=")))
				if standIn.ReplaceAllString(string(decoded), "X") != before+"X!" {
					t.Errorf("%s%s in base64 became %q", before, typed, decoded)
				}
			}
		}
	}
}

func TestHarmlessValuesStay(t *testing.T) {
	s := NewSet("")
	s.AddPassword("p", "admin")
	s.AddHeader("Cookie",
		"lang=en-US; theme=dark; user=ann1985x; seen=1; sid=k7q2; jwt=eyJhbGc.eyJzdWI.c2lnbmF0dXJl; v=Zq81mmPa02kk")
	s.AddHeader("Cookie",
		`size=large; uid=12345678; back=https%3A%2F%2Fa.test%2Fgarden-chairs; o={"darkMode":1,"token":"q2k7x"}; s=z9y8`)
	s.AddHeader("X-Requested-With", "XMLHttpRequest")
	s.AddHeader("X-Club", "sesame")
	s.AddHeader("Authorization", "Bearer abc123")
	for text, want := range map[string]string{
		`<html lang=en-US class=dark><a href=/admin/?page=admin>ann1985x is admin</a>`: "",
		`new XMLHttpRequest; p=admin; {"role":"admin"}; open sesame; xabc1234`:         "",
		`{"size":"large","uid":12345678,"darkMode":1} https://a.test/garden-chairs`:    "",
		`q2k7x /?s=z9y8`:                    `X /?s=X`,
		`/rest?u=admin&p=admin`:             `/rest?u=admin&p=X`,
		`{"password": "admin"}`:             `{"password": "X"}`,
		`/a?sid=k7q2&v=Zq81mmPa02kk abc123`: `/a?sid=X&v=X X`,
		`{"x-club":"sesame"}`:               `{"x-club":"X"}`,
		`eyJhbGc.eyJzdWI.c2lnbmF0dXJl`:      `eyJhbGc.eyJzdWI.X`,
	} {
		if got := marked(s, text); got != want && (want != "" || got != text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAStandInSaysNothingOfItsPassword(t *testing.T) {
	standInOf := func(salt, typed string) string {
		s := NewSet(salt)
		s.AddPassword("pass", typed)
		return s.HideText(typed)
	}
	if standInOf("a", "hunt3r2") != standInOf("a", "another-long-password") || standInOf("a",
		"hunt3r2") == standInOf("b", "hunt3r2") {
		t.Error("a stand-in must depend on the salt, and not on the password")
	}
}

func TestWhatIsExchangedForASecretIsOne(t *testing.T) {
	s := NewSet("")
	s.LearnForms([]byte(`<input NAME="kennwort" type='password'>`))
	post := func(body, answer string) {
		s.Learn(Exchange{Request: crawl.Request{Method: "POST", URL: "http://a.test/", Body: []byte(body)},
			Body: []byte(answer)})
	}
	post("name=ann&kennwort=two+w0rds",
		`{"r": "R3FR35H0000", "user": {"id": "U53R1D0000"}, "rows": [{"k": "R0W0000001"}]}`)
	post(`{"r": "R3FR35H0000"}`, `{"a": "4CC355000000"}`)
	post(`{"q": "boats"}`, `{"a": "PUBL1C000000"}`)
	got := marked(s, "two w0rds R3FR35H0000 4CC355000000 U53R1D0000 R0W0000001 PUBL1C000000 ann")
	if want := "X X X U53R1D0000 R0W0000001 PUBL1C000000 ann"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyTheSiteGetsAPasswordBack(t *testing.T) {
	s := NewSet("")
	s.AddPassword("pass", "s4lt & rope")
	n := &Network{Secrets: s, Starts: []string{"https://www.example.com/"}}
	for host, isHome := range map[string]bool{"api.example.com": true, "example.net": false} {
		sent := crawl.Request{
			URL: "https://" + host + "/?p=s4lt%20%26%20rope", Body: []byte(`{"p":"s4lt \u0026 rope"}`),
			Header: http.Header{"Authorization": {"Basic " +
				base64.StdEncoding.EncodeToString([]byte("ann:s4lt & rope"))}},
		}
		hidden := s.HideRequest(sent)
		got, want := s.revealRequest(hidden, n.maySend(hidden)), hidden
		if isHome {
			want = sent
		}
		if hidden.URL == sent.URL || got.URL != want.URL || string(got.Body) != string(want.Body) ||
			got.Header.Get("Authorization") != want.Header.Get("Authorization") {
			t.Errorf("%s got %s %s %v", host, got.URL, got.Body, got.Header)
		}
	}
}

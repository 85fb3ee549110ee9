package record

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/store"
)

// newRecorder returns a recorder for a site, and its store.
func newRecorder(t *testing.T, site string) (*Recorder, *store.Store) {
	s, err := store.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	jar := fetch.NewJar()
	client := fetch.New(fetch.Options{Starts: []string{site}, Jar: jar})
	t.Cleanup(client.Close)
	return &Recorder{Network: client, Jar: jar, Secrets: secret.NewSet(""), Ledger: s, Bodies: s}, s
}

func finish(t *testing.T, r *Recorder) crawl.Recording {
	t.Helper()
	if err := r.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r.AddTo(crawl.Recording{})
}

func TestARequestWithAPasswordIsStoredWithoutIt(t *testing.T) {
	const password, hashed = `open "sesame"`, "c0ffee5e55109f86d081884c"
	const echo = `{"was": "open \"sesame\""}`
	site := sitetest.Serve(t, sitetest.Files{"/api": "granted", "/echo": echo})
	for name, c := range map[string]struct {
		req           crawl.Request
		fieldIsFilled bool
	}{
		"hashed, in a body":  {crawl.Request{Method: "POST", URL: "/api", Body: []byte(hashed)}, true},
		"hashed, in a query": {crawl.Request{URL: "/api?h=" + hashed}, true},
		"later, in a form": {crawl.Request{Method: "POST", URL: "/api", Body: []byte("x=open+%22sesame%22")},
			false},
		"later, in a query": {crawl.Request{URL: "/api?x=open%20%22sesame%22"}, false},
		"in the answer":     {crawl.Request{URL: "/echo"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := newRecorder(t, site.URL)
			r.Secret("window", "field", password)
			if !c.fieldIsFilled {
				r.Secret("window", "", "")
			}
			c.req.URL, c.req.Role = site.URL+c.req.URL, crawl.Data
			response, err := r.Fetch(t.Context(), c.req)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := crawl.ReadBody(t.Context(), r, response.Digest); string(got) != "granted" &&
				string(got) != echo {
				t.Errorf("the browser got %q, %v", got, err)
			}
			recording := finish(t, r)
			entry, err := s.Entry(t.Context(), recording.Tasks[0].Key)
			if err != nil {
				t.Fatal(err)
			}
			body, err := crawl.ReadBody(t.Context(), s, entry.Response.Digest)
			stored := fmt.Sprintf("%+v %+v %s %s", recording, entry.Response, entry.Response.RequestBody, body)
			if err != nil || strings.Contains(stored, "sesame") || strings.Contains(stored, hashed) ||
				!strings.Contains(stored, "standin") {
				t.Errorf("the store has %s, %v", stored, err)
			}
		})
	}
}

func TestAPathEndsBeforeSigningIn(t *testing.T) {
	r, _ := newRecorder(t, "http://site.test/")
	r.Arrive("window", "http://site.test/", "")
	r.Step("window", crawl.Control{Gesture: crawl.GestureClick, Label: "Members"})
	r.Step("window", crawl.Control{Gesture: crawl.GestureType, Value: "skipper"})
	r.Secret("window", "field", "x")
	r.Step("window", crawl.Control{Gesture: crawl.GestureClick, Label: "Sign in"})
	if got := fmt.Sprint(finish(t, r).Paths); got != "map[http://site.test/:[{ [{click   Members }]}]]" {
		t.Errorf("the paths are %s", got)
	}
}

func TestSigningOutReplacesNothing(t *testing.T) {
	site := sitetest.ServeLive(t, sitetest.Files{"/me": "Ann", "/logout": "Bye"})
	r, s := newRecorder(t, site.URL)
	for _, path := range []string{"/me", "/logout", "/me"} {
		if _, err := r.Fetch(t.Context(), crawl.Request{URL: site.URL + path, Role: crawl.Linked}); err != nil {
			t.Fatal(err)
		}
		site.Change(sitetest.Files{"/me": "Nobody"})
	}
	finish(t, r)
	if entry, _ := s.Entry(t.Context(), site.URL+"/me"); entry.Response.Digest != store.Digest([]byte("Ann")) {
		t.Error("the page from before signing out is lost")
	}
}

package browser

import (
	"cmp"
	"net/http"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/match"
)

func TestOnlyWhatReadsIsSent(t *testing.T) {
	const site = "http://site.test"
	const upload = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a\"\r\n\r\n1\r\n--b--\r\n"
	l := &load{tab: &tab{}}
	l.tab.options.AllowPost = glob.Addresses{"/named/*"}
	l.readings.atLoad = map[string][]match.Fields{}
	for path, body := range map[string]string{
		"/list": `{"op":"list","page":1,"after":null}`, "/form": "start=0&comment=", "/login": "try=1&password=x",
		"/upload": upload,
	} {
		req := crawl.Request{Method: http.MethodPost, URL: site + path, Body: []byte(body)}
		l.readings.atLoad[req.URL] = []match.Fields{fieldsOf(req)}
	}
	l.readings.noteAnswer([]byte(`{"next":"c2Vjb25k"}`))
	for _, c := range []struct {
		name, method, path, body string
		want                     bool
	}{
		{"a query", "", "/graphql", `{"query":"# why\nquery Q { a }","variables":{"id":"x"}}`, true},
		{"a query without its keyword", "", "/graphql", `{"query":"{ a }"}`, true},
		{"a mutation", "", "/graphql", `{"query":"mutation { a }"}`, false},
		{"a mutation after a query", "", "/graphql", `{"query":"query Q { a } mutation M { b ` +
			`}","operationName":"M"}`, false},
		{"a mutation in a batch", "", "/graphql", `[{"query":"{ a }"},{"query":"mutation { b }"}]`, false},
		{"a stored operation in a batch", "", "/graphql", `[{"query":"{ a }"},{"id":"5f3a"}]`, false},
		{"a query with a password", "", "/graphql", `{"query":"{ a }","variables":{"password":"x"}}`, false},
		{"a field that is only called query", "", "/save", `{"query":"boats"}`, false},
		{"another page", "", "/list", `{"op":"list","page":2,"after":null}`, true},
		{"a cursor that the server gave", "", "/list", `{"op":"list","page":1,"after":"c2Vjb25k"}`, true},
		{"a cursor that it did not", "", "/list", `{"op":"list","page":1,"after":"b3RoZXI"}`, false},
		{"another operation", "", "/list", `{"op":"drop","page":1,"after":null}`, false},
		{"another field", "", "/list", `{"op":"list","page":1,"after":null,"vote":1}`, false},
		{"another path", "", "/vote", `{"op":"list","page":2,"after":null}`, false},
		{"another method", http.MethodPut, "/list", `{"op":"list","page":2,"after":null}`, false},
		{"another offset", "", "/form", "start=10&comment=", true},
		{"a text", "", "/form", "start=0&comment=hello", false},
		{"a password", "", "/login", "try=2&password=x", false},
		{"a file", "", "/upload", upload, false},
		{"what the user named", "", "/named/list?a=1", "sort=name", true},
		{"another method to it", http.MethodDelete, "/named/list", "", false},
		{"a socket", crawl.MethodSocket, "/named/list", "{}", false},
	} {
		req := crawl.Request{Method: cmp.Or(c.method, http.MethodPost), URL: site + c.path, Body: []byte(c.body)}
		if got := l.maySend(req); got != c.want {
			t.Errorf("%s: sent is %t, want %t", c.name, got, c.want)
		}
	}
}

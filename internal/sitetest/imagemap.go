package sitetest

import (
	"fmt"
	"net/http"
	"testing"
)

// ServeImageMap starts a site whose home page has a server-side image map, /cgi/nav.map, with a page for each half of
// its picture.
func ServeImageMap(t testing.TB) *Site {
	return Serve(t, Files{
		"/":          `<a href=/cgi/nav.map><img src=pics/40.png ismap></a>`,
		"/left.html": "left", "/right.html": "right", "/else.html": "else",
		"/cgi/nav.map": func(w http.ResponseWriter, r *http.Request) {
			var x int
			_, _ = fmt.Sscanf(r.URL.RawQuery, "%d,", &x)
			http.Redirect(w, r, []string{"/left.html", "/right.html"}[x/20], http.StatusFound)
		},
	})
}

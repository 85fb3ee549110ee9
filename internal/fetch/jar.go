package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Jar is the one cookie jar of a run. It lives in memory only. Browsers keep in step with it through Changes.
type Jar struct {
	jar *cookiejar.Jar

	mu      sync.Mutex
	version int
	latest  map[string]change // by host, domain, path and name
}

type change struct {
	version int
	address string
	cookie  *http.Cookie
}

// NewJar returns an empty jar.
func NewJar() *Jar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it has no way to fail
	return &Jar{jar: jar, latest: map[string]change{}}
}

// Set takes a Set-Cookie line from an address. It ignores a malformed one, as browsers do.
func (j *Jar) Set(address, line string) {
	if cookie, err := parseCookie(line); err == nil {
		j.Add(address, cookie)
	}
}

// parseCookie reads a Set-Cookie line as browsers do. Package http would refuse a name such as user[id], and a value
// that is JSON.
func parseCookie(line string) (*http.Cookie, error) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, _ := strings.Cut(pair, "=")
	if !strings.Contains(pair, "=") || strings.TrimSpace(name) == "" || !httpguts.ValidHeaderFieldValue(pair) {
		return nil, http.ErrNoCookie
	}
	cookie, err := http.ParseSetCookie("name=value;" + attributes)
	if err == nil {
		cookie.Name, cookie.Value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
		if inner, ok := strings.CutPrefix(cookie.Value, `"`); ok && strings.HasSuffix(inner, `"`) {
			cookie.Value, cookie.Quoted = inner[:len(inner)-1], true
		}
	}
	return cookie, err
}

// Add takes a cookie from an address.
func (j *Jar) Add(address string, cookie *http.Cookie) {
	p := weburl.Split(address)
	if !strings.HasPrefix(cookie.Path, "/") {
		cookie.Path = "/" + strings.Trim(p.Folder(), "/")
	}
	j.jar.SetCookies(&url.URL{Scheme: p.Scheme, Host: p.Host, Path: p.Path}, []*http.Cookie{cookie})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.version++
	id := strings.Join([]string{p.Hostname(), cookie.Domain, cookie.Path, cookie.Name}, " ")
	j.latest[id] = change{j.version, p.Origin(), cookie}
}

// Changes calls each for every cookie that was set after a version, and returns the version now.
func (j *Jar) Changes(after int, each func(address string, cookie *http.Cookie)) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.version > after {
		for _, c := range j.latest {
			if c.version > after {
				each(c.address, c.cookie)
			}
		}
	}
	return j.version
}

func (j *Jar) header(u *url.URL) string {
	var pairs []string
	for _, cookie := range j.jar.Cookies(u) {
		if cookie.Quoted {
			cookie.Value = `"` + cookie.Value + `"`
		}
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	return strings.Join(pairs, "; ")
}

// readableCookies returns the name and value of each cookie that some Set-Cookie lines give to scripts.
func readableCookies(lines []string) (pairs []string) {
	for _, line := range lines {
		c, err := parseCookie(line)
		if err == nil && !c.HttpOnly && c.MaxAge >= 0 && (c.Expires.IsZero() || c.Expires.After(time.Now())) {
			pair, _, _ := strings.Cut(line, ";")
			pairs = append(pairs, strings.TrimSpace(pair))
		}
	}
	return pairs
}

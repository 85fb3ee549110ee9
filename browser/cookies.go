package browser

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

var sameSite = map[http.SameSite]network.CookieSameSite{
	http.SameSiteLaxMode:    network.CookieSameSiteLax,
	http.SameSiteStrictMode: network.CookieSameSiteStrict,
	http.SameSiteNoneMode:   network.CookieSameSiteNone,
}

// cookieSync says how far a browser is in step with a jar.
type cookieSync struct {
	sync.Mutex
	version int
}

func (l *load) shareCookies() {
	if t := l.tab; l.jar != nil {
		t.cookies.share(l.ctx, t.root, l.jar, t.options.PageTimeout)
	}
}

// share sets in Chrome the cookies that have changed in the jar since the last call.
// Stored answers carry no Set-Cookie.
func (s *cookieSync) share(ctx context.Context, root session, jar Jar, timeout time.Duration) {
	s.Lock()
	defer s.Unlock()
	// The version moves on for good, so every cookie must be set even if ctx ends.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	var changed []*network.CookieParam
	s.version = jar.Changes(s.version, func(address string, c *http.Cookie) {
		cookie := &network.CookieParam{
			URL: address, Name: c.Name, Value: c.Value, Path: c.Path,
			Secure: c.Secure, HTTPOnly: c.HttpOnly, SameSite: sameSite[c.SameSite],
		}
		if c.Quoted {
			cookie.Value = `"` + c.Value + `"`
		}
		host, domain := weburl.Split(address), strings.TrimPrefix(c.Domain, ".")
		if domain != "" && strings.HasSuffix("."+domain, "."+host.Domain()) &&
			strings.HasSuffix("."+host.Hostname(), "."+domain) {
			cookie.Domain = "." + domain
		}
		if c.MaxAge < 0 || c.MaxAge == 0 && !c.Expires.IsZero() && c.Expires.Before(time.Now()) {
			cookie.Expires = 1
		}
		changed = append(changed, cookie)
	})
	for _, cookie := range changed { // one at a time, since Chrome refuses a whole list for one that it dislikes
		params := storage.SetCookiesParams{Cookies: []*network.CookieParam{cookie}}
		_, _ = cdp.Call(ctx, root, storage.SetCookies, params)
	}
}

package fetch

// This file tells whether a cookie file can sign a run in. If it cannot, the site would give a guest's pages.

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

const signInAgain = "sign in again and export the cookies anew, or leave out --cookies to copy the site as a guest"

// CheckAlive returns an error if the file has no cookie that any site could get.
func (f *CookieFile) CheckAlive() error {
	if len(f.cookies) == 0 {
		return fmt.Errorf("%s has no cookie in it: %s", f.name, signInAgain)
	}
	if live, expired := splitByExpiry(f.cookies); len(live) == 0 {
		const format = "every cookie in %s has expired, the last on %s: %s"
		return fmt.Errorf(format, f.name, lastExpiry(expired), signInAgain)
	}
	return nil
}

// CheckFor returns an error if the file has nothing for the site of some addresses: the start addresses, and where
// they redirect to. Otherwise it returns what the user should know of the site's cookies, or "".
func (f *CookieFile) CheckFor(addresses []string) (notice string, err error) {
	var origins []weburl.Parts
	for _, address := range addresses {
		origin := weburl.Split(weburl.Split(address).Origin() + "/")
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	site := origins[0].Hostname()
	var own, onlySecure, ofNeighbours []givenCookie
	for _, c := range f.cookies {
		switch {
		case !slices.ContainsFunc(origins, c.isOfDomain):
		case slices.ContainsFunc(origins, c.goesTo):
			own = append(own, c)
		case slices.ContainsFunc(origins, c.goesToSecure):
			onlySecure = append(onlySecure, c)
		case !c.hasExpired():
			ofNeighbours = append(ofNeighbours, c)
		}
	}
	live, expired := splitByExpiry(own)
	switch {
	case len(live) > 0 && len(expired) > 0:
		names := listed(expired, func(c givenCookie) string { return c.name })
		return fmt.Sprintf("Some cookies for %s in %s have expired, and were not sent: %s.", site, f.name, names), nil
	case len(live) > 0:
		return "", nil
	case len(expired) > 0:
		return "", fmt.Errorf("every cookie for %s in %s has expired, the last on %s: %s",
			site, f.name, lastExpiry(expired), signInAgain)
	case len(onlySecure) > 0:
		return "", fmt.Errorf("the cookies for %s in %s are only for https: start at the https address", site, f.name)
	case len(ofNeighbours) > 0: // an app at www.example.com may keep its session at api.example.com
		return fmt.Sprintf("%s has no cookie for %s itself, only for %s.", f.name, site, hostsOf(ofNeighbours)), nil
	}
	return "", fmt.Errorf("%s has no cookie for %s, only for %s: %s", f.name, site, hostsOf(f.cookies), signInAgain)
}

func (c givenCookie) isOfDomain(origin weburl.Parts) bool {
	return weburl.Parts{Host: c.host}.Domain() == origin.Domain()
}

// goesTo reports whether some path of an origin would get the cookie, if it had not expired. A jar knows the rules.
func (c givenCookie) goesTo(origin weburl.Parts) bool {
	jar := NewJar()
	c.expires, c.path = time.Time{}, "/"
	c.addTo(jar)
	return jar.header(&url.URL{Scheme: origin.Scheme, Host: origin.Host}) != ""
}

func (c givenCookie) goesToSecure(origin weburl.Parts) bool {
	origin.Scheme = "https"
	return c.goesTo(origin)
}

func splitByExpiry(cookies []givenCookie) (live, expired []givenCookie) {
	for _, c := range cookies {
		if c.hasExpired() {
			expired = append(expired, c)
		} else {
			live = append(live, c)
		}
	}
	return live, expired
}

func lastExpiry(cookies []givenCookie) string {
	last := slices.MaxFunc(cookies, func(a, b givenCookie) int { return a.expires.Compare(b.expires) })
	return last.expires.UTC().Format("2006-01-02 at 15:04 MST")
}

func hostsOf(cookies []givenCookie) string {
	return listed(cookies, func(c givenCookie) string { return c.host })
}

// listed names one part of each cookie. A whole browser's export has hundreds, so it stops after a few.
func listed(cookies []givenCookie, part func(givenCookie) string) string {
	const most = 5
	var parts []string
	for _, c := range cookies {
		parts = append(parts, fmt.Sprintf("%q", part(c)))
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)
	if len(parts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(parts[:most], ", "), len(parts)-most)
	}
	return strings.Join(parts, ", ")
}

package fetch

// This file reads the cookies that browser extensions, Playwright, Puppeteer and Selenium export as JSON.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The names that exporters give to each part of a cookie. The first that is there counts.
// Those with "raw" are Cookie Quick Manager's.
var (
	nameKeys     = []string{"name", "Name raw"}
	valueKeys    = []string{"value", "Content raw"}
	domainKeys   = []string{"domain", "Host raw", "url"}
	pathKeys     = []string{"path", "Path raw"}
	expiryKeys   = []string{"expirationDate", "expires", "expiry", "Expires raw"}
	secureKeys   = []string{"secure", "Send for raw"}
	httpOnlyKeys = []string{"httpOnly", "HTTP only raw"}
	hostOnlyKeys = []string{"hostOnly", "This domain only raw"}
)

type jsonCookie map[string]any

// get returns a part as text, since one exporter writes true and another "true".
func (c jsonCookie) get(keys []string) (text string, found bool) {
	for _, key := range keys {
		switch value := c[key].(type) {
		case string:
			return value, true
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64), true
		case bool:
			return strconv.FormatBool(value), true
		}
	}
	return "", false
}

func (c jsonCookie) is(keys []string) bool {
	text, _ := c.get(keys)
	return strings.EqualFold(text, "true")
}

// parseJSONCookies reads a list of cookies, or an object that has one under "cookies".
func parseJSONCookies(text string) ([]givenCookie, error) {
	var file struct{ Cookies []jsonCookie }
	var into any = &file
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		into = &file.Cookies
	}
	err := json.Unmarshal([]byte(text), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok { // its own message would quote the file
		line := 1 + strings.Count(text[:syntax.Offset], "\n")
		return nil, fmt.Errorf("line %d is not valid JSON: export the cookies again", line)
	}
	if err != nil || file.Cookies == nil {
		return nil, errors.New("it is JSON, but no list of cookies: export them as JSON that is not encrypted")
	}
	var cookies []givenCookie
	for i, entry := range file.Cookies {
		cookie, err := entry.parse()
		if err != nil {
			return nil, fmt.Errorf("cookie %d of the JSON list %w: export the cookies again", i+1, err)
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}

func (c jsonCookie) parse() (givenCookie, error) {
	name, hasName := c.get(nameKeys)
	value, hasValue := c.get(valueKeys)
	domain, _ := c.get(domainKeys)
	if _, rest, isAddress := strings.Cut(domain, "://"); isAddress { // as in https://.example.com/
		domain, _, _ = strings.Cut(rest, "/")
	}
	if !hasName || !hasValue || domain == "" {
		return givenCookie{}, errors.New("lacks its name, value or domain")
	}
	if hasControl(name + value) {
		return givenCookie{}, errors.New("has a control character")
	}
	path, _ := c.get(pathKeys)
	cookie := givenCookie{
		name: strings.TrimSpace(name), value: strings.TrimSpace(value), // as a browser takes them
		host: hostOfCookie(domain), path: cmp.Or(path, "/"),
		secure: c.is(secureKeys), httpOnly: c.is(httpOnlyKeys), subdomains: strings.HasPrefix(domain, "."),
	}
	if _, isStated := c.get(hostOnlyKeys); isStated {
		cookie.subdomains = !c.is(hostOnlyKeys)
	}
	expiry, _ := c.get(expiryKeys)
	if seconds, err := strconv.ParseFloat(cmp.Or(expiry, "0"), 64); err == nil {
		cookie.expires = expiryAt(seconds)
	} else if cookie.expires, err = time.Parse(time.RFC3339, expiry); err != nil {
		return givenCookie{}, errors.New("has an expiry that is neither seconds since 1970 nor an ISO date")
	}
	return cookie, nil
}

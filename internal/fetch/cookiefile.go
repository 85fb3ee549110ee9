package fetch

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const httpOnlyPrefix = "#HttpOnly_"

// The fields are domain, subdomains, path, secure, expiry, name and value. Python leaves a session cookie's
// expiry empty, and editors turn the tabs between the fields into spaces.
var (
	tabbedCookie = regexp.MustCompile(`(?i)^(\S+)\s+(true|false)\s+(/[^\t]*?)\s+(true|false) *\t *` +
		`(-?\d*)(?:\.\d*)? *\t *([^\t]*?)(?: *\t *([^\t]*))?$`)
	spacedCookie = regexp.MustCompile(
		`(?i)^(\S+)\s+(true|false)\s+(/[^\t]*?)\s+(true|false)\s+(-?\d+)(?:\.\d*)?\s+(\S+)(?:\s+(.*))?$`,
	)
)

// A line of Netscape's format may begin with a bracket too, as in [::1].
var beginsAsJSON = regexp.MustCompile(`^\s*(\{|\[\s*([{\]"]|$))`)

// A givenCookie is one from a user's file.
type givenCookie struct {
	name, value, host, path      string
	subdomains, secure, httpOnly bool
	expires                      time.Time // zero if it lasts for the session
}

func (c givenCookie) hasExpired() bool { return !c.expires.IsZero() && c.expires.Before(time.Now()) }

func hostOfCookie(domain string) string { return strings.ToLower(strings.TrimPrefix(domain, ".")) }

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

// expiryAt takes seconds since 1970. Exporters write 0 or -1 for a cookie that lasts for the session.
func expiryAt(seconds float64) time.Time {
	const endOfYear9999 = 253402300799 // a browser refuses a later date
	if seconds > 0 {
		return time.Unix(int64(min(seconds, endOfYear9999)), 0)
	}
	return time.Time{}
}

// A CookieFile is the cookies that a user has brought.
type CookieFile struct {
	name    string
	cookies []givenCookie
	isJSON  bool
}

// ReadCookieFile reads a file in Netscape's format or in JSON. Its errors quote no line, since lines hold secrets.
func ReadCookieFile(name string) (*CookieFile, error) {
	text, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty", name)
	}
	parse := parseNetscapeCookies
	isJSON := beginsAsJSON.MatchString(text)
	if isJSON {
		parse = parseJSONCookies
	}
	cookies, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// The jar cannot send a value that has no name.
	cookies = slices.DeleteFunc(cookies, func(c givenCookie) bool { return c.name == "" })
	return &CookieFile{name, cookies, isJSON}, nil
}

// IsJSON tells a file in JSON from one in Netscape's format.
func (f *CookieFile) IsJSON() bool { return f.isJSON }

// IsEmpty reports whether it has no cookie, as when all its lines are comments.
func (f *CookieFile) IsEmpty() bool { return len(f.cookies) == 0 }

// Renewed returns its cookies as they are after a sign-in at an address has given fresh ones. Those of other sites
// stay. The old ones of that host go, since they may be another account's.
func (f *CookieFile) Renewed(address string, fresh []*http.Cookie) []*http.Cookie {
	var cookies []*http.Cookie
	signedInAt := weburl.Split(address).Hostname()
	for _, c := range f.cookies {
		isReplaced := slices.ContainsFunc(fresh, func(other *http.Cookie) bool {
			return other.Name == c.name && other.Path == c.path && hostOfCookie(other.Domain) == c.host
		})
		if isReplaced || c.host == signedInAt {
			continue
		}
		kept := &http.Cookie{
			Name: c.name, Value: c.value, Domain: c.host, Path: c.path,
			Secure: c.secure, HttpOnly: c.httpOnly, Expires: c.expires,
		}
		if c.subdomains {
			kept.Domain = "." + c.host
		}
		cookies = append(cookies, kept)
	}
	return append(cookies, fresh...)
}

// AddTo puts the cookies that have not expired in a jar.
func (f *CookieFile) AddTo(jar *Jar) {
	for _, c := range f.cookies {
		if !c.hasExpired() {
			c.addTo(jar)
		}
	}
}

func (c givenCookie) addTo(jar *Jar) {
	cookie := &http.Cookie{
		Name: c.name, Value: c.value, Path: c.path, Secure: c.secure, HttpOnly: c.httpOnly, Expires: c.expires,
	}
	if c.subdomains {
		cookie.Domain = c.host
	}
	scheme := "http://"
	if c.secure {
		scheme = "https://"
	}
	jar.Add(scheme+c.host, cookie)
}

func parseNetscapeCookies(text string) (cookies []givenCookie, err error) {
	for i, line := range strings.Split(text, "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), httpOnlyPrefix)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		fields := tabbedCookie.FindStringSubmatch(line)
		if fields == nil || fields[7] == "" { // spaces may stand for the last tab
			if spaced := spacedCookie.FindStringSubmatch(line); spaced != nil {
				fields = spaced
			}
		}
		if fields == nil || hasControl(fields[6]+fields[7]) {
			return nil, fmt.Errorf("line %d is not in Netscape's format: "+
				"domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value", i+1)
		}
		seconds, _ := strconv.ParseFloat(fields[5], 64) // it is digits, or empty for a session
		cookies = append(cookies, givenCookie{
			name: fields[6], value: fields[7], host: hostOfCookie(fields[1]), path: fields[3],
			subdomains: strings.EqualFold(fields[2], "true"), secure: strings.EqualFold(fields[4], "true"),
			httpOnly: httpOnly, expires: expiryAt(seconds),
		})
	}
	return cookies, nil
}

// FormatCookies writes cookies in Netscape's format. A Domain that starts with a dot takes in subdomains.
func FormatCookies(cookies []*http.Cookie) string {
	var out strings.Builder
	out.WriteString("# Netscape HTTP Cookie File\n")
	flag := map[bool]string{true: "TRUE", false: "FALSE"}
	for _, c := range cookies {
		if c.Name == "" || strings.ContainsAny(c.Name+c.Value+c.Path, "\t\r\n") {
			continue
		}
		if c.HttpOnly {
			out.WriteString(httpOnlyPrefix)
		}
		subdomains := flag[strings.HasPrefix(c.Domain, ".")]
		expiry := max(c.Expires.Unix(), 0)
		const format = "%s\t%s\t%s\t%s\t%d\t%s\t%s\n"
		fmt.Fprintf(&out, format, c.Domain, subdomains, c.Path, flag[c.Secure], expiry, c.Name, c.Value)
	}
	return out.String()
}

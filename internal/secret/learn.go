package secret

// This file follows secrets through the traffic: what is exchanged for a secret is one too.

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// MaxRead is the largest answer that is read for tokens and forms. Secrets that are known are replaced in any.
const MaxRead = 1 << 20

// An Exchange is a request with its answer.
type Exchange struct {
	Request crawl.Request
	// WhileTyping says that a password field held something. The page may have hashed it before it sent it.
	WhileTyping bool

	Header     http.Header
	SetsCookie bool
	Body       []byte
}

// A field is a parameter of an address, or a value in a form or in JSON.
type field struct {
	name, value string
	// isListed says that it is in a list, as the rows of a table are and a session is not.
	isListed bool
}

var listIndex = regexp.MustCompile(`[:.]\d+(\.|$)`)

// fieldsOf returns the fields of an address and a body, in a fixed order.
func fieldsOf(address string, body []byte) (fields []field) {
	isPlain := json.Valid(body) || weburl.Boundary(body) != ""
	address = strings.Replace(address, "#", "&", 1)
	if !strings.Contains(address, "?") {
		address = strings.Replace(address, "&", "?", 1)
	}
	all := match.FieldsOf(weburl.RequestKey{Address: address}, body)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		value := all[path]
		if path[0] == '?' || !isPlain {
			value = weburl.Unescape(value)
		}
		fields = append(fields, field{lastName(path), value, listIndex.MatchString(path)})
		if path[0] == ':' && !isPlain && strings.Contains(all[path], "+") { // a form's space
			fields[len(fields)-1].value = weburl.Unescape(strings.ReplaceAll(all[path], "+", " "))
		}
	}
	return fields
}

// Learn takes the secrets of an exchange, and reports whether its answer gave a token.
func (s *Set) Learn(e Exchange) (gaveToken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(e.Body) > MaxRead || !IsText(e.Body) {
		e.Body = nil
	}
	sent := fieldsOf(e.Request.URL, e.Request.Body)
	s.learnFromRequest(e, sent)
	answered := s.fieldsOfAnswer(e)
	s.learnFromLink(e, sent, answered)
	isExchange := s.carriesCredential(e, sent)
	for _, f := range answered {
		switch {
		case f.isListed:
		case isExchange && accessName.MatchString(f.name):
			s.addCredential(token, f.name, f.value)
			gaveToken = true
		case isExchange && !isData(f.name) && !strings.ContainsAny(f.value, " <"),
			s.signedIn && (accessName.MatchString(f.name) || signedJSON.MatchString(f.value)):
			gaveToken = s.addTokens(token, f.name, f.value) || gaveToken
		}
	}
	for _, w := range s.words {
		w.isSaid = w.isSaid || bytes.Contains(e.Body, []byte(w.value))
	}
	return gaveToken
}

func (s *Set) learnFromRequest(e Exchange, sent []field) {
	before := len(s.known)
	for _, name := range slices.Sorted(maps.Keys(e.Request.Header)) {
		if name != "Cookie" {
			s.addHeader(token, name, e.Request.Header.Get(name))
		}
	}
	for _, f := range sent {
		if accessName.MatchString(f.name) && s.signedIn && !e.Request.Role.Has(crawl.Linked|crawl.Resource) {
			s.addTokens(token, f.name, f.value)
		}
	}
	s.late += len(s.known) - before
	s.addHeader(token, "Cookie", strings.Join(e.Request.Header.Values("Cookie"), "; "))
	for _, f := range sent {
		// A link to ?pass=day is about a ticket.
		// Only what a form or a script sends is taken for a password by its name.
		isSent := e.Request.Method != "" || e.WhileTyping || e.Request.Role.Has(crawl.Data)
		switch {
		case s.passwordFields[strings.ToLower(f.name)] && (isSent || !isWord(f.value)),
			isSent && passwordName.MatchString(f.name) && !isFlag(f.value):
			s.addPassword(f.name, f.value)
		case e.WhileTyping && s.known[f.value] == nil && !isData(f.name) && !harmlessName.MatchString(f.name) &&
			!e.Request.Role.Has(crawl.Resource):
			s.addTokens(password, f.name, f.value)
		case isSent:
			s.learnField(f)
		}
	}
}

// learnField notes one more field in which a password that is an ordinary word is sent.
func (s *Set) learnField(f field) {
	if w := s.known[f.value]; w != nil && w.isWord && !w.isSaid && !harmlessName.MatchString(f.name) {
		w.fields[strings.ToLower(f.name)] = true
	}
}

// tokenInText matches a token that a page hands to its scripts,
// as in {"accessToken": "..."} or <meta name=jwt content=...>.
var tokenInText = regexp.MustCompile(`([\w-]*(?:[Tt]oken|TOKEN|[Kk]ey|KEY|jwt|JWT))\\?["']?` +
	`\s*(?:[:=,]|content=|value=)\s*\\?["']([\w.~+/=%-]{16,})`)

func (s *Set) fieldsOfAnswer(e Exchange) []field {
	fields := fieldsOf(e.Header.Get("Location"), nil)
	for _, name := range slices.Sorted(maps.Keys(e.Header)) {
		if credentialName.MatchString(name) && !strings.HasPrefix(name, "Access-Control") &&
			name != "Www-Authenticate" {
			fields = append(fields, field{name: name, value: e.Header.Get(name)})
		}
	}
	text := bytes.TrimSpace(e.Body)
	switch {
	case e.Request.Role.Has(crawl.Resource):
	case json.Valid(text), !bytes.ContainsAny(text, " <\n"):
		fields = append(fields, fieldsOf("", text)...)
	case s.signedIn:
		for _, found := range tokenInText.FindAllSubmatch(text, -1) {
			fields = append(fields, field{name: string(found[1]), value: string(found[2])})
		}
	}
	return fields
}

// carriesCredential reports whether a request offers a password or a token. Cookies do not count.
func (s *Set) carriesCredential(e Exchange, sent []field) bool {
	if e.Request.Method == "" && !e.WhileTyping && !e.Request.Role.IsPage() {
		return false
	}
	return slices.ContainsFunc(sent, func(f field) bool {
		return slices.ContainsFunc(append(tokensIn(f.value), f.value), func(value string) bool {
			known := s.known[value]
			return known != nil && known.kind != cookie &&
				(!known.isWord || known.fields[strings.ToLower(f.name)] || f.name == ":")
		})
	})
}

// learnFromLink finds the token of a mailed link.
// That is a random value in a page's address, which the site exchanges for a session.
func (s *Set) learnFromLink(e Exchange, sent, answered []field) {
	givesAccess := slices.ContainsFunc(answered, func(f field) bool {
		return accessName.MatchString(f.name) && !f.isListed && !isFlag(f.value)
	})
	if e.Request.Method != "" || e.Request.Role.Has(crawl.Data) { // a page's script may hand the token in
		for _, f := range sent {
			for _, found := range tokensIn(f.value) {
				isOffered := givesAccess && e.Request.Method != "" && !harmlessName.MatchString(f.name)
				if (isOffered || s.inAddresses[found] && (givesAccess || e.SetsCookie)) && !isData(f.name) {
					s.add(given, "link", found)
					s.signedIn = true
				}
			}
		}
		return
	}
	if !e.Request.Role.IsPage() || s.signedIn && !e.Request.Role.Has(crawl.Start) && !e.SetsCookie {
		return
	}
	location := e.Header.Get("Location")
	for _, f := range linkFields(e.Request.URL) {
		for _, found := range tokensIn(f.value) {
			s.inAddresses[found] = true
			// An ID stays in the page or in the next address. A token has done its job.
			isSpent := !strings.Contains(location, found) && !bytes.Contains(e.Body, []byte(found))
			if e.SetsCookie && isSpent && (location != "" || !f.isListed && !s.signedIn && len(found) >= minLongToken) {
				s.add(given, "link", found)
				s.signedIn = true
			}
		}
	}
}

// linkFields returns the fields of an address that may hold a token. The parts of its path are listed ones, each named
// by the one before.
func linkFields(address string) []field {
	fields := slices.DeleteFunc(fieldsOf(address, nil), func(f field) bool {
		return isData(f.name) || harmlessName.MatchString(f.name)
	})
	parts := strings.Split(weburl.Split(address).Path, "/")
	for i := 1; i < len(parts); i++ {
		fields = append(fields, field{parts[i-1], parts[i], true})
	}
	return fields
}

// linkName matches the name before a token in an address that the user gave, as in /login/k7q2m9x4 or ?token=k7q2.
var linkName = regexp.MustCompile(`(?i)(^|[^a-z])(log-?in|sign-?in|auth|magic(-?link)?|otp|jwt|secret)$|` +
	`token$|api[_-]?key$`)

// AddLink takes an address that the user gave or came by. It reports whether there is more in it that may be a token,
// which only the site's answer can tell.
func (s *Set) AddLink(address string) (isInDoubt bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range linkFields(address) {
		tokens := tokensIn(f.value)
		switch {
		case passwordName.MatchString(f.name) && !f.isListed && !isWord(f.value):
			s.addPassword(f.name, f.value)
		case linkName.MatchString(f.name) && (tokens != nil || !f.isListed && !isWordy(f.value)):
			s.addCredential(given, "link", f.value)
			s.signedIn = true
		default:
			for _, found := range tokens {
				s.inAddresses[found], isInDoubt = true, true
			}
		}
	}
	return isInDoubt
}

// LearnForms takes the names of a page's password fields, and reports whether it has any.
// What is sent under one of those names is a password.
func (s *Set) LearnForms(page []byte) (hasField bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tag := range inputTag.FindAll(page, -1) { // also in a script's template
		tokenizer := html.NewTokenizer(bytes.NewReader(bytes.ReplaceAll(tag, []byte(`\`), nil)))
		tokenizer.Next()
		attributes := map[string]string{}
		for _, a := range tokenizer.Token().Attr {
			attributes[a.Key] = strings.ToLower(a.Val)
		}
		if attributes["type"] != "password" && !strings.Contains(attributes["autocomplete"], "password") {
			continue
		}
		hasField = true
		for _, name := range []string{attributes["name"], attributes["id"]} {
			if name != "" {
				s.passwordFields[lastName(name)] = true
			}
		}
	}
	return hasField
}

var inputTag = regexp.MustCompile(`<(?i:input)\s[^>]*>`)

// LearnStored takes an item that a page put into localStorage or sessionStorage.
func (s *Set) LearnStored(key, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fields := []field{{name: key, value: strings.Trim(value, `"`)}}
	if strings.HasPrefix(value, "{") {
		fields = fieldsOf("", []byte(value))
	}
	for _, f := range fields {
		s.learnField(f)
		if s.signedIn && !f.isListed && credentialName.MatchString(f.name) && !isData(f.name) {
			s.addTokens(token, f.name, f.value)
		}
	}
}

// A Jar has the cookies of a run.
type Jar interface {
	// Set takes a Set-Cookie line from an address.
	Set(address, line string)
	// Changes calls each for every cookie that was set after a version, and returns the version now.
	Changes(after int, each func(address string, cookie *http.Cookie)) int
}

// LearnCookies takes the cookies that have come into a jar since the last call. areGiven says that the user gave them.
func (s *Set) LearnCookies(jar Jar, areGiven bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var cookies []*http.Cookie
	s.jarVersion = jar.Changes(s.jarVersion, func(_ string, c *http.Cookie) { cookies = append(cookies, c) })
	slices.SortFunc(cookies, func(a, b *http.Cookie) int {
		return strings.Compare(a.Name+" "+a.Value, b.Name+" "+b.Value)
	})
	for _, c := range cookies {
		s.addNamed(cookie, c.Name, c.Value, areGiven || c.HttpOnly)
	}
}

// LearnArchived is [Set.Learn] for an exchange in an archive, whose answer still has its cookies.
func (s *Set) LearnArchived(e Exchange) {
	e.SetsCookie = e.Header.Get("Set-Cookie") != ""
	s.Visit(e.Request.URL)
	if e.Request.Role.IsPage() {
		s.AddLink(e.Request.URL)
	}
	if e.Request.Header.Get("Authorization") != "" {
		s.SignIn()
	}
	s.Learn(e)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.late = 0 // nothing is stored yet
	for _, lines := range e.Header.Values("Set-Cookie") {
		for line := range strings.SplitSeq(lines, "\n") { // a HAR file may have them all in one
			pair, attributes, _ := strings.Cut(line, ";")
			name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
			isHTTPOnly := strings.Contains(strings.ToLower(attributes), "httponly")
			s.addNamed(cookie, name, strings.Trim(value, `"`), isHTTPOnly)
		}
	}
}

package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Hide returns a text with a stand-in for each secret. It never changes the bytes of text.
func (s *Set) Hide(text []byte) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	text = s.hiding.replace(text, func(found *secret, _ bool) string { return found.standIn }, false)
	for _, w := range s.words {
		for _, spelled := range slices.Compact([]string{w.value, url.QueryEscape(w.value)}) {
			spans := slices.DeleteFunc(spansOf(text, []byte(spelled)), func(span []int) bool {
				name, isInList := fieldAt(text, span)
				return name == "" || isInList && w.kind != cookie || !w.fields[name] && !passwordName.MatchString(name)
			})
			text = replaceSpans(text, spans, w.standIn)
		}
	}
	return text
}

// fieldBefore matches the name of a field and what leads to its value: in a query or a cookie, in JSON, in a multipart
// form, and in an input element.
var fieldBefore = regexp.MustCompile(`(?:(?:^|[?&#]|&amp;|; )([\w.%\[\]-]+)=|([\w.\[\]-]+)\\?["']?\s*:\s*\\?["']|` +
	`name="([^"]+)"\r\n\r\n|name=["']?([\w.\[\]-]+)["']?\s+value=["']?)$`)

// maxFieldLead is how far before a value its field's name is looked for.
const maxFieldLead = 80

// fieldAt returns the name of the field whose whole value is a span of a text, or "". It also reports whether the
// field follows "; ", as a cookie does in a header, but also a statement in a script.
func fieldAt(text []byte, span []int) (name string, isInList bool) {
	if span[1] < len(text) && strings.IndexByte("&#;\"'\\<>\r\n", text[span[1]]) < 0 {
		return "", false
	}
	found := fieldBefore.FindSubmatch(text[max(0, span[0]-maxFieldLead):span[0]])
	if found == nil {
		return "", false
	}
	return strings.ToLower(lastName(string(bytes.Join(found[1:], nil)))), found[0][0] == ';'
}

// HideText is [Set.Hide] for a string.
func (s *Set) HideText(text string) string { return string(s.Hide([]byte(text))) }

// HideField is [Set.HideText] for the value of a field, such as an item in localStorage.
func (s *Set) HideField(name, value string) string {
	return strings.TrimPrefix(s.HideText(name+"="+value), s.HideText(name)+"=")
}

// HideBody is [Set.Hide] for an answer. A picture or a PDF is left alone, since it would not survive the change.
func (s *Set) HideBody(body []byte) []byte {
	if !IsText(body) {
		return body
	}
	return s.Hide(body)
}

// IsText reports whether a body, or its beginning, is text.
func IsText(body []byte) bool { return strings.HasPrefix(http.DetectContentType(body), "text/") }

// HideRequest returns a request as it may be stored.
func (s *Set) HideRequest(req crawl.Request) crawl.Request {
	req.URL = s.HideAddress(req.URL)
	req.From = s.HideAddress(req.From)
	req.Body = s.hideSent(req.Body)
	req.Header = changeHeader(req.Header, s.HideText)
	return req
}

// HideAddress is [Set.HideText] for all of an address but its host, which may well be a weak password.
func (s *Set) HideAddress(address string) string {
	origin := originOf.FindString(address)
	return origin + s.HideText(address[len(origin):])
}

var originOf = regexp.MustCompile(`^\w+://[^/?#]*`)

// hideSent also knows a body that is nothing but a password.
func (s *Set) hideSent(body []byte) []byte {
	s.mu.RLock()
	whole := s.known[string(body)]
	s.mu.RUnlock()
	if whole != nil {
		return []byte(whole.standIn)
	}
	return s.Hide(body)
}

// HideResponse replaces the secrets in all of an answer but its body.
func (s *Set) HideResponse(r *crawl.Response) {
	r.URL, r.Location = s.HideAddress(r.URL), s.HideAddress(r.Location)
	r.RequestBody = s.hideSent(r.RequestBody)
	r.ErrorBody = s.HideBody(r.ErrorBody)
	r.Header = changeHeader(r.Header, s.HideAddress)
	if r.Failure != nil {
		failure := *r.Failure
		failure.Reason = s.HideText(failure.Reason)
		r.Failure = &failure
	}
	if s.SignedIn() { // those that scripts may read are in the copy's session
		r.Cookies = nil
	}
}

func changeHeader(header http.Header, change func(string) string) http.Header {
	header = header.Clone()
	for name, values := range header {
		for i := range values {
			if name != "Content-Type" {
				values[i] = change(values[i])
			}
		}
	}
	return header
}

// reveal returns a text with the secrets that may be sent in place of their stand-ins, each spelled by spell.
func (s *Set) reveal(text string, may func(kind) bool, spell func(string) string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return string(s.revealing.replace([]byte(text), func(found *secret, inBase64 bool) string {
		if !may(found.kind) {
			return ""
		} else if inBase64 {
			return found.value
		}
		return spell(found.value)
	}, false))
}

// revealRequest returns a request as the site expects it.
func (s *Set) revealRequest(req crawl.Request, may func(kind) bool) crawl.Request {
	inHeader := func(text string) string { return s.reveal(text, may, asItIs) }
	inBody := asItIs
	if json.Valid(req.Body) {
		inBody = inJSON
	} else if sentAs := req.Header.Get("Content-Type"); strings.Contains(sentAs, "urlencoded") ||
		sentAs == "" && bytes.Contains(req.Body, []byte("=")) {
		inBody = url.QueryEscape
	}
	if len(req.Body) > 0 {
		req.Body = []byte(s.reveal(string(req.Body), may, inBody))
	}
	origin := originOf.FindString(req.URL)
	req.URL = origin + s.reveal(req.URL[len(origin):], may, inAddress)
	req.Header = changeHeader(req.Header, inHeader)
	req.Cookies = slices.Clone(req.Cookies)
	for i, pair := range req.Cookies {
		req.Cookies[i] = inHeader(pair)
	}
	return req
}

func asItIs(value string) string { return value }

func inAddress(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func inJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string always can be
	return string(quoted[1 : len(quoted)-1])
}

// lastName returns the end of a field's name, as "pass" of ":user.pass" and of "user%5Bpass%5D".
func lastName(name string) string {
	name = strings.NewReplacer("%5B", ".", "%5D", "", "[", ".", "]", "").Replace(name)
	return cmp.Or(name[strings.LastIndexAny(name, ".:?")+1:], name)
}

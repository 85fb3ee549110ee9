package secret

// This file tells the secret in a cookie, header or answer from the harmless values beside it.

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// minToken is the shortest mix of letters and digits that is taken for random.
	minToken = 8
	// minLongToken is the shortest value that nobody could guess, and that turns up nowhere by chance.
	minLongToken = 16
)

// Where a value came from suggests that it is a secret. Its name can confirm that, or show that it is harmless.
var (
	passwordName = regexp.MustCompile(`(?i)passw|passphrase|passcode|pwd|(^|[^a-z])(pass|pw|pin)\d*]?$|secret$`)
	// credentialName marks a value of any length as a secret, as in the cookie sid=k7q2.
	credentialName = regexp.MustCompile(`(?i)token|sess|(^|[^a-z])sid$|auth($|[^o]|oriz)|jwt|secret|bearer|` +
		`(api|access|private).?key|credential|remember|ticket|otp|magic|passw|pwd`)
	// accessName marks a value as a secret in any answer to a signed-in user.
	accessName = regexp.MustCompile(`(?i)(access|refresh|id|auth|session|api|bearer|user)[_-]?token$|api[_-]?key$|` +
		`(^|[:.])token$|jwt$`)
	// harmlessName matches the name of a choice or of a user, as in lang=en-US.
	harmlessName = regexp.MustCompile(`(?i)(lang(uage)?|locale|theme|zone|tz|currency|country|region|consent|` +
		`mode|view|layout|user|name|mail|login|origin|host|referer|agent|` +
		`requested-with|type|version)]?$|^(u|accept.*)$`)
	// dataName matches what is random and public, such as a user's ID. placeName matches a position in a list.
	dataName = regexp.MustCompile(`(?i)(id|ur[il]|href|src|path|hash|sha\d*|etag|slug|sku|avatar|image|picture|` +
		`version|name|mail|_at|date|time|scope|clid)$|^utm_`)
	placeName = regexp.MustCompile(`(?i)page|next|prev|continu|cursor`)
)

// isData reports whether a random value with a name is public, as user_id and pageToken are and session_id is not.
func isData(name string) bool {
	return placeName.MatchString(name) || dataName.MatchString(name) && !credentialName.MatchString(name)
}

var (
	// A run is spelled the same in an address, in JSON and in HTML.
	run        = regexp.MustCompile(`[\w-]+(?:\.[\w-]+)*`)
	part       = regexp.MustCompile(`[A-Za-z0-9]+`)
	signedJSON = regexp.MustCompile(`^eyJ[\w-]+\.[\w-]+\.([\w-]{8,})$`)
	uuid       = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	word       = regexp.MustCompile(`^([A-Za-z][a-z]{0,13}|[A-Z]{1,13}|\d{1,7}|[ -~]{1,4})$`)
	flag       = regexp.MustCompile(`(?i)^(.?|\d\d|true|false|yes|no|on|off|ok|null|none|undefined|deleted)$`)
)

func isWord(value string) bool { return word.MatchString(value) }
func isFlag(value string) bool { return flag.MatchString(value) }

func isNumber(value string) bool { return value != "" && strings.Trim(value, "0123456789") == "" }

// wordyPart matches a word, words that are joined as in "darkMode", a word with a number as in "v2", or a short number.
var wordyPart = regexp.MustCompile(`^([A-Za-z][a-z]{0,13}([A-Z][a-z]{2,13})*\d?|[A-Z]{1,13}|\d{1,7})$`)

// isWordy reports whether a value is made of words, as "solarized-dark" is.
func isWordy(value string) bool {
	return !slices.ContainsFunc(part.FindAllString(value, -1), func(p string) bool { return !wordyPart.MatchString(p) })
}

// looksRandom reports whether a run has a part that no person would choose as a name.
func looksRandom(value string) bool {
	return uuid.MatchString(value) || slices.ContainsFunc(part.FindAllString(value, -1), func(p string) bool {
		return len(p) >= minLongToken || len(p) >= minToken && !isNumber(p) && strings.ContainsAny(p, "0123456789")
	})
}

// tokensIn returns the random runs of a value. The rest stays, so that a script can still take the value apart: it may
// be JSON, or a signed token whose claims the script reads. Such a token is worthless without its signature.
func tokensIn(value string) (tokens []string) {
	for _, found := range run.FindAllString(weburl.Unescape(value), -1) {
		if signed := signedJSON.FindStringSubmatch(found); signed != nil {
			tokens = append(tokens, signed[1])
		} else if looksRandom(found) {
			tokens = append(tokens, found)
		}
	}
	return tokens
}

// addTokens takes the random runs of a value, and reports whether it has any.
func (s *Set) addTokens(k kind, name, value string) bool {
	tokens := tokensIn(value)
	for _, found := range tokens {
		s.add(k, name, found)
	}
	return tokens != nil
}

// addCredential takes a value that is known to hold a secret, whatever it looks like.
func (s *Set) addCredential(k kind, name, value string) {
	if !s.addTokens(k, name, value) {
		s.add(k, name, weburl.Unescape(value))
	}
}

// addNamed takes a cookie or a header. One that the user gave is a secret unless it is plainly a choice.
func (s *Set) addNamed(k kind, name, value string, isGiven bool) {
	plain := weburl.Unescape(value)
	switch {
	case strings.HasPrefix(plain, "{") && json.Valid([]byte(plain)): // a script must still be able to parse it
		for _, f := range fieldsOf("", []byte(plain)) {
			s.addNamed(k, f.name, f.value, false)
		}
	case passwordName.MatchString(name) && !isFlag(value):
		s.add(password, name, plain)
	case harmlessName.MatchString(name) && (!isLong(value) || !strings.EqualFold(name, "login")):
		for _, found := range tokensIn(value) {
			if isLong(found) {
				s.add(k, name, found)
			}
		}
	case credentialName.MatchString(name), isGiven && isOpaque(k, name, plain),
		isLong(plain) && onePiece.MatchString(plain) && !strings.ContainsAny(plain, "./") && !s.isInAnAddress(plain):
		s.addCredential(k, name, value)
	default:
		s.addTokens(k, name, value)
	}
}

// onePiece matches a value that is no list, sentence or address.
var onePiece = regexp.MustCompile(`^[^\s:,;&|"/][^\s:,;&|"]*$`)

func isLong(value string) bool { return len(value) >= minLongToken }

// isOpaque reports whether a value means nothing to a reader, as k7q2 does and the cookie size=large does not.
func isOpaque(k kind, name, value string) bool {
	switch {
	case !onePiece.MatchString(value):
		return false
	case isNumber(value):
		return k != cookie || !isWord(value) && !isData(name)
	}
	return !isWordy(value) || k != cookie && isWord(value)
}

// isInAnAddress reports whether a cookie only remembers where the user has been, as seen=blue-garden-chair does.
func (s *Set) isInAnAddress(value string) bool {
	wasVisited := func(found string) bool { return s.visited[found] }
	return isWordy(value) && slices.ContainsFunc(run.FindAllString(weburl.Unescape(value), -1), wasVisited)
}

// Visit takes an address that is about to be asked for.
func (s *Set) Visit(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range run.FindAllString(weburl.Unescape(address), -1) {
		s.visited[found] = true
		s.visited[strings.TrimSuffix(found, path.Ext(found))] = true
	}
}

func (s *Set) addHeader(k kind, name, value string) {
	scheme, rest, hasScheme := strings.Cut(value, " ")
	name = strings.ToLower(name)
	switch {
	case name == "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			cookieName, cookieValue, _ := strings.Cut(strings.TrimSpace(pair), "=")
			s.addNamed(cookie, cookieName, strings.Trim(cookieValue, `"`), k == given)
		}
	case strings.EqualFold(scheme, "Basic") && hasScheme:
		decoded, err := base64.StdEncoding.DecodeString(rest)
		if user, typed, isPair := strings.Cut(string(decoded), ":"); err == nil && isPair {
			s.addUser(user, typed)
		} else {
			s.addCredential(k, name, rest)
		}
	case strings.HasSuffix(name, "authorization") && hasScheme, strings.EqualFold(scheme, "Bearer"):
		s.addCredential(k, name, rest)
	case k == given:
		s.addNamed(k, name, value, true)
	case credentialName.MatchString(name) && !harmlessName.MatchString(name) &&
		!strings.HasPrefix(name, "access-control"):
		s.addCredential(k, name, value)
	}
}

// Readable returns a cookie as a copy's scripts may see it, such as "lang=en" or "sid=standin...". It returns "" for
// one that they could not read, and for one that is neither replaced nor plainly harmless.
func (s *Set) Readable(c *http.Cookie) string {
	pair := c.Name + "=" + c.Value
	hidden := s.HideText(pair)
	isHarmless := isFlag(c.Value) || !isLong(c.Value) && isWordy(c.Value) && !credentialName.MatchString(c.Name)
	if c.HttpOnly || c.MaxAge < 0 || c.Value == "" || hidden == pair && !isHarmless {
		return ""
	}
	return hidden
}

// Package secret keeps passwords, session cookies and tokens out of a copy.
//
// A [Set] learns a secret from where it came from, and gives it a stand-in. All that is stored has the stand-in, so a
// copy's scripts send what its answers expect. Only a request on its way to the network gets the secret back.
// A Set lives in memory, and nothing that is stored helps to guess a password.
package secret

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// A kind says where a secret came from, which decides where it may be sent.
type kind int

const (
	password kind = iota // typed by the user, or worked out from that
	given                // in a header or a link that the user gave
	cookie
	token // given by the site
)

type secret struct {
	kind           kind
	value, standIn string
	// isWord marks a value that turns up by chance, such as "admin". It is a secret only as the value of its fields.
	isWord bool
	fields map[string]bool
	// isSaid marks a word that the site uses in its own text.
	isSaid bool
}

// A Set is the secrets of one run. It is safe for concurrent use.
type Set struct {
	salt string

	mu                sync.RWMutex
	known             map[string]*secret // by value
	counts            map[string]int     // of the stand-ins made, by label
	words             []*secret
	hiding, revealing replacer
	passwordFields    map[string]bool // the names of inputs of type password
	inAddresses       map[string]bool // what looked like a token in a page's address, and may yet prove to be one
	visited           map[string]bool // the runs of the addresses that were asked for
	signedIn          bool
	jarVersion        int
	late              int
}

// NewSet returns an empty set. With the same salt, a later run gives the same stand-ins to secrets that come from the
// same places, even if the password or the session has changed. The salt keeps a site from knowing them beforehand.
func NewSet(salt string) *Set {
	return &Set{
		salt: salt, known: map[string]*secret{}, counts: map[string]int{},
		passwordFields: map[string]bool{}, inAddresses: map[string]bool{}, visited: map[string]bool{},
	}
}

// SignedIn reports whether the user gave credentials, typed a password, or came by a link that signed them in.
func (s *Set) SignedIn() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.signedIn
}

// SignIn says that the user has credentials, so that the tokens which the site gives out are theirs.
func (s *Set) SignIn() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.signedIn = true
}

// Late counts the tokens that became known only when a script sent them. An answer that is stored may have those.
func (s *Set) Late() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.late
}

func (s *Set) isEmpty() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.known) == 0 && !s.signedIn
}

// AddPassword takes what was typed into a field with some name.
func (s *Set) AddPassword(field, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addPassword(field, value)
}

// AddUser takes a name and a password for HTTP or FTP.
func (s *Set) AddUser(user *url.Userinfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	typed, _ := user.Password()
	s.addUser(user.Username(), typed)
}

// AddHeader takes a header that the user gave.
func (s *Set) AddHeader(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addHeader(given, name, value)
}

func (s *Set) addUser(name, typed string) {
	if typed == "" { // some services take a key in place of the name
		s.addTokens(given, "user", name)
		return
	}
	s.addPassword("password", typed)
	s.add(password, "user", name+":"+typed) // which Basic sends in base64
}

func (s *Set) addPassword(field, value string) {
	if value == "" || HasStandIn(value) {
		return
	}
	s.signedIn = true
	s.add(password, field, value)
	if digits := strings.ReplaceAll(value, " ", ""); isNumber(digits) { // a card's number is sent without its spaces
		s.add(password, field, digits)
	}
	// Pages send these in place of a password, and each would let a reader test guesses.
	raw := []byte(value)
	for _, digest := range []any{md5.Sum(raw), sha1.Sum(raw), sha256.Sum256(raw), raw} {
		if spelled := fmt.Sprintf("%x", digest); len(spelled) >= minToken && !isNumber(spelled) {
			s.add(password, "digest", spelled)
		}
	}
}

// add takes a value that is a secret as a whole, found in a field, cookie or header with some name.
func (s *Set) add(k kind, name, value string) {
	if value == "" || k != password && (isFlag(value) || bareOrigin.MatchString(value)) || HasStandIn(value) {
		return
	}
	name = strings.ToLower(name)
	known := s.known[value]
	if known == nil {
		known = &secret{kind: k, value: value, isWord: isWord(value), fields: map[string]bool{}}
		known.standIn = s.newStandIn(k, name, value)
		s.known[value] = known
		s.revealing.add(known, known.standIn)
		if known.isWord {
			s.words = append(s.words, known)
		} else {
			s.hiding.add(known, value)
		}
	}
	known.fields[name] = true
}

// bareOrigin matches a site's own address, which a sign-in frame may carry among its tokens.
var bareOrigin = regexp.MustCompile(`^https?://[\w.:-]+/?$`)

const (
	standInPrefix = "standin"
	standInLength = 32
)

// HasStandIn reports whether a text has what looks like a stand-in.
func HasStandIn(text string) bool { return standIn.MatchString(text) }

var standIn = regexp.MustCompile(standInPrefix + `[0-9a-f]{25}`)

// newStandIn depends on the value only for a token that is too long to guess. Those come in any order, and a stand-in
// that a run has stored must not mean another token to the next run.
func (s *Set) newStandIn(k kind, name, value string) string {
	label := value
	if k != token || len(value) < minLongToken {
		label = fmt.Sprint(k, " ", name)
		s.counts[label]++
		label = fmt.Sprint(label, " ", s.counts[label])
	}
	sum := sha256.Sum256([]byte(s.salt + " " + label))
	if isNumber(value) && !isWord(value) { // JSON may have it without quotes
		return fmt.Sprintf("90000%010d", crc32.ChecksumIEEE(sum[:]))
	}
	return fmt.Sprintf("%s%x", standInPrefix, sum)[:standInLength]
}

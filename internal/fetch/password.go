package fetch

// This file gives a password to a server only when it asks for one, and only in a form that it names.

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/icholy/digest"
)

// A passwordForm is how a password is sent.
type passwordForm int

const (
	noPassword passwordForm = iota
	basicForm               // anyone on the way can read it, unless the connection is https
	digestForm
)

// challenges are what one origin has asked for. They save asking twice for every file.
type challenges struct {
	mu      sync.Mutex
	forms   map[string]passwordForm // by the folder in which it was asked for, such as /members/
	digest  *digest.Challenge       // the latest
	answers int                     // given to that challenge
}

func folderOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }

// formFor returns the form that the nearest folder above a path has asked for. As in browsers, Basic holds only
// below that folder, and Digest on the whole origin.
func (c *challenges) formFor(path string) passwordForm {
	c.mu.Lock()
	defer c.mu.Unlock()
	for folder := folderOf(path); folder != ""; folder = folderOf(strings.TrimSuffix(folder, "/")) {
		if form, ok := c.forms[folder]; ok {
			return form
		}
	}
	if c.digest != nil {
		return digestForm
	}
	return noPassword
}

// note remembers what a 401 for a path asks for, and returns the safest form of those that it offers.
// isStale says that the password was right, and only the nonce was too old.
func (c *challenges) note(path string, header http.Header) (form passwordForm, isStale bool) {
	var offered *digest.Challenge
	for _, challenge := range splitChallenges(header) {
		scheme, _, _ := strings.Cut(challenge, " ")
		if strings.EqualFold(scheme, "Basic") {
			form = max(form, basicForm)
		} else if parsed := parseDigest(challenge); parsed != nil && offered == nil {
			form, offered = digestForm, parsed
		}
	}
	if form == noPassword {
		return noPassword, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forms == nil {
		c.forms = map[string]passwordForm{}
	}
	c.forms[folderOf(path)] = form
	if offered != nil && (c.digest == nil || c.digest.Nonce != offered.Nonce) {
		c.answers = 0
	}
	if offered != nil {
		c.digest = offered
	}
	return form, offered != nil && offered.Stale
}

// parseDigest returns nil for a challenge that is not Digest, or is of a kind that we cannot answer.
func parseDigest(text string) *digest.Challenge {
	challenge, err := digest.ParseChallenge(text)
	if err != nil {
		return nil
	}
	for i, qop := range challenge.QOP { // as in "auth-int, auth"
		challenge.QOP[i] = strings.TrimSpace(qop)
	}
	if !digest.CanDigest(challenge) {
		return nil
	}
	return challenge
}

var (
	listItem    = regexp.MustCompile(`(?:"(?:\\.|[^"\\])*"|[^,])+`)
	isParameter = regexp.MustCompile(`^[^\s=]+\s*=`)
)

// splitChallenges returns each challenge by itself. A proxy may have joined them in one line,
// as in `Basic realm="a, b", Digest realm="a", nonce="n"`.
func splitChallenges(header http.Header) (found []string) {
	for _, line := range header.Values("WWW-Authenticate") {
		for _, item := range listItem.FindAllString(line, -1) {
			item = strings.TrimSpace(item)
			if isParameter.MatchString(item) && len(found) > 0 {
				found[len(found)-1] += ", " + item
			} else if item != "" {
				found = append(found, item)
			}
		}
	}
	return found
}

// sign puts a password on a request, in a form that note or formFor has returned.
func (c *challenges) sign(request *http.Request, body []byte, user *url.Userinfo, form passwordForm) error {
	password, _ := user.Password()
	if form == basicForm {
		request.SetBasicAuth(user.Username(), password)
	}
	if form != digestForm {
		return nil
	}
	c.mu.Lock()
	c.answers++
	challenge, count := c.digest, c.answers
	c.mu.Unlock()
	credentials, err := digest.Digest(challenge, digest.Options{
		Method: request.Method, URI: request.URL.RequestURI(), Count: count,
		Username: user.Username(), Password: password,
		GetBody: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil },
	})
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", credentials.String())
	return nil
}

// HasUnusedPassword reports whether there is a password for an HTTP server, and no server has asked for it.
func (c *Client) HasUnusedPassword() bool {
	if c.options.User == nil && len(c.options.Users) == 0 || c.wasAskedForPassword.Load() {
		return false
	}
	for _, start := range c.options.Starts {
		if strings.HasPrefix(start, "ftp:") {
			return false
		}
	}
	return true
}

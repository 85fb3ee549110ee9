package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// SignedIn is what came of a [Login].
type SignedIn struct {
	Cookies int
	// Landing is where signing in led, if the address was that of the form itself.
	Landing string
}

var formAddress = regexp.MustCompile(`(?i)\b(log[_-]?[io]n|sign[_-]?in|o?auth|sso|anmeld\w+|connexion)\b`)

// landingOf returns the first page on the form's own host that is no part of signing in. Its query may hold a token.
func landingOf(address string, pages []string) string {
	form := weburl.Split(address)
	for _, page := range pages {
		p := weburl.Split(page)
		if formAddress.MatchString(form.Path) && p.Host == form.Host && !formAddress.MatchString(p.Path) {
			return p.Origin() + p.Path
		}
	}
	return ""
}

// Login opens an address in a visible browser for a person to sign in. Once they close it, or done is closed, it saves
// the cookies in a file for --cookies, which only its owner can read. The file keeps its cookies for other sites.
// chrome is the browser's path. If it is empty, an installed browser is used.
func Login(ctx context.Context, address, file, chrome string, done <-chan struct{}) (SignedIn, error) {
	if _, err := earlierCookies(file); err != nil {
		return SignedIn{}, err
	}
	address, err := StartAddress(ctx, address)
	if err != nil {
		return SignedIn{}, err
	}
	// Made first, so that nobody signs in only to learn that it cannot be saved.
	private, err := os.CreateTemp(filepath.Dir(file), ".sitekeep-cookies-")
	if err != nil {
		return SignedIn{}, config.Usagef("cannot write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(private.Name()) }()
	defer private.Close()
	visit, err := browser.Login(ctx, chrome, address, done)
	if err != nil {
		return SignedIn{}, err
	}
	if len(visit.Cookies) == 0 {
		return SignedIn{}, errors.New("the site set no cookie, so there is no session to save: was the password right?")
	}
	earlier, err := earlierCookies(file) // again, since another sign-in may have ended meanwhile
	if err != nil {
		return SignedIn{}, err
	}
	_, err = private.WriteString(fetch.FormatCookies(earlier.Renewed(address, visit.Cookies)))
	if err := errors.Join(err, private.Close()); err != nil {
		return SignedIn{}, err
	}
	return SignedIn{len(visit.Cookies), landingOf(address, visit.Pages)}, os.Rename(private.Name(), file)
}

// earlierCookies reads the file that a sign-in is to be saved in. It refuses one that could not be written back whole.
func earlierCookies(file string) (*fetch.CookieFile, error) {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return &fetch.CookieFile{}, nil
	}
	earlier, err := fetch.ReadCookieFile(file)
	if err != nil {
		return nil, config.Usagef("cannot add to the file that is there, so give another --output: %w", err)
	}
	if earlier.IsJSON() {
		return nil, config.Usagef("%s is JSON, and cookies are saved in Netscape's format: give another --output", file)
	}
	return earlier, nil
}

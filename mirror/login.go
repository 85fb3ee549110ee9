package mirror

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/fetch"
)

// isSessionOfAHost reports whether a cookie file is one that the web page once kept for all copies of a host.
// It holds whoever signed in last, who need not be the account of a copy that names it.
func isSessionOfAHost(file string) bool {
	return filepath.Ext(file) == ".txt" && strings.HasSuffix(filepath.ToSlash(filepath.Dir(file)), "/sitekeep/sessions")
}

// Login opens an address in a visible browser for a person to sign in. Once they close it, or done is closed, it saves the cookies in
// a file for [Network.CookieFile], which only its owner can read, and returns their number. An empty chrome is looked for.
func Login(ctx context.Context, address, file, chrome string, done <-chan struct{}) (int, error) {
	address, err := StartAddress(ctx, address)
	if err != nil {
		return 0, err
	}
	// Made first, so that nobody signs in only to learn that it cannot be saved.
	private, err := os.CreateTemp(filepath.Dir(file), ".sitekeep-cookies-")
	if err != nil {
		return 0, usagef("cannot write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(private.Name()) }()
	defer private.Close()
	cookies, err := browser.Login(ctx, chrome, address, done)
	if err != nil {
		return 0, err
	}
	if len(cookies) == 0 {
		return 0, errors.New("the site set no cookie, so there is no session to save")
	}
	_, err = private.WriteString(fetch.FormatCookies(cookies))
	if err := errors.Join(err, private.Close()); err != nil {
		return 0, err
	}
	return len(cookies), os.Rename(private.Name(), file)
}

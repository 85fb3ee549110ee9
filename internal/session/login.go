package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/fetch"
)

// Login opens an address in a visible browser for a person to sign in. Once they close it, or done is closed, it saves the cookies in
// a file for --cookies, which only its owner can read, and returns their number. An empty chrome is looked for.
func Login(ctx context.Context, address, file, chrome string, done <-chan struct{}) (int, error) {
	address, err := StartAddress(ctx, address)
	if err != nil {
		return 0, err
	}
	// Made first, so that nobody signs in only to learn that it cannot be saved.
	private, err := os.CreateTemp(filepath.Dir(file), ".sitekeep-cookies-")
	if err != nil {
		return 0, config.Usagef("cannot write %s: %w", file, errors.Unwrap(err))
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

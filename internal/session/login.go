package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/textfile"
)

// Login opens an address in a visible browser for a person to sign in. Once they close it, or done is closed, it saves
// the cookies in a file for --cookies, which only its owner can read, and returns their number. The file keeps the
// cookies that it has for other sites. An empty chrome is looked for.
func Login(ctx context.Context, address, file, chrome string, done <-chan struct{}) (int, error) {
	if _, err := earlierCookies(file); err != nil {
		return 0, err
	}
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
	earlier, err := earlierCookies(file) // again, since another sign-in may have ended meanwhile
	if err != nil {
		return 0, err
	}
	_, err = private.WriteString(fetch.FormatCookies(earlier.Renewed(address, cookies)))
	if err := errors.Join(err, private.Close()); err != nil {
		return 0, err
	}
	return len(cookies), os.Rename(private.Name(), file)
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

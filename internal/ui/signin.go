package ui

// This file gives each copy a signed-in session of its own, so that two accounts at one host stay apart.

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

var errSignedOut = errors.New("you are signed out, and this copy needs a session: press “Sign in”. " +
	"If it was made with a password, a header or a script, give that again under “Other options”")

// cookieFolder holds the cookies of each sign-in. It lies beside the list of copies, and never in a copy,
// which may be sent to others. A copy names its file among its stored options, so the copy can be moved.
type cookieFolder string

func (s *desk) cookies() cookieFolder {
	return cookieFolder(filepath.Join(filepath.Dir(s.copies.file), "sessions"))
}

// prefixFor returns how the paths of the files begin that were made for the copy in a folder.
func (f cookieFolder) prefixFor(output string) string {
	return filepath.Join(string(f), weburl.Digest(atomicfile.Resolve(output))+"-")
}

// newFile returns a name that no copy uses yet. One that came from the copy's path alone would be shared
// with a copy that was made there before, and has been moved since.
func (f cookieFolder) newFile(output string) (string, error) {
	inside, err := filepath.Rel(atomicfile.Resolve(output), atomicfile.Resolve(string(f)))
	if err == nil && filepath.IsLocal(inside) {
		return "", fmt.Errorf("sign-ins are kept in %s, which would be part of the copy: choose another folder", f)
	}
	return f.prefixFor(output) + rand.Text() + ".cookies", os.MkdirAll(string(f), 0o700)
}

// has reports whether a file of cookies is one of ours, and hasLost whether it was and has been deleted.
func (f cookieFolder) has(file string) bool { return filepath.Dir(file) == string(f) }

func (f cookieFolder) hasLost(file string) bool {
	_, err := os.Stat(file)
	return f.has(file) && errors.Is(err, fs.ErrNotExist)
}

// reopen is [mirror.Reopen], but takes a copy whose file has been deleted for one that is signed out.
func (f cookieFolder) reopen(output string) (*mirror.Reopened, error) {
	copied, err := mirror.Reopen(output)
	if err != nil {
		return nil, err
	}
	if f.hasLost(copied.Options.Network.CookieFile) {
		copied.Options.Network.CookieFile, copied.NeedsCredentials = "", true
	}
	return copied, nil
}

// removeIfReplaced deletes the file that a copy used to have, once the copy names another.
func (f cookieFolder) removeIfReplaced(output, before string) {
	now := storedCookieFile(output)
	isOwn := strings.HasPrefix(filepath.Clean(before), f.prefixFor(output))
	if isOwn && now != "" && now != before {
		_ = os.Remove(before) // if it stays, no copy uses it
	}
}

// storedCookieFile returns "" if a folder has no copy, or its copy has no cookies.
func storedCookieFile(output string) string {
	copied, err := mirror.Reopen(output)
	if err != nil {
		return ""
	}
	return copied.Options.Network.CookieFile
}

// checkSignedIn is for a form that names the folder of an earlier copy, which must not be updated as a guest.
func checkSignedIn(options mirror.Options, copied *mirror.Reopened, w way) error {
	n, address := options.Network, options.URLs[0]
	hasCredentials := n.User+n.CookieFile+options.Browser.Script != "" || withoutUser(address) != address ||
		len(n.Header) > len(copied.Options.Network.Header)
	if copied.NeedsCredentials && w == "" && !hasCredentials {
		return errSignedOut
	}
	return nil
}

func (s *desk) signOut(context.Context, struct{}) (any, error) {
	return s.change(func() error {
		file := s.options.Network.CookieFile
		if !s.cookies().has(file) {
			return nil
		}
		s.options.Network.CookieFile, s.needsCredentials = "", true
		return os.RemoveAll(file)
	})
}

// signIn lets a person sign in, and makes that the open copy's session.
func (s *desk) signIn(ctx context.Context, options *mirror.Options, done <-chan struct{}) error {
	s.note(mirror.Event{Phase: signingIn})
	file, err := s.cookies().newFile(options.Output)
	if err != nil {
		return err
	}
	signedIn, err := session.Login(ctx, options.URLs[0], file, options.Browser.Path, done)
	if err != nil {
		return err
	}
	options.Network.CookieFile = file
	if signedIn.Landing != "" { // the form itself leads nowhere
		options.URLs = append([]string{signedIn.Landing}, options.URLs[1:]...)
		options.Scope.Reach = cmp.Or(options.Scope.Reach, crawl.ReachHost)
	}
	s.edit(func() {
		s.options.Network.CookieFile = file
		s.options.URLs = options.URLs
		s.options.Scope = options.Scope
		s.event = mirror.Event{}
		s.last.Way = ""
		s.needsCredentials = false
	})
	return nil
}

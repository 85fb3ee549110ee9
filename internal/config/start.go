package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Start is a start address as it was typed, such as "ann:secret@example.com/docs", taken apart.
type Start struct {
	Address string
	Plain   string // the same over http, if no scheme was given
	User    *url.Userinfo
}

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][\w+.-]*://|^(?i:mailto|javascript|data|about|file):`)
	userInfo  = regexp.MustCompile(`//[^/?#]*@`)
)

// ParseStarts takes start addresses apart.
func ParseStarts(given []string) ([]Start, error) {
	starts := make([]Start, len(given))
	for i, text := range given {
		s := &starts[i]
		text = strings.TrimSpace(text)
		if !hasScheme.MatchString(text) && !strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "/") {
			s.Plain, _ = weburl.Parse("http://" + text)
			text = "https://" + text
		}
		var ok bool
		s.Address, ok = weburl.Parse(text)
		if !ok {
			return nil, Usagef("%q is not a web address: give one like https://example.com/docs/",
				weburl.WithoutUser(given[i]))
		}
		if _, err := weburl.Expand(s.Address); err != nil {
			return nil, Usagef("%w", err)
		}
		s.User = userOf(text)
	}
	return starts, nil
}

// userOf returns the name and password in an address, or nil.
func userOf(address string) *url.Userinfo {
	at := userInfo.FindStringIndex(address)
	if at == nil || at[0] != strings.Index(address, "/") {
		return nil
	}
	name, password, _ := strings.Cut(address[at[0]+2:at[1]-1], ":")
	return url.UserPassword(weburl.Unescape(name), weburl.Unescape(password))
}

// FolderFor returns the folder that a start address is copied into by default, or why it is no start address.
func FolderFor(address string) (string, error) {
	if folder, ok := folderForArchive(address); ok {
		return folder, nil
	}
	starts, err := ParseStarts([]string{address})
	if err != nil {
		return "", err
	}
	return starts[0].FolderName(), nil
}

// Host returns its host, with any port.
func (s Start) Host() string { return weburl.Split(s.Address).Host }

// FolderName returns the folder that it is copied into by default.
func (s Start) FolderName() string {
	return strings.NewReplacer(":", "_", "[", "", "]", "").Replace(strings.Trim(s.Host(), "."))
}

// IsOnWeb tells a web archive from a file, among the sources of [Config.From].
func IsOnWeb(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// isArchivePath reports whether something that was typed for an address is spelled like a path or an archive.
// A bare name is a host, though its copy's folder may have that name.
func isArchivePath(typed string) bool {
	info, err := os.Stat(typed)
	isPath := filepath.IsAbs(typed) || strings.HasPrefix(typed, ".")
	if err != nil { // a mistyped one, which is then called a missing file
		return archive.IsNamedLikeOne(typed) && (isPath || !strings.Contains(typed, "/"))
	}
	return isPath || info.Mode().IsRegular() && archive.IsNamedLikeOne(typed)
}

// WithArchivesNamed moves the archives among the start addresses to From.
// It splits an address within a web archive into the archive, the time and the site's own address.
func (o Config) WithArchivesNamed() Config {
	given, sources := o.URLs, o.From
	o.URLs, o.From = nil, nil
	for i, text := range slices.Concat(sources, given) {
		text = strings.TrimSpace(text)
		base, at, original, isReplay := archive.ParseReplay(text)
		switch {
		case isReplay:
			if !IsOnWeb(base) {
				base = "https://" + base
			}
			o.From = append(o.From, base)
			o.URLs = append(o.URLs, original)
			o.At = cmp.Or(o.At, at)
		case i < len(sources) && IsOnWeb(text):
			o.From = append(o.From, text)
		case i < len(sources) || isArchivePath(text):
			o.From = append(o.From, absolute(text))
		default:
			o.URLs = append(o.URLs, text)
		}
	}
	o.From = slices.Compact(o.From)
	o.FillFrom = slices.Clone(o.FillFrom)
	for i, source := range o.FillFrom {
		if !IsOnWeb(source) {
			o.FillFrom[i] = absolute(source)
		}
	}
	return o
}

// folderForArchive returns the default folder for a typed archive, or for an address within a web archive.
func folderForArchive(typed string) (string, bool) {
	if _, _, original, ok := archive.ParseReplay(typed); ok {
		return Start{Address: original}.FolderName(), true
	}
	name, _, _ := strings.Cut(filepath.Base(absolute(typed)), ".")
	return fmt.Sprint(name, "-copy"), isArchivePath(typed)
}

package config

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/flash"
)

// Copy says how the copy is written.
type Copy struct {
	// Save is "auto" (the default), "live" or "frozen".
	Save string
	// Names is "url" (the default), "8.3" or "flat". If it is empty, a copy keeps the naming that it has.
	Names string
	// CutDirs is the number of leading folders that the start host's paths lose. If it is nil, a copy keeps its cut.
	CutDirs *int
	// Redirects replace those that a copy has, unless they are nil.
	Redirects []Redirect
	// Search is "auto" (the default, which searches the copy where the site's box needs its server), "always" or
	// "never". If it is empty, a copy keeps what it has.
	Search string
	// Verbatim writes the files as the server sent them, with no link converted.
	Verbatim bool
	// Originals also writes each converted file as the server sent it, with .orig added.
	Originals bool
	// Overwrite replaces files that are in the way, though sitekeep does not know them as its own.
	// It also sets a damaged ledger aside.
	Overwrite bool `json:"-"`
	// HardLinks makes pictures and downloads hard links into the store, which saves room where the disk has no
	// reflinks. Editing such a file then spoils the stored original. If it is nil, a copy keeps its choice, which its
	// store holds.
	HardLinks *bool `json:"-"`
	// Annotate records in each page where and when it was copied.
	Annotate bool
	// Hide has the selectors of elements that the copy does not show.
	Hide []string
	// NoFlash leaves Flash movies as they are, with no player. Ruffle is a folder that has the player's files.
	NoFlash bool
	Ruffle  string `json:"-"`
	// ConvertImages are pairs such as "gif:jpeg", each of gif, png and jpeg: still pictures of the first format are
	// written in the second. If it is empty, a copy keeps the conversions that it has, and "none" ends them.
	ConvertImages []string
}

// A Redirect puts the file or folder at a path of the start host in another place.
type Redirect struct {
	// From is the path. A last segment "index" names a folder's default view.
	From string
	// To is relative to the copy, and may lead out of it.
	To string
}

// Conversions returns the format to write for each format of picture.
func (c Copy) Conversions() (map[string]string, error) {
	if len(c.ConvertImages) == 0 || slices.Equal(c.ConvertImages, []string{"none"}) {
		return nil, nil
	}
	formats := map[string]string{"gif": "gif", "png": "png", "jpeg": "jpeg", "jpg": "jpeg"}
	conversions := map[string]string{}
	for _, pair := range c.ConvertImages {
		from, to, _ := strings.Cut(strings.ToLower(pair), ":")
		from, to = formats[from], formats[to]
		switch {
		case from == "" || to == "" || from == to:
			return nil, Usagef(
				"--convert-images is %q, and must be two of gif, png and jpeg, as in gif:jpeg, or none alone",
				pair)
		case conversions[from] != "" && conversions[from] != to:
			return nil, Usagef("--convert-images cannot turn %s into both %s and %s", from, conversions[from], to)
		}
		conversions[from] = to
	}
	return conversions, nil
}

// Over fills the choices that c leaves open from those that a copy had before.
func (c Copy) Over(before Copy) Copy {
	c.Save = cmp.Or(c.Save, before.Save)
	c.Names = cmp.Or(c.Names, before.Names)
	c.Search = cmp.Or(c.Search, before.Search)
	c.CutDirs = cmp.Or(c.CutDirs, before.CutDirs)
	if c.Redirects == nil {
		c.Redirects = before.Redirects
	}
	if len(c.ConvertImages) == 0 {
		c.ConvertImages = before.ConvertImages
	}
	return c
}

// Player returns what finds the Flash player when it is first needed, or nil if none is wanted.
func (c Copy) Player() func() (*flash.Player, error) {
	if c.NoFlash || c.Verbatim {
		return nil
	}
	return sync.OnceValues(func() (*flash.Player, error) { return flash.Find(c.Ruffle) })
}

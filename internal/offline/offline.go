// Package offline writes the copy: the saved files with their references
// rewritten, and the script that lets their own scripts run without a server.
//
// Writing is a function of the store and the options. It uses no network, and the same store gives the same tree.
package offline

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Options say how a copy is written. The store keeps them, so that later commands write it the same way.
type Options struct {
	// Start is the key of the page that index.html opens.
	Start  string         `json:"start"`
	Layout layout.Options `json:"layout"`
	Rules  []rewrite.Rule `json:"rules,omitempty"`
	// Names lead a reference under any name of the site to its file.
	Names weburl.Names `json:"names,omitzero"`
	// AllFrozen writes every page as it was shown, without scripts.
	AllFrozen bool `json:"allFrozen,omitempty"`
	// NeverFrozen keeps a page live even if it fails verification.
	NeverFrozen bool `json:"neverFrozen,omitempty"`
	// Frozen lists other pages to write so, by key, for as long as their source has the digest given.
	Frozen map[string]string `json:"frozen,omitempty"`
	// Verbatim writes every file as the server sent it.
	Verbatim bool `json:"verbatim,omitempty"`
	// Originals also writes each rewritten file as the server sent it, with .orig added.
	Originals bool `json:"originals,omitempty"`
	// ImageMaps are the areas that replace each server-side image map, by its key.
	ImageMaps map[string][]imagemap.Area `json:"imageMaps,omitempty"`
	// ConvertImages gives, for a format of picture, the one to write it in. Each is "gif", "png" or "jpeg".
	ConvertImages map[string]string `json:"convertImages,omitempty"`
	// Search is "always", "never", or anything else for a search only in place of one that needs the server.
	Search string `json:"search,omitempty"`
	// Annotate records in each page where and when it was copied.
	Annotate     bool  `json:"annotate,omitempty"`
	MaxParseSize int64 `json:"maxParseSize"`
	// Hide has the selectors of elements that pages do not show.
	Hide []string `json:"hide,omitempty"`
	// NoFlash leaves movies as they are. Otherwise Player gives what plays them.
	NoFlash bool                          `json:"noFlash,omitempty"`
	Player  func() (*flash.Player, error) `json:"-"`
	// Overwrite replaces files that are in the way, though we do not know them as ours. It is never kept.
	Overwrite bool `json:"-"`
}

const optionsSetting = "copy"

// StoredOptions returns the options that a copy was last written with.
func StoredOptions(s *store.Store) (Options, error) {
	var options Options
	err := s.Setting(optionsSetting, &options)
	return options, err
}

// Result says what writing did.
type Result struct {
	// Entry is the file that opens the copy, or "" if the start page is not in it.
	Entry string
	// Conflicts are the files that were left as they are, since the user added or edited them.
	Conflicts []string
	// Blocked are those among them that keep the site's version out of the copy: all but the edits of a file that has
	// not changed since.
	Blocked []string
	// Lost are the files that had to be written and could not be, since their stored bodies were edited or damaged.
	Lost []string
	// Notes say what could not be written as asked, by address.
	Notes map[string]string
	// AnswerBytes is the size of the scripts that carry bodies for fetch and XMLHttpRequest.
	AnswerBytes int64
	// NoPlayer says why the copy's movies have no player, if that is so.
	NoPlayer string `json:",omitempty"`
	// Search is nil if the copy has none of its own.
	Search *Search
}

// Write brings the copy into line with the store. With pin, the names that it gives stay in later writes.
func Write(ctx context.Context, s *store.Store, options Options, pin bool) (Result, error) {
	site, err := newSite(s, options)
	if err != nil {
		return Result{}, err
	}
	inputs, err := site.inputsDigest(pin)
	if err != nil {
		return Result{}, err
	}
	if earlier, err := site.earlierResult(inputs); err != nil || earlier != nil {
		return *cmp.Or(earlier, &Result{}), err
	}
	result, err := site.write(ctx, pin)
	if err != nil {
		return result, err
	}
	return result, errors.Join(site.remember(inputs, result), s.Flush())
}

func (s *site) write(ctx context.Context, pin bool) (Result, error) {
	s.readSheetsAndScripts()
	options := s.options
	notes, err := s.choosePictures(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := errors.Join(s.name(pin), s.store.PutSetting(optionsSetting, options)); err != nil {
		return Result{}, err
	}
	out, err := newDisk(s.store, options.Layout.Redirects)
	if err != nil {
		return Result{}, err
	}
	defer out.close()
	s.top = out.top
	out.overwrites = options.Overwrite
	w := &writer{site: s, disk: out, index: sync.OnceValue(s.newIndex), notes: notes, searches: map[string][]string{}}

	if err := parallel.Each(ctx, runtime.NumCPU()+1, parallel.Items(s.records), w.write); err != nil {
		return Result{}, err
	}
	entry, err := w.writeEntry()
	ownSearch, searchErr := w.writeOwnPages(ctx)
	noPlayer, playerErr := w.writePlayer()
	if err := errors.Join(err, searchErr, playerErr, w.writeRuntime(ctx), s.reads.Err()); err != nil {
		return Result{}, err
	}
	if out.hasUnderscore && !options.Verbatim { // or GitHub Pages would leave out _offline/ and _hosts/
		if err := out.put("", ".nojekyll", nil, 0); err != nil {
			return Result{}, err
		}
	}
	if err := out.finish(); err != nil {
		return Result{}, err
	}
	result := Result{
		Entry:       entry,
		Conflicts:   out.sortedConflicts(),
		Blocked:     sortedSet(out.blocked),
		Notes:       w.notes,
		AnswerBytes: w.answerBytes.Load(),
		Search:      ownSearch,
		Lost:        sortedSet(w.lost),
		NoPlayer:    noPlayer,
	}
	if start, _ := s.find(options.Start); entry != "" && slices.Contains(result.Blocked, entry) {
		result.Entry = start.Path
		if slices.Contains(result.Blocked, start.Path) {
			result.Entry = ""
		}
	}
	kept := Result{
		Entry: result.Entry, Blocked: result.Blocked, Lost: result.Lost, Search: ownSearch, NoPlayer: noPlayer,
	}
	return result, s.store.PutSetting(resultSetting, kept)
}

const resultSetting = "written"

// LastResult returns the Entry, Blocked, Lost, Search and NoPlayer of the last Write.
func LastResult(s *store.Store) (Result, error) {
	result := Result{Entry: layout.Index} // until a write says otherwise
	err := s.Setting(resultSetting, &result)
	return result, err
}

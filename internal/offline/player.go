package offline

// This file gives a copy that has movies the Flash player.

import (
	"errors"
	"net/http"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// The player's files within the copy. Their names suit every naming scheme.
const (
	playerLoader  = layout.Offline + "/ruffle/ruffle.js"
	playerCore    = layout.Offline + "/ruffle/core.js"
	playerLicence = layout.Offline + "/ruffle/license.txt"
	playerProgram = "ruffle" // an answer
)

// wantsPlayer reports whether a page has a movie. If no browser with the player has seen it, as in an older copy, a
// script's string that names a saved movie shows that too.
func (d *document) wantsPlayer(rendering *crawl.Rendering) bool {
	switch {
	case d.site.options.Player == nil || !d.record.runsAsPage():
		return false
	case slices.Contains(d.parsed.Plugins, rewrite.Flash), rendering != nil && rendering.Preset.HasFlash:
		return true
	}
	return d.site.hasMovies && (rendering == nil || !rendering.SparesFlash) &&
		slices.ContainsFunc(d.parsed.Refs, func(ref rewrite.Ref) bool {
			target, _ := d.site.find(weburl.Key(ref.URL))
			return ref.Kind == rewrite.Guess && target != nil && target.isMovie()
		})
}

func (r *record) isMovie() bool {
	return r.hasBody && mediatype.OfData(r.Type, weburl.Split(r.Key).Ext()) == mediatype.Flash
}

// addPlayer has a page load the player, if there is one to be had.
func (d *document) addPlayer(page *replay.Page) {
	d.playerUsed.Store(true)
	if _, err := d.site.options.Player(); err != nil {
		return
	}
	page.Table.Add(flash.Origin+flash.Core, replay.Entry{File: playerCore})
	page.Table.Add(flash.Origin+flash.Program, replay.Entry{Answer: playerProgram})
	page.Scripts = append(page.Scripts, playerLoader)
}

// writePlayer writes the player if a page loads it. Without a player, it says why there is none.
func (w *writer) writePlayer() (whyNone string, err error) {
	if !w.playerUsed.Load() {
		return "", nil
	}
	player, err := w.site.options.Player()
	if err != nil {
		return err.Error(), nil
	}
	program := &crawl.Response{URL: flash.Origin + flash.Program, Status: http.StatusOK, Type: "application/wasm"}
	answer := replay.Answer(playerProgram, program, player.File(flash.Program), 0)
	return "", errors.Join(
		w.disk.put("", playerLoader, withStandIns(player.Loader()), 0),
		w.disk.put("", playerCore, withStandIns(player.File(flash.Core)), 0),
		w.disk.put("", playerLicence, player.File(flash.Licence), 0),
		w.disk.put("", replay.AnswerPath(playerProgram), answer, 0),
	)
}

// withStandIns has the player see live addresses, as the site's own scripts do.
func withStandIns(script []byte) []byte {
	source := rewrite.Source{URL: flash.Origin, ContentType: mediatype.Script + "; charset=utf-8"}
	return rewrite.Parse(script, source).Rewrite(rewrite.Plan{StandIns: true, Detach: true})
}

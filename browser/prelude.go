package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// pageState is what the agent is told before a page's scripts run.
type pageState struct {
	HasOwnRandom bool `json:"hasOwnRandom"`
	IsUnseen     bool `json:"isUnseen"`
	IsCoarse     bool `json:"isCoarse"`
}

// A prelude is the script that runs between the agent and a page's own.
type prelude struct {
	source string
	id     page.ScriptIdentifier
}

// setPrelude has the pages that follow find the tab's state and a preset.
func (t *tab) setPrelude(ctx context.Context, preset crawl.Preset) error {
	state, _ := json.Marshal(t.pageState) // flags and strings always can be
	given, _ := json.Marshal(preset)
	source := fmt.Sprintf("Object.assign(__sitekeepAgent.state, %s); __sitekeepAgent.applyPreset(%s);", state, given)
	if preset.HasFlash && t.player() != nil {
		source += string(t.player().Loader())
	}
	if source == t.prelude.source {
		return nil
	}
	s := t.main.session
	if t.prelude.id != "" {
		params := page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: t.prelude.id}
		send(s, page.RemoveScriptToEvaluateOnNewDocument, params)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, t.options.PageTimeout, errStuck)
	defer cancel()
	params := page.AddScriptToEvaluateOnNewDocumentParams{Source: source}
	added, err := cdp.Call(ctx, s, page.AddScriptToEvaluateOnNewDocument, params)
	t.prelude = prelude{source, added.Identifier}
	return err
}

// player returns nil if there is none to be had.
func (t *tab) player() *flash.Player {
	if t.options.Player == nil {
		return nil
	}
	player, _ := t.options.Player() // writing the copy reports that
	return player
}

// answerForPlayer gives the Flash player one of its own files, which are no part of the site.
func (t *tab) answerForPlayer(e *fetch.EventRequestPaused) {
	player := t.player()
	if player == nil {
		t.answerNothing(e)
		return
	}
	name := strings.TrimPrefix(e.Request.URL, flash.Origin)
	response := &crawl.Response{
		Type:   mediatype.ByExtension(weburl.Split(e.Request.URL).Ext()),
		Header: http.Header{"Access-Control-Allow-Origin": {"*"}},
	}
	send(t.root, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: player.File(name),
		ResponseHeaders: headersFor(response, "", true),
	})
}

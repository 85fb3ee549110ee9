package browser

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
)

// fontSample has Latin letters, a Chinese one and an emoji, which three fonts may draw.
const fontSample = "Aa漢🙂"

// Fonts returns which of this machine's fonts draw each of some values of font-family. It spoils the page.
func (w *Window) Fonts(families []string) (map[string]string, error) {
	l := w.load
	if err := l.tab.ask(l.ctx, w.window.top(), nil, "showFonts", families, fontSample); err != nil {
		return nil, err
	}
	document, err := command(w, dom.GetDocument, dom.GetDocumentParams{})
	if err != nil {
		return nil, err
	}
	if _, err := command(w, css.Enable, struct{}{}); err != nil {
		return nil, err
	}
	defer send(w.window.session, css.Disable, struct{}{})
	query := dom.QuerySelectorAllParams{NodeID: document.Root.NodeID, Selector: "sitekeep-font"}
	samples, err := command(w, dom.QuerySelectorAll, query)
	if err != nil {
		return nil, err
	}
	fonts := map[string]string{}
	for i, node := range samples.NodeIDs[:min(len(samples.NodeIDs), len(families))] {
		used, err := command(w, css.GetPlatformFontsForNode, css.GetPlatformFontsForNodeParams{NodeID: node})
		if err != nil {
			return nil, err
		}
		var names []string
		for _, font := range used.Fonts {
			if !font.IsCustomFont {
				names = append(names, font.FamilyName)
			}
		}
		slices.Sort(names)
		fonts[families[i]] = strings.Join(slices.Compact(names), ", ")
	}
	return fonts, nil
}

package browser

// This file loads a page as other visitors get it: with other random numbers, or on another screen.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A variation is offered and ordered as a control is, so that it is tried on only a few pages unless it brings files.
type variation struct {
	offer crawl.Offer
	// load reports whether it brought anything that the site did not have.
	load func(*crawl.Page) (brings bool, err error)
}

func offerOf(places ...any) crawl.Offer {
	id := weburl.Hash(fmt.Sprint(places...))
	return crawl.Offer{Family: id, Signatures: []uint32{id}}
}

func (x *explorer) variationsOf(seen sight) (variations []variation) {
	if len(seen.Chance) > 0 {
		variations = append(variations, variation{offerOf(crawl.GestureChance, seen.Chance), x.varyChance})
	}
	if traits := traitsRead(seen); traits != nil {
		load := func(*crawl.Page) (bool, error) { return x.varyScreen(traits) }
		variations = append(variations, variation{offerOf(seen.ScreenReads), load})
	}
	return variations
}

func traitsRead(seen sight) []string {
	isOurs := func(trait string) bool { return seen.ScreenReads[trait] == "" }
	traits := slices.DeleteFunc(slices.Sorted(maps.Keys(seen.ScreenReads)), isOurs)
	return append([]string(nil), traits...)
}

// vary loads the page in a variation, and tells its outing how that went.
func (x *explorer) vary(page *crawl.Page, v variation) error {
	brings, err := v.load(page)
	for i := range page.Graph.Outings {
		outing := &page.Graph.Outings[i]
		outing.Met = append(outing.Met, v.offer.Signatures...)
		if brings {
			outing.Fruitful = append(outing.Fruitful, v.offer.Family)
		}
	}
	return err
}

func (x *explorer) varyChance(page *crawl.Page) (brings bool, err error) {
	news := x.news()
	page.Seeds, err = x.loadVariants()
	page.Varied = true
	return page.Seeds > 0 && x.news() > news, err
}

// OtherScreens returns the screens on which a page may differ, given the traits that its scripts ask about.
func OtherScreens(traits []string) (screens []Screen) {
	has := func(trait string) bool { return slices.Contains(traits, trait) }
	if has("size") || has("density") {
		screens = append(screens, Screen{Width: 390, Height: 844, Scale: 3, Touch: true})
	}
	if has("scheme") {
		screens = append(screens, Screen{Dark: true})
	}
	if has("density") {
		screens = append(screens, Screen{Width: 1920, Height: 1080, Scale: 2})
	}
	if has("density") && has("scheme") {
		screens = append(screens, Screen{Width: 1920, Height: 1080, Scale: 2, Dark: true})
	}
	return screens
}

func (x *explorer) varyScreen(traits []string) (brings bool, err error) {
	news := x.news()
	defer x.tab.setScreen(x.tab.screen)
	for _, screen := range OtherScreens(traits) {
		screen.Unseen = true
		w := x.searched(x.tab.main)
		before := x.news()
		x.tab.setScreen(screen)
		if err := w.Reload(); err != nil {
			return false, err
		}
		if screen.Touch && x.doc.Knows != nil && x.news() > before { // a phone's own script may bring its own menu
			brief := explore.NewBrief(crawl.Orders{}, x.doc.Graph.Offers, x.doc.Knows)
			_, searchErr := w.search(&brief)
			err = cmp.Or(err, searchErr)
		}
	}
	return x.news() > news, err
}

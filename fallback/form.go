package fallback

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxChoices bounds the addresses that one form is followed to.
const maxChoices = 500

// choicesOf returns where a form leads with each value of each field, while the others stay as they are at first.
// A form that a reader types into leads to no end of pages, and is not followed.
func choicesOf(form rewrite.Form) (links []crawl.Link) {
	isFree := func(f rewrite.Field) bool { return f.IsFree }
	if form.IsPost || !form.IsSendable || slices.ContainsFunc(form.Fields, isFree) {
		return nil
	}
	act := acts.OfForm(form.Action, form.Buttons)
	if act == "" && form.IsConfirmed {
		act = acts.Confirmed
	}
	for changed, field := range form.Fields {
		for _, choice := range field.Values {
			if len(field.Values) < 2 || len(links) == maxChoices {
				break
			}
			if choice == nil && field.Values[0] != nil && len(field.Values) > 2 {
				continue // radio buttons, of which one stays chosen
			}
			var pairs []string
			for i, f := range form.Fields {
				value := f.Values[0]
				if i == changed {
					value = choice
				}
				if value != nil {
					pairs = append(pairs, url.QueryEscape(f.Name)+"="+url.QueryEscape(*value))
				}
			}
			// The site never linked to it, so it is no dead link if it is not there.
			link := crawl.Link{URL: form.Action + "?" + strings.Join(pairs, "&"), Role: crawl.Guess | crawl.Chosen}
			link.Act = act
			links = append(links, link)
		}
	}
	return links
}

package offline

import (
	"fmt"
	"html"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// clientMap adds to the page the <map> that replaces a server-side one, and returns its name, or "" if there is none.
func (d *document) clientMap(ref rewrite.Ref) string {
	key := weburl.Key(ref.URL)
	areas := d.site.options.ImageMaps[key]
	if areas == nil {
		return ""
	}
	name := fmt.Sprintf("map-%08x", weburl.Hash(key))
	if strings.Contains(d.maps.String(), name) {
		return name
	}
	fmt.Fprintf(&d.maps, `<map name="%s" id="%[1]s">`, name)
	for _, area := range areas {
		coords := strings.ReplaceAll(strings.Trim(fmt.Sprint(area.Coords), "[]"), " ", ",")
		href := d.local(rewrite.Ref{Text: area.URL, URL: area.URL, Kind: rewrite.Link})
		fmt.Fprintf(&d.maps, `<area shape="%s" coords="%s" href="%s" alt=""/>`,
			area.Shape, coords, html.EscapeString(href))
	}
	d.maps.WriteString("</map>")
	return name
}

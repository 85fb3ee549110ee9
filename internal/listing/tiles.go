package listing

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// MaxTiles bounds the tiles that are asked for in one layer.
	MaxTiles = 3000
	maxZoom  = 24
	atOnce   = 6
)

// The last three numbers of a path are a tile's zoom and its place, as in /3/4/2.png, /12/4_2.jpg or /3-4-2@2x.png.
var tileAddress = regexp.MustCompile(
	`^([^?]*\D)(0|[1-9]\d?)([/_-])(\d{1,8})([/_-])(\d{1,8})((?:@\dx)?(?:\.\w+)?(?:\?.*)?)$`,
)

// deepZoom is how the Deep Zoom format names its tiles.
const deepZoom = "_files/{z}/{x}_{y}"

type tile struct{ z, x, y int }

// A Layer is a pyramid of tiles, of which a page has loaded some.
type Layer struct {
	// Template is the address of a tile, with {z}, {x} and {y} in it.
	Template string
	seen     []tile
	// The zooms are those that the page showed in any layer, which is as far as its controls would go.
	leastZoom, mostZoom int
}

// Layers finds the layers among the addresses that a page asked for. The evidence is a block of two by two at one zoom.
func Layers(addresses []string) (layers []Layer) {
	seen := map[string][]tile{}
	for _, address := range addresses {
		if parts := tileAddress.FindStringSubmatch(address); parts != nil {
			template := templateOf(parts)
			number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
			if t := (tile{number(2), number(4), number(6)}); t.z <= maxZoom {
				seen[template] = append(seen[template], t)
			}
		}
	}
	least, most := maxZoom, 0
	for _, template := range slices.Sorted(maps.Keys(seen)) {
		if tiles := seen[template]; hasBlock(tiles) {
			layers = append(layers, Layer{Template: template, seen: tiles})
			for _, t := range tiles {
				least, most = min(least, t.z), max(most, t.z)
			}
		}
	}
	for i := range layers {
		layers[i].leastZoom, layers[i].mostZoom = least, most
		if strings.Contains(layers[i].Template, deepZoom) { // a picture ends, and its viewer shows all of it
			layers[i].leastZoom, layers[i].mostZoom = 0, maxZoom
		}
	}
	return layers
}

func hasBlock(tiles []tile) bool {
	has := map[tile]bool{}
	for _, t := range tiles {
		has[t] = true
	}
	return slices.ContainsFunc(tiles, func(t tile) bool {
		return has[tile{t.z, t.x + 1, t.y}] && has[tile{t.z, t.x, t.y + 1}] && has[tile{t.z, t.x + 1, t.y + 1}]
	})
}

func (l Layer) address(t tile) string {
	blanks := strings.NewReplacer("{z}", strconv.Itoa(t.z), "{x}", strconv.Itoa(t.x), "{y}", strconv.Itoa(t.y))
	return blanks.Replace(l.Template)
}

// Fill spreads from the tiles that were seen to their neighbours, above, below and beside, until the server has no
// more. It returns the addresses of those that exist, nearest first, and whether [MaxTiles] ended it.
// It calls exists concurrently.
func (l Layer) Fill(exists func(address string) bool) (addresses []string, isCut bool) {
	asked := map[tile]bool{}
	for ring := l.seen; len(ring) > 0; {
		slices.SortFunc(ring, func(a, b tile) int { return cmp.Or(a.z-b.z, a.x-b.x, a.y-b.y) })
		ring = slices.DeleteFunc(slices.Compact(ring), func(t tile) bool {
			return asked[t] || t.z < 0 || t.z > l.mostZoom || min(t.x, t.y) < 0 ||
				max(t.x, t.y) >= l.width(t.z)
		})
		if room := MaxTiles - len(asked); len(ring) > room {
			ring, isCut = ring[:room], true
		}
		var next []tile
		for batch := range slices.Chunk(ring, atOnce) {
			found := make([]bool, len(batch))
			var asking sync.WaitGroup
			for i, t := range batch {
				asked[t] = true
				asking.Go(func() { found[i] = exists(l.address(t)) })
			}
			asking.Wait()
			for i, t := range batch {
				if found[i] {
					addresses = append(addresses, l.address(t))
					next = append(next, l.leadsTo(t)...)
				}
			}
		}
		ring = next
	}
	return addresses, isCut
}

// width returns how many tiles a zoom can have across.
// A map's world has 2^z, and only the server knows how many more a picture has.
func (l Layer) width(z int) int {
	for _, t := range l.seen {
		if max(t.x, t.y) >= 1<<t.z {
			return 1 << 30
		}
	}
	return 1 << z
}

// leadsTo returns the tiles to try after one that exists. Further out than the page went, only those that cover it are
// tried: they are few, and a reader may zoom out further than we did.
func (l Layer) leadsTo(t tile) []tile {
	if t.z < l.leastZoom {
		return []tile{t.parent()}
	}
	return t.neighbours()
}

func (t tile) parent() tile { return tile{t.z - 1, t.x / 2, t.y / 2} }

func (t tile) neighbours() []tile {
	z, x, y := t.z, t.x, t.y
	return []tile{
		{z, x - 1, y},
		{z, x + 1, y},
		{z, x, y - 1},
		{z, x, y + 1},
		t.parent(),
		{z + 1, 2 * x, 2 * y},
	}
}

// Has reports whether an address is that of one of its tiles.
func (l Layer) Has(address string) bool {
	parts := tileAddress.FindStringSubmatch(address)
	return parts != nil && templateOf(parts) == l.Template
}

func templateOf(parts []string) string {
	return parts[1] + "{z}" + parts[3] + "{x}" + parts[5] + "{y}" + parts[7]
}

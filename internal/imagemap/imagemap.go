// Package imagemap turns server-side image maps into client-side ones, from their map files or by probing the server.
package imagemap

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/textfile"
)

// Area is a region of a picture, in the terms of HTML's <area>. The first that holds a point wins.
type Area struct {
	// Shape is rect, circle, poly or default.
	Shape  string `json:"shape"`
	Coords []int  `json:"coords,omitempty"`
	URL    string `json:"url"`

	base string // what the map file says that URL is relative to
}

var (
	shapes = map[string]string{
		"rect": "rect", "rectangle": "rect", "circ": "circle", "circle": "circle", "poly": "poly", "polygon": "poly",
		"point": "point", "def": "default", "default": "default",
	}
	menuText    = regexp.MustCompile(`\s"[^"]*"`)
	coordinates = regexp.MustCompile(`^[-\d.,()]+$`)
	number      = regexp.MustCompile(`-?\d+(\.\d+)?`)
)

// ReadDir reads a folder's map files, and returns them by their names in lower case.
// A file that does not end in .map is passed over if it is no map.
func ReadDir(dir string) (map[string][]Area, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	maps := map[string][]Area{}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		if areas, err := readFile(filepath.Join(dir, entry.Name())); err == nil {
			maps[name] = areas
		} else if strings.HasSuffix(name, ".map") {
			return nil, err
		}
	}
	if len(maps) == 0 {
		return nil, fmt.Errorf("%s holds no NCSA or CERN map file", dir)
	}
	return maps, nil
}

func readFile(name string) ([]Area, error) {
	lines, err := textfile.Lines(name)
	if err != nil {
		return nil, err
	}
	var areas, points, defaults []Area
	base := ""
	for _, line := range lines {
		if strings.HasPrefix(line.Text, "#") {
			continue
		}
		if words := strings.Fields(line.Text); len(words) > 1 &&
			slices.Contains([]string{"base", "base_uri"}, strings.ToLower(words[0])) {
			base = words[1]
			continue
		}
		area, err := parseLine(line.Text)
		area.base = base
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s, line %d: %w", name, line.Number, err)
		// These are Apache's words for no page.
		case area.Shape == "default" && slices.Contains([]string{"nocontent", "error", "menu", "map", "referer"},
			area.URL):
		case area.Shape == "point":
			points = append(points, area)
		case area.Shape == "default":
			defaults = []Area{area}
		default:
			areas = append(areas, area)
		}
	}
	areas = slices.Concat(areas, cells(points), defaults)
	if len(areas) == 0 {
		return nil, fmt.Errorf("%s has no region", name)
	}
	return areas, nil
}

// parseLine reads NCSA's "rect URL 0,0 9,9" and CERN's "rect (0,0) (9,9) URL".
func parseLine(line string) (Area, error) {
	end := strings.IndexAny(line+" ", " \t(")
	area := Area{Shape: shapes[strings.ToLower(line[:end])]}
	if area.Shape == "" {
		return area, fmt.Errorf("%q is not rect, circle, poly, point or default", line[:end])
	}
	for _, field := range strings.Fields(menuText.ReplaceAllString(line[end:], "")) {
		if strings.HasPrefix(field, "#") && area.URL != "" {
			break
		}
		if strings.Trim(field, "(),") == "" {
			continue
		}
		if !coordinates.MatchString(field) || !number.MatchString(field) {
			area.URL = cmp.Or(area.URL, field)
			continue
		}
		for _, text := range number.FindAllString(field, -1) {
			value, _ := strconv.ParseFloat(text, 64)
			area.Coords = append(area.Coords, int(math.Round(value)))
		}
	}
	switch c, n := area.Coords, len(area.Coords); {
	case area.URL == "":
		return area, errors.New("the region has no address")
	case area.Shape == "circle" && n == 4: // NCSA gives a point on the edge
		area.Coords = []int{c[0], c[1], int(math.Round(math.Hypot(float64(c[2]-c[0]), float64(c[3]-c[1]))))}
	case area.Shape == "poly" && n >= 6 && n%2 == 0:
	case area.Shape == "poly" || n != map[string]int{"rect": 4, "circle": 3, "point": 2}[area.Shape]:
		return area, fmt.Errorf("%d numbers do not describe a %s", n, area.Shape)
	}
	return area, nil
}

// cells gives each point the polygon of the places that are nearest to it, which is what a server does with points.
func cells(points []Area) []Area {
	const far = 10000
	var areas []Area
	for _, p := range points {
		corners := [][2]float64{{0, 0}, {far, 0}, {far, far}, {0, far}}
		for _, q := range points {
			// Negative on p's side of the line halfway to q.
			side := func(c [2]float64) float64 {
				px := float64(p.Coords[0])
				py := float64(p.Coords[1])
				qx := float64(q.Coords[0])
				qy := float64(q.Coords[1])
				return (c[0]-(px+qx)/2)*(qx-px) + (c[1]-(py+qy)/2)*(qy-py)
			}
			var kept [][2]float64
			for i, a := range corners {
				b := corners[(i+1)%len(corners)]
				if side(a) <= 0 {
					kept = append(kept, a)
				}
				if t := side(a) / (side(a) - side(b)); side(a)*side(b) < 0 {
					kept = append(kept, [2]float64{a[0] + t*(b[0]-a[0]), a[1] + t*(b[1]-a[1])})
				}
			}
			corners = kept
		}
		area := Area{Shape: "poly", URL: p.URL, base: p.base}
		for _, c := range corners {
			area.Coords = append(area.Coords, int(math.Round(c[0])), int(math.Round(c[1])))
		}
		areas = append(areas, area)
	}
	return areas
}

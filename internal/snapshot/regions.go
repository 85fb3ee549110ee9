package snapshot

import (
	"cmp"
	"image"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// A Box is a part of a picture.
type Box = photo.Box

func boxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Kind says what happened in a region, or to a text.
type Kind string

// The kinds.
const (
	Inserted Kind = "inserted"
	Removed  Kind = "removed"
	Altered  Kind = "changed"
)

// A Region is one place at which two pictures differ. Where rows were inserted or removed, its box in the other picture
// is a line.
type Region struct {
	Kind   Kind `json:"kind"`
	Before Box  `json:"before"`
	After  Box  `json:"after"`
}

const (
	// Differences are gathered in squares of cell pixels. Squares within reach of each other make one region.
	cell, reach = 8, 24
	// Beyond maxRegions, they are joined however far apart they are.
	maxRegions = 50
)

// regionsOf returns where two pictures differ, from the top down.
func regionsOf(before, after *image.RGBA) []Region {
	al := align(before, after)
	regions := al.bands
	cells := map[int][]image.Rectangle{} // by how far down they have moved
	seen := map[[3]int]bool{}
	al.eachDifference(func(x, y, shift int) {
		if at := [3]int{x / cell * cell, y / cell * cell, shift}; !seen[at] {
			seen[at] = true
			cells[shift] = append(cells[shift], image.Rect(at[0], y, at[0]+cell, at[1]+cell))
		}
	})
	for _, shift := range slices.Sorted(maps.Keys(cells)) {
		for _, box := range merged(cells[shift], reach) {
			regions = append(regions, Region{Altered, boxOf(box), boxOf(box.Add(image.Pt(0, shift)))})
		}
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Compare(a.After[1], b.After[1]) })
	return regions
}

// merged joins the rectangles that come within a distance of each other.
func merged(rectangles []image.Rectangle, distance int) (all []image.Rectangle) {
	for _, r := range rectangles {
		for count := -1; count != len(all); {
			count = len(all)
			all = slices.DeleteFunc(all, func(other image.Rectangle) bool {
				joins := count >= maxRegions || other.Inset(-distance).Overlaps(r)
				if joins {
					r = r.Union(other)
				}
				return joins
			})
		}
		all = append(all, r)
	}
	return all
}

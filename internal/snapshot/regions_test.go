package snapshot

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"
)

// pageOf draws a line of noise for each seed, beside a side bar that does not move. A seed of 1000 or more has one word
// changed.
func pageOf(seeds ...int) *image.RGBA {
	page := image.NewRGBA(image.Rect(0, 0, 400, 30*len(seeds)))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	ink := func(seed int, area image.Rectangle) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for range areaOf(area) / 3 {
			page.Set(area.Min.X+random.IntN(area.Dx()), area.Min.Y+random.IntN(area.Dy()), color.Black)
		}
	}
	for i := range 8 {
		ink(500+i, image.Rect(0, 22*i, 60, 22*i+12))
	}
	for i, seed := range seeds {
		ink(seed%1000, image.Rect(100, 30*i+9, 400, 30*i+21))
		if seed >= 1000 {
			ink(seed, image.Rect(200, 30*i+9, 240, 30*i+21))
		}
	}
	return page
}

func TestRowsAreAlignedFirst(t *testing.T) {
	lines := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	for want, c := range map[string][2][]int{
		"":                              {lines, lines},
		"changed at line 11, 40 wide; ": {lines, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1012}},
		"inserted 30; changed at line 12, 40 wide; ": {lines, {1, 99, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1012}},
		"removed 60; ": {lines, {1, 2, 3, 4, 5, 6, 7, 8, 11, 12}},
	} {
		got := ""
		for _, r := range regionsOf(pageOf(c[0]...), pageOf(c[1]...)) {
			if r.Kind == Altered {
				got += fmt.Sprintf("changed at line %d, %d wide; ", r.After[1]/30, r.After[2])
			} else {
				got += fmt.Sprintf("%s %d; ", r.Kind, max(r.Before[3], r.After[3]))
			}
		}
		if got != want {
			t.Errorf("%v to %v: got %q, want %q", c[0], c[1], got, want)
		}
	}
}

func TestLinesThatLookAlikeAreNotTakenForASideBar(t *testing.T) {
	// As in a table: the lines differ only in their first column.
	table := func(changed int, numbers ...int) *image.RGBA {
		seeds := slices.Repeat([]int{7}, len(numbers))
		if at := slices.Index(numbers, changed); at >= 0 {
			seeds[at] = 1007
		}
		page := pageOf(seeds...)
		draw.Draw(page, image.Rect(100, 0, 160, page.Rect.Dy()), pageOf(numbers...), image.Pt(100, 0), draw.Src)
		return page
	}
	before := table(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)
	for _, changed := range []int{6, 12} {
		regions := regionsOf(before, table(changed, 1, 99, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))
		if len(regions) != 2 || regions[0].Kind != Inserted || regions[1].Before[1]/30 != changed-1 ||
			regions[1].After[1]/30 != changed {
			t.Errorf("a line inserted, and line %d changed: got %v", changed, regions)
		}
	}
}

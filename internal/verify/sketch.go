package verify

// This file compares how a page looks in the copy and as it was stored.
// Words miss a blank canvas or a lost style sheet.

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// cellsAcross cuts a window into cells, each known by its mean colour. Those that are within sameColour are alike.
	cellsAcross, sameColour = 40, 16
	// A page may differ in this share of its window, which leaves room for an advert or a picture of the day.
	sketchTolerance = 0.05
	// moments is how often a page that seems to differ is drawn, to see what in it moves by itself.
	moments = 5
)

// A sketch is the mean red, green and blue of each cell.
type sketch [][3]int

func sketchOf(picture image.Image) sketch {
	size := picture.Bounds().Size()
	side := max(1, size.X/cellsAcross)
	columns := (size.X + side - 1) / side
	cells := make(sketch, columns*((size.Y+side-1)/side))
	for y := range size.Y {
		for x := range size.X {
			r, g, b, _ := picture.At(x, y).RGBA()
			for i, value := range []uint32{r, g, b} {
				cells[y/side*columns+x/side][i] += int(value)
			}
		}
	}
	for i := range cells {
		for c := range cells[i] {
			cells[i][c] /= side * side << 8
		}
	}
	return cells
}

func (s sketch) isAlikeAt(i int, other sketch) bool {
	a, b := s[i], other[i]
	return max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]) < sameColour
}

// changedShare returns the share of the window in which the stored page stood still, and the copy never looked so.
func changedShare(stored, copied []sketch) float64 {
	changed := 0
	for i := range stored[0] {
		isAlike := func(s sketch) bool { return len(s) != len(stored[0]) || stored[0].isAlikeAt(i, s) }
		isSteady := !slices.ContainsFunc(stored, func(s sketch) bool { return !isAlike(s) })
		if isSteady && !slices.ContainsFunc(copied, isAlike) {
			changed++
		}
	}
	return float64(changed) / float64(len(stored[0]))
}

// sketches draws a page at some moments, and returns how it then is. It returns no sketch if the page cannot be drawn.
func (c *Checker) sketches(ctx context.Context, view browser.View, screen browser.Screen, count int) (
	drawn []sketch, look crawl.Look,
) {
	view.Screen = screen
	view.Screen.Coarse = true
	err := c.Browser.Show(ctx, view, func(w *browser.Window) (err error) {
		for drawn = nil; ; {
			picture, err := w.Sketch()
			if err != nil {
				return err
			}
			drawn = append(drawn, sketchOf(picture))
			if len(drawn) == count {
				break
			}
			if err := w.MoveOn(); err != nil {
				return err
			}
		}
		look, err = w.Look()
		return err
	})
	if err != nil {
		return nil, look
	}
	return drawn, look
}

// storedSketches draws a page as it was stored. With several moments, it also draws it as other random numbers make it.
func (c *Checker) storedSketches(ctx context.Context, entry crawl.Entry, screen browser.Screen, count int) []sketch {
	view := c.captured(entry)
	drawn, _ := c.sketches(ctx, view, screen, count)
	view.OwnRandom = true
	for n := 1; n < count && drawn != nil; n++ {
		byChance, _ := c.sketches(ctx, view, screen, 1)
		drawn = append(drawn, byChance...)
	}
	return drawn
}

// examineSketches returns the ways in which a view of the copy looks or loads worse than the stored page: on the
// reader's screen, and on a phone and a dark desktop if the page's scripts tell those apart.
func (c *Checker) examineSketches(
	ctx context.Context, page Page, entry crawl.Entry, view browser.View, expected crawl.Look,
) (problems []Problem) {
	screens := map[string]browser.Screen{"": {}}
	for _, screen := range browser.OtherScreens(expected.ScreenReads) {
		if screen.Touch {
			screens[" on a phone"] = screen
		} else if screen.Dark && screen.Scale == 0 {
			screens[" on a dark desktop"] = screen
		}
	}
	view.OwnRandom = false
	for _, where := range slices.Sorted(maps.Keys(screens)) {
		share := 1.0
		for count := 1; count <= moments && share > sketchTolerance; count += moments - 1 {
			copied, got := c.sketches(ctx, view, screens[where], count)
			c.noteLacked(ctx, page, got)
			for _, link := range got.Lacked {
				if what, isFault := c.failure(ctx, page, link.URL, expected); isFault {
					return []Problem{{Kind: FailedRequest, Page: page.Path, Detail: what + where}}
				}
			}
			// A page may lay itself out before its font has come, and so differ from one load to the next.
			for n := 1; n < count && copied != nil; n++ {
				again, _ := c.sketches(ctx, view, screens[where], 1)
				copied = append(copied, again...)
			}
			share = 0
			if stored := c.storedSketches(ctx, entry, screens[where], count); stored != nil && copied != nil {
				share = changedShare(stored, copied)
			}
		}
		if share > sketchTolerance {
			detail := fmt.Sprintf("%.0f%% of the window%s", 100*share, where)
			return []Problem{{Kind: LooksDifferent, Page: page.Path, Detail: detail}}
		}
	}
	return nil
}

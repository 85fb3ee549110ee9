package snapshot

// This file aligns the rows of two pictures, so that an inserted paragraph does not make all that is below it differ.

import (
	"bytes"
	"hash/maphash"
	"image"
	"slices"
)

const (
	// stripWidth is that of the columns which are judged as one, in pixels.
	stripWidth = 16
	// slack is by how many rows a gap may grow or shrink unremarked. Text that has moved by half a pixel snaps to
	// either side.
	slack = 2
	// Hunks with no more than this many equal runs between them are one: a few rows agree by chance.
	chanceRuns = 3
)

func rowOf(picture *image.RGBA, y int) []byte {
	return picture.Pix[y*picture.Stride:][:4*picture.Rect.Dx()]
}

func stripOf(row []byte, n int) []byte {
	return row[min(len(row), 4*stripWidth*n):min(len(row), 4*stripWidth*(n+1))]
}

// differs reports whether two pixels are further apart than rounding explains. One that a narrower row lacks differs.
func differs(a, b []byte, x int) bool {
	x *= 4
	if x >= len(a) || x >= len(b) {
		return true
	}
	for i := x; i < x+3; i++ {
		if d := int(a[i]) - int(b[i]); max(d, -d) > 4 {
			return true
		}
	}
	return false
}

// standingStrips reports for each strip whether what it shows below the first difference has stayed where it was, as a
// side bar does.
func standingStrips(before, after *image.RGBA) []bool {
	count := (max(before.Rect.Dx(), after.Rect.Dx()) + stripWidth - 1) / stripWidth
	stayed := make([]int, count)
	moved := make([]int, count)
	hasDiffered := false
	for y := 1; y < min(before.Rect.Dy(), after.Rect.Dy()); y++ {
		above, was, is := rowOf(before, y-1), rowOf(before, y), rowOf(after, y)
		hasDiffered = hasDiffered || !bytes.Equal(was, is)
		for n := 0; n < count && hasDiffered; n++ {
			if strip := stripOf(was, n); bytes.Equal(strip, stripOf(above, n)) {
				continue
			} else if bytes.Equal(strip, stripOf(is, n)) {
				stayed[n]++
			} else {
				moved[n]++
			}
		}
	}
	standing := make([]bool, count)
	for n := range standing {
		standing[n] = stayed[n] > moved[n]
	}
	return standing
}

// rows are the hashes of a picture's rows, and the runs of equal ones. Comparing runs keeps blank space from steering
// the alignment.
type rows struct {
	*image.RGBA
	hashes, runs []uint64
	starts       []int // of each run, and then the height
}

func rowsOf(picture *image.RGBA, standing []bool, seed maphash.Seed) rows {
	r := rows{RGBA: picture}
	var sum maphash.Hash
	for y := range picture.Rect.Dy() {
		sum.SetSeed(seed)
		for n, isStanding := range standing {
			if !isStanding {
				_, _ = sum.Write(stripOf(rowOf(picture, y), n))
			}
		}
		r.hashes = append(r.hashes, sum.Sum64())
		if y == 0 || r.hashes[y] != r.hashes[y-1] {
			r.runs = append(r.runs, r.hashes[y])
			r.starts = append(r.starts, y)
		}
	}
	r.starts = append(r.starts, picture.Rect.Dy())
	return r
}

// An alignment pairs the rows of two pictures.
type alignment struct {
	before, after rows
	standing      []bool
	// partners has, for each row before, its row after, or -1 if it was removed.
	partners []int
	// bands are the rows that were inserted or removed.
	bands []Region
}

func align(before, after *image.RGBA) *alignment {
	standing := standingStrips(before, after)
	if !slices.Contains(standing, false) && before.Rect.Dy() != after.Rect.Dy() {
		clear(standing)
	}
	al := alignBeside(before, after, standing)
	if confirmed := al.confirmedStrips(); !slices.Equal(confirmed, standing) {
		return alignBeside(before, after, confirmed)
	}
	return al
}

// confirmedStrips returns the standing strips that fit better where they were than moved with their rows.
// A table's column that repeats one word only seems to stand when a line is inserted.
func (al *alignment) confirmedStrips() []bool {
	if len(al.bands) == 0 {
		return al.standing
	}
	before, after := al.before.RGBA, al.after.RGBA
	lead := make([]int, len(al.standing)) // of staying over moving, in rows that fit
	tally := func(was, is []byte, vote int) {
		for n := range lead {
			if !bytes.Equal(stripOf(was, n), stripOf(is, n)) {
				lead[n] += vote
			}
		}
	}
	for y, partner := range al.partners {
		if partner >= 0 {
			tally(rowOf(before, y), rowOf(after, partner), +1)
		}
	}
	for y := range max(before.Rect.Dy(), after.Rect.Dy()) {
		tally(rowOf(before, min(y, before.Rect.Dy()-1)), rowOf(after, min(y, after.Rect.Dy()-1)), -1)
	}
	confirmed := make([]bool, len(lead))
	for n := range confirmed {
		confirmed[n] = al.standing[n] && lead[n] > 0
	}
	return confirmed
}

// alignBeside aligns the rows by what lies outside the standing strips.
func alignBeside(before, after *image.RGBA, standing []bool) *alignment {
	seed := maphash.MakeSeed()
	al := &alignment{before: rowsOf(before, standing, seed), after: rowsOf(after, standing, seed), standing: standing}
	was, is := al.before.starts, al.after.starts
	var hunks []hunk
	a, b, end := 0, 0, hunk{len(was) - 1, len(was) - 1, len(is) - 1, len(is) - 1}
	for _, h := range append(hunksOf(al.before.runs, al.after.runs), end) {
		for ; a < h.a0; a, b = a+1, b+1 {
			if grown := is[b+1] - is[b] - (was[a+1] - was[a]); max(grown, -grown) > slack {
				hunks = joined(hunks, hunk{a, a + 1, b, b + 1}, chanceRuns)
			}
		}
		a, b = h.a1, h.b1
		if h != end {
			hunks = joined(hunks, h, chanceRuns)
		}
	}
	a, b = 0, 0
	for _, h := range append(hunks, end) {
		for ; a < h.a0; a, b = a+1, b+1 {
			for i := range was[a+1] - was[a] {
				al.partners = append(al.partners, min(is[b]+i, is[b+1]-1))
			}
		}
		al.pair(hunk{was[h.a0], was[h.a1], is[h.b0], is[h.b1]})
		a, b = h.a1, h.b1
	}
	return al
}

// pair lines up the two sides of a hunk of rows by their tops as far as that fits best, and from there by their
// bottoms. What is left between has been inserted or removed.
func (al *alignment) pair(h hunk) {
	count, grown := min(h.a1-h.a0, h.b1-h.b0), h.b1-h.b0-(h.a1-h.a0)
	split := 0
	for i, sum, least := 0, 0, 0; i < count && grown != 0; i++ {
		sum += al.distance(h.a0+i, h.b0+i) - al.distance(h.a1-count+i, h.b1-count+i)
		if sum <= least {
			split, least = i+1, sum
		}
	}
	for i := range h.a1 - h.a0 {
		switch {
		case i < split:
			al.partners = append(al.partners, h.b0+i)
		case i < split-grown:
			al.partners = append(al.partners, -1)
		default:
			al.partners = append(al.partners, h.b0+i+grown)
		}
	}
	band := Region{Inserted, Box{0, h.a0 + split, al.before.Rect.Dx(), max(1, -grown)},
		Box{0, h.b0 + split, al.after.Rect.Dx(), max(1, grown)}}
	if grown < 0 {
		band.Kind = Removed
	}
	if max(grown, -grown) > slack {
		al.bands = append(al.bands, band)
	}
}

// distance counts the pixels in which two rows differ, the standing strips aside.
func (al *alignment) distance(y, partner int) (n int) {
	a, b := rowOf(al.before.RGBA, y), rowOf(al.after.RGBA, partner)
	for x := range len(a) / 4 {
		if !al.standing[x/stripWidth] && differs(a, b, x) {
			n++
		}
	}
	return n
}

// eachDifference calls found with each pixel of the picture before that differs, and with how far down it has moved.
func (al *alignment) eachDifference(found func(x, y, shift int)) {
	before, after := al.before, al.after
	width := max(before.Rect.Dx(), after.Rect.Dx())
	for y, partner := range al.partners {
		if partner < 0 || bytes.Equal(rowOf(before.RGBA, y), rowOf(after.RGBA, partner)) {
			continue
		}
		was := rowOf(before.RGBA, y)
		is := rowOf(after.RGBA, partner)
		inPlace := rowOf(after.RGBA, min(y, after.Rect.Dy()-1))
		hasSnapped := partner != y &&
			slices.Contains(after.hashes[max(0, partner-1):min(len(after.hashes), partner+2)], before.hashes[y])
		for x := range width {
			switch isStanding := al.standing[x/stripWidth]; {
			case !differs(was, is, x):
			case isStanding && differs(was, inPlace, x):
				found(x, y, 0)
			case !isStanding && !hasSnapped:
				found(x, y, partner-y)
			}
		}
	}
}

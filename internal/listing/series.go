package listing

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	word     = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[A-Za-z0-9]+`)
	numbered = regexp.MustCompile(`^([A-Za-z]*)(\d{1,4})$`)
	// faces has the usual names for the six sides of a cube.
	faces = [][]string{
		{"f", "r", "b", "l", "u", "d"},
		{"px", "nx", "py", "ny", "pz", "nz"},
		{"posx", "negx", "posy", "negy", "posz", "negz"},
		{"front", "right", "back", "left", "up", "down"},
	}
)

const (
	blank = "{}"
	// longestGap is how many files in a row may be missing from a numbered run, as when levels were deleted.
	longestGap = 2
	// impossible is a number at which a server that answers every name gives itself away.
	impossible = "99999"
)

// A Series is files whose names differ only in numbers and in the faces of a cube, as L001.json and L002.json do.
type Series struct {
	// Template has {} for each part that differs.
	Template string
	seen     [][]string
}

// SeriesIn returns the series that some addresses may belong to. Code is left out, since its numbers are versions.
func SeriesIn(addresses []string) (all []Series) {
	seen := map[string][][]string{}
	for _, address := range slices.Sorted(slices.Values(addresses)) {
		p := weburl.Split(address)
		named := mediatype.ByExtension(p.Ext())
		isCode := mediatype.IsDisplayed(named) && !mediatype.IsImage(named)
		if p.Ext() == "" || isCode || named == "" && p.Query != "" || mediatype.IsPage(named) {
			continue
		}
		var values []string
		template := word.ReplaceAllStringFunc(strings.TrimSuffix(p.Path, p.Ext()), func(part string) string {
			if found := numbered.FindStringSubmatch(part); found != nil {
				values = append(values, found[2])
				return found[1] + blank
			}
			if facesWith(part) != nil {
				values = append(values, part)
				return blank
			}
			return part
		})
		if values != nil {
			template = p.Origin() + template + p.Ext() + p.Query
			seen[template] = append(seen[template], values)
		}
	}
	for _, template := range slices.Sorted(maps.Keys(seen)) {
		all = append(all, Series{template, seen[template]})
	}
	return all
}

func facesWith(name string) []string {
	if i := slices.IndexFunc(faces, func(six []string) bool { return slices.Contains(six, name) }); i >= 0 {
		return faces[i]
	}
	return nil
}

// IsCube reports whether several tiles of a cube's face were seen.
func (s Series) IsCube() bool {
	isFace := func(value string) bool { return facesWith(value) != nil }
	return len(s.seen) > 1 && len(s.seen[0]) > 2 && slices.ContainsFunc(s.seen[0], isFace)
}

// Fill goes on from the files that were seen until the server has no more. It returns the addresses of those that
// exist, and whether [MaxTiles] ended it. It calls exists concurrently.
func (s Series) Fill(exists func(address string) bool) (addresses []string, isCut bool) {
	f := &filling{Series: s, exists: exists, asked: map[string]bool{}}
	for _, values := range s.seen {
		if _, isDone := f.asked[s.address(values)]; isDone || !f.has(values) {
			continue
		}
		f.walk(f.corner(values), 0)
		f.walks.Wait()
	}
	maps.DeleteFunc(f.asked, func(_ string, isThere bool) bool { return !isThere })
	return slices.Sorted(maps.Keys(f.asked)), f.isCut
}

func (s Series) address(values []string) string {
	address := s.Template
	for _, value := range values {
		address = strings.Replace(address, blank, value, 1)
	}
	return address
}

// A filling is one Fill under way.
type filling struct {
	Series
	exists func(address string) bool
	walks  sync.WaitGroup

	mu    sync.Mutex
	asked map[string]bool
	isCut bool
}

func (f *filling) has(values []string) bool {
	address := f.address(values)
	f.mu.Lock()
	isThere, isKnown := f.asked[address]
	f.isCut = f.isCut || !isKnown && len(f.asked) >= MaxTiles
	isCut := f.isCut
	f.mu.Unlock()
	if isKnown || isCut {
		return isThere
	}
	isThere = f.exists(address)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asked[address] = isThere
	return isThere
}

func with(values []string, i int, value string) []string {
	changed := slices.Clone(values)
	changed[i] = value
	return changed
}

// padded returns a number in the form of another: 8 beside 007 is 008.
func padded(n int, like string) string {
	if len(like) > 1 && like[0] == '0' {
		return fmt.Sprintf("%0*d", len(like), n)
	}
	return strconv.Itoa(n)
}

// corner lowers the inner numbers to the first row and column, which every face and zoom has.
func (f *filling) corner(values []string) []string {
	for i := len(values) - 1; i > 0; i-- {
		own, err := strconv.Atoi(values[i])
		for first := 0; err == nil && first < min(own, 2); first++ {
			if lower := with(values, i, padded(first, values[i])); f.has(lower) {
				values = lower
				break
			}
		}
	}
	return values
}

// walk takes a file that exists, and tries the other values of its part i and of the parts after that.
func (f *filling) walk(values []string, i int) {
	if i == len(values) {
		return
	}
	f.walks.Go(func() { f.walk(values, i+1) })
	visit := func(value string) bool {
		other := with(values, i, value)
		isThere := f.has(other)
		if isThere {
			f.walks.Go(func() { f.walk(other, i+1) })
		}
		return isThere
	}
	own, err := strconv.Atoi(values[i])
	if err != nil {
		for _, face := range facesWith(values[i]) {
			if face != values[i] && !visit(face) {
				return
			}
		}
		return
	}
	gap := 0
	if len(values) == 1 {
		gap = longestGap
		if f.has(with(values, i, impossible)) {
			return
		}
	}
	for _, step := range []int{1, -1} {
		for n, missed := own+step, 0; n >= 0 && missed <= gap; n += step {
			missed++
			if visit(padded(n, values[i])) {
				missed = 0
			}
		}
	}
}

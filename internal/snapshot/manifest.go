// Package snapshot photographs the pages of a store, and compares two sets of pictures.
package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// ManifestName is the file that lists a folder's pictures.
	ManifestName = "manifest.json"
	// Version is the manifest format that this program writes.
	Version = 1
)

// Manifest lists a folder's pictures, in the order of their files.
type Manifest struct {
	Version int    `json:"version"`
	Browser string `json:"browser"`
	// World is the time and place of the pictures. The first release had only the default one, and wrote none.
	World *browser.World `json:"world,omitempty"`
	// Fonts has the machine's fonts for each value of font-family, as in "serif": "DejaVu Serif".
	Fonts map[string]string `json:"fonts,omitempty"`
	Shard Shard             `json:"shard,omitzero"`
	// Incomplete says that a page without a picture may still be on the site.
	Incomplete bool      `json:"incomplete,omitempty"`
	Pictures   []Picture `json:"pictures"`
}

// Picture is one page on one screen.
type Picture struct {
	File     string  `json:"file"`
	URL      string  `json:"url"`
	Title    string  `json:"title"`
	Viewport string  `json:"viewport"`
	Scale    float64 `json:"scale"`
	Dark     bool    `json:"dark,omitempty"`
	Touch    bool    `json:"touch,omitempty"`
	Popup    bool    `json:"popup,omitempty"`
	// State is the name of a scenario, or says what was used to find the state.
	State string `json:"state,omitempty"`
	// Threshold, if set, goes before that of a comparison.
	Threshold *float64 `json:"threshold,omitempty"`
	Width     int      `json:"width"`
	Height    int      `json:"height"`
	SHA256    string   `json:"sha256"`
	// Unstable says that the page would not hold still, and Cut that it was too tall to take whole.
	Unstable bool `json:"unstable,omitempty"`
	Cut      bool `json:"cut,omitempty"`
	// Moving are the parts of an unstable picture that differed from load to load.
	Moving []Box `json:"moving,omitempty"`
	// Unrolled says that the window was made as tall as an inner scroller.
	Unrolled bool `json:"unrolled,omitempty"`
	// Lacks are the files that the page asked for in vain, as in "/wheel.svg: 404".
	Lacks []string `json:"lacks,omitempty"`

	dir string // whose manifest lists it
}

func (p Picture) path() string { return filepath.Join(p.dir, p.File) }

var isPictureName = regexp.MustCompile(`^[\w@-][\w.@-]*\.png$`).MatchString

// ReadManifest reads a folder's manifest. A folder without one has an empty manifest.
func ReadManifest(dir string) (Manifest, error) {
	name := filepath.Join(dir, ManifestName)
	text, err := textfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, nil
	} else if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	err = json.Unmarshal([]byte(text), &m)
	switch {
	case m.Version > Version:
		return m, fmt.Errorf("%s has version %d, and this sitekeep knows only %d; upgrade sitekeep",
			name, m.Version, Version)
	case err != nil:
		return m, fmt.Errorf("%s: %w", name, err)
	case m.Version < 1:
		return m, fmt.Errorf("%s was not written by sitekeep snapshot: it has no version", name)
	}
	for i, p := range m.Pictures {
		m.Pictures[i].dir = dir
		if !isPictureName(p.File) {
			return m, fmt.Errorf("%s names %q, which is not a picture in its folder", name, p.File)
		}
	}
	return m, nil
}

// ReportName is the file in a folder of pictures that a comparison is written to by default.
const ReportName = "report.html"

// lacking returns the files of another manifest that this one does not list.
func (m Manifest) lacking(other Manifest) (files []string) {
	own := m.byFile()
	for _, p := range other.Pictures {
		if own[p.File] == nil {
			files = append(files, p.File)
		}
	}
	return files
}

// replace writes the manifest, and removes the pictures that only the one before it listed.
func (m Manifest) replace(dir string, before Manifest) error {
	m.Version = Version
	slices.SortFunc(m.Pictures, func(a, b Picture) int { return strings.Compare(a.File, b.File) })
	text, _ := json.MarshalIndent(m, "", "  ")
	if err := atomicfile.WriteBytes(filepath.Join(dir, ManifestName), append(text, '\n')); err != nil {
		return err
	}
	for _, file := range m.lacking(before) {
		if err := os.Remove(filepath.Join(dir, file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (m Manifest) byFile() map[string]*Picture {
	index := map[string]*Picture{}
	for i, p := range m.Pictures {
		index[p.File] = &m.Pictures[i]
	}
	return index
}

var (
	plainPath = regexp.MustCompile(`^[a-z0-9][a-z0-9./-]{0,99}$`)
	notPlain  = regexp.MustCompile(`[^A-Za-z0-9.-]`)
	reserved  = regexp.MustCompile(`(?i)^(index$|(con|prn|aux|nul|com\d|lpt\d)\.)`)
)

// fileName depends on nothing but the page's path and query and the screen, and on the host name only if it is not a
// start host. A path that cannot be spelled exactly gets a hash, so that no other page can ever take its name.
func fileName(key string, homes []string, screen browser.Screen) string {
	p := weburl.Split(key)
	place := p.Path[1:] + p.Query
	if !slices.Contains(homes, p.Host) {
		place = p.Hostname() + ":/" + place
	}
	name := notPlain.ReplaceAllString(place, "_")
	switch {
	case place == "":
		name = "index"
	case reserved.MatchString(place):
		name = "_" + name
		fallthrough
	case !plainPath.MatchString(place):
		name = fmt.Sprintf("%s--%08x", strings.TrimLeft(name[:min(len(name), 100)], "."), weburl.Hash(place))
	}
	name += fmt.Sprintf("@%dx%d", screen.Width, screen.Height)
	if screen.Scale != 1 {
		name += fmt.Sprintf("@%gx", screen.Scale)
	}
	if screen.Touch {
		name += "-touch"
	}
	if screen.Dark {
		name += "-dark"
	}
	return name + ".png"
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug returns a few words as part of a file's name. Where it cannot spell them, it has their hash.
func slug(words string) string {
	words = strings.ToLower(words)
	name := strings.Trim(notInSlug.ReplaceAllString(words, "-"), "-")
	if isASCII := len(words) == utf8.RuneCountInString(words); !isASCII || len(name) > 60 || name == "" {
		name = strings.TrimLeft(name[:min(len(name), 50)]+"-"+weburl.Digest(words), "-")
	}
	return name
}

// withState returns the name of a picture of some state of a page, given that of the page itself.
func withState(file, state string) string {
	return strings.TrimSuffix(file, ".png") + "--" + state + ".png"
}

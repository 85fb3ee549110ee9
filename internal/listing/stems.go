package listing

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// coincidence is how many of a field's names may miss, with no hit, before it is taken to name no files.
const coincidence = 20

var (
	stemLike = regexp.MustCompile(`^[^/\\<>:"?*\x00-\x1f]{1,80}$`)
	// fileField matches the start of a field's ID if its key speaks of a file, as "enemyName" and "sprite" do.
	fileField = regexp.MustCompile(`(?i)^(\w+names?|\w*(file|image|picture|sprite|texture|sound|music)s?) `)
	// firstArgument matches as in loadPicture("GameOver").
	firstArgument = regexp.MustCompile(`(\w+)\(["']([\w -]{1,80})["'][,)]`)
	quotedFolder  = regexp.MustCompile(`["']((?:[\w-]+/){2,})["']`)
)

// Stems holds the strings in a game's data, which may name files without their folders and extensions:
// {"battlerName": "slime"} stands for img/enemies/slime.png. The zero Stems is ready for use.
type Stems struct {
	// fields has the strings of each field. One is known by its key and those beside it.
	fields  map[string][]string
	folders []string
}

// A shelf is a folder, with the extension of its files.
type shelf struct{ folder, ext string }

// AddData takes the strings of a body, if it is JSON.
func (s *Stems) AddData(body []byte) {
	var value any
	if json.Unmarshal(body, &value) == nil {
		s.add("", value)
	}
}

func (s *Stems) add(field string, value any) {
	switch value := value.(type) {
	case string:
		if s.fields == nil {
			s.fields = map[string][]string{}
		}
		if stemLike.MatchString(value) {
			s.fields[field] = append(s.fields[field], value)
		}
	case map[string]any:
		keys := slices.Sorted(maps.Keys(value))
		beside := " " + weburl.Digest(strings.Join(keys, " "))
		for _, key := range keys {
			s.add(key+beside, value[key])
		}
	case []any:
		isMixed := slices.ContainsFunc(value, func(item any) bool { _, isNumber := item.(float64); return isNumber })
		for i, item := range value {
			if _, isText := item.(string); isText && isMixed { // as a command's arguments are
				s.add(fmt.Sprint(field, " ", i, " ", len(value)), item)
			} else {
				s.add(field, item)
			}
		}
	}
}

// AddScript takes the folders that a page's script names, and the strings that it gives to each function.
func (s *Stems) AddScript(script []byte, page string) {
	for _, found := range firstArgument.FindAllSubmatch(script, -1) {
		s.add(string(found[1])+"()", string(found[2]))
	}
	for _, found := range quotedFolder.FindAllSubmatch(script, -1) {
		if folder, ok := weburl.Resolve(page, string(found[1])); ok {
			s.folders = append(s.folders, folder)
		}
	}
}

// Fill returns the addresses of the files that exist. It asks for none unless the data names a loaded file that way.
func (s *Stems) Fill(loaded []string, exists func(address string) bool) (addresses []string) {
	shelves := s.shelvesOf(loaded)
	others := s.neighbours(shelves)
	for _, field := range slices.Sorted(maps.Keys(s.fields)) {
		stems := slices.Compact(slices.Sorted(slices.Values(s.fields[field])))
		for _, on := range shelves[field] {
			addresses = append(addresses, on.find(stems, loaded, exists)...)
		}
		for _, on := range others {
			isWorthProbing := fileField.MatchString(field) && !slices.Contains(shelves[field], on)
			if isWorthProbing && exists(on.address(s.fields[field][0])) {
				addresses = append(addresses, on.find(stems, nil, exists)...)
			}
		}
	}
	return addresses
}

// shelvesOf returns, for each field, where the loaded files lie that it names.
func (s *Stems) shelvesOf(loaded []string) map[string][]shelf {
	byStem := map[string][]shelf{}
	for _, address := range slices.Sorted(slices.Values(loaded)) {
		p := weburl.Split(address)
		if ext := path.Ext(p.Name()); ext != "" && p.Ext() != ".js" && p.Ext() != ".json" && p.Ext() != ".css" {
			stem := strings.TrimSuffix(p.Name(), ext)
			byStem[stem] = append(byStem[stem], shelf{p.Origin() + p.Folder(), ext})
		}
	}
	shelves := map[string][]shelf{}
	for field, stems := range s.fields {
		for _, stem := range stems {
			for _, on := range byStem[stem] {
				if !slices.Contains(shelves[field], on) {
					shelves[field] = append(shelves[field], on)
				}
			}
		}
	}
	return shelves
}

// neighbours returns the scripts' folders that lie beside a known shelf, as img/enemies/ does beside img/faces/.
func (s *Stems) neighbours(known map[string][]shelf) (shelves []shelf) {
	parent := func(folder string) string { return path.Dir(strings.TrimSuffix(folder, "/")) }
	extensions := map[string]string{}
	for _, field := range slices.Sorted(maps.Keys(known)) {
		for _, on := range known[field] {
			extensions[parent(on.folder)] = on.ext
		}
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(s.folders))) {
		if ext := extensions[parent(folder)]; ext != "" {
			shelves = append(shelves, shelf{folder, ext})
		}
	}
	return shelves
}

func (on shelf) address(stem string) string { return on.folder + weburl.EscapePath(stem+on.ext) }

func (on shelf) find(stems, loaded []string, exists func(string) bool) (found []string) {
	for i, stem := range stems {
		address := on.address(stem)
		isLoaded := slices.ContainsFunc(loaded, func(other string) bool {
			return weburl.Key(other) == weburl.Key(address)
		})
		if !isLoaded && exists(address) {
			found = append(found, address)
		}
		if found == nil && i >= coincidence {
			break
		}
	}
	return found
}

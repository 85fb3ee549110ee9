package layout

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	hostilePieces = append(strings.Fields(`/ / / / / / a a A a-2 a2 é É e%CC%81 ß ss ſ s K k ı I 한 . ..
		%2e %2F ..%2F %5C %00 %0A %FF %20 %25 : * " < | ? ?a
		.html .HTML .htm .gif .js index index.html index_html con NUL com1 lpt² conin$ ~1 _ _hosts _offline `+
		`.sitekeep images @a %E2%80%AE`),
		strings.Repeat("long", 70), strings.Repeat("한", 90), strings.Repeat("/deep-folder", 100))
	hosts = []string{"h", "h", "h", "h", "h2", "h:81", "con", "[::1]", "h."}
	types = []string{
		mediatype.HTML,
		mediatype.HTML,
		mediatype.XHTML,
		mediatype.Script,
		mediatype.Text,
		mediatype.Binary,
		"image/gif",
	}

	illegal = regexp.MustCompile(`(?i)[\x00-\x1f<>:"\\|?*]|^$|^\.|[. ]$|` +
		`^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)|~\d+(\.[^.]*)?$`)
	shortName = regexp.MustCompile(`^([a-z0-9_-]{1,8}/)*[a-z0-9_-]{1,8}\.[a-z0-9]{1,3}$`)
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// hostileItems draws a site from a few pieces only, so that its names often meet.
func hostileItems(random *rand.Rand) []Item {
	pieces := []string{"/"}
	for range 6 {
		pieces = append(pieces, pick(random, hostilePieces...))
	}
	var items []Item
	for range 40 {
		ref := "http://" + pick(random, hosts...) + "/"
		for range random.IntN(5) {
			ref += pick(random, pieces...)
		}
		address, ok := weburl.Resolve("http://h/", ref)
		key := weburl.NewRequestKey(pick(random, "GET", "GET", "GET", "POST"), address, nil).String()
		if ok && !slices.ContainsFunc(items, func(item Item) bool { return item.Key == key }) {
			item := Item{
				Key: key, Type: pick(random, types...),
				Offered: pick(random, "", "", "../x.exe", "a.b/../c", "a.html"), Yields: random.IntN(10) == 0,
			}
			item.Content = pick(random, "", item.Type+"1", item.Type+"2")
			items = append(items, item)
		}
	}
	items[0].Yields = false
	return items
}

// assigned names a shuffled copy of the items, of which the first is the start.
func assigned(random *rand.Rand, items []Item, options Options) []Item {
	items = slices.Clone(items)
	var shuffled []*Item
	for _, i := range random.Perm(len(items)) {
		shuffled = append(shuffled, &items[i])
	}
	Assign(shuffled, &items[0], options)
	return items
}

// onDisk is written apart from fold, so that a fault there shows.
func onDisk(name string) string {
	return norm.NFD.String(strings.ToLower(strings.ToUpper(norm.NFD.String(name))))
}

func checkLegal(t *testing.T, item Item, scheme Scheme) {
	t.Helper()
	for segment := range strings.SplitSeq(item.Path, "/") {
		if illegal.MatchString(segment) || !utf8.ValidString(segment) || len(segment) > 255 ||
			len(utf16.Encode([]rune(norm.NFD.String(segment)))) > 255 {
			t.Fatalf("%s is at %q, which is illegal or escapes", item.Key, item.Path)
		}
	}
	if top, _, _ := strings.Cut(onDisk(item.Path), "/"); top == Offline || len(item.Path) > 1000 {
		t.Fatalf("%s is at %q, which is reserved or too long", item.Key, item.Path)
	}
	if scheme == Short && item.Path != Index && !shortName.MatchString(item.Path) {
		t.Fatalf("%s is at %q, which is not 8.3", item.Key, item.Path)
	}
}

func checkNames(t *testing.T, items []Item, scheme Scheme) {
	t.Helper()
	files, folders := map[string]Item{}, map[string]string{}
	for _, item := range items {
		if item.Path == "" && item.Yields {
			continue
		}
		checkLegal(t, item, scheme)
		if other, ok := files[onDisk(item.Path)]; ok &&
			(other.Path != item.Path || item.Content == "" || other.Content != item.Content) {
			t.Fatalf("%+v collides with %+v", item, other)
		}
		if onDisk(item.Path) == Index && items[0].Path != Index {
			t.Fatalf("%s took the start's place", item.Key)
		}
		files[onDisk(item.Path)] = item
		for folder := path.Dir(item.Path); folder != "."; folder = path.Dir(folder) {
			if other, ok := folders[onDisk(folder)]; ok && other != folder {
				t.Fatalf("folder %q collides with %q", folder, other)
			}
			folders[onDisk(folder)] = folder
		}
	}
	for folded, folder := range folders {
		if item, ok := files[folded]; ok {
			t.Fatalf("%+v collides with folder %q", item, folder)
		}
	}
}

func TestHostileAddresses(t *testing.T) {
	for _, scheme := range []Scheme{ByURL, Short, Flat} {
		for seed := range uint64(60) {
			t.Run(fmt.Sprint(scheme, "/", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 1))
				options := Options{Scheme: scheme, Homes: []string{"h", "h2"}, CutDirs: pick(random, 0, 0, 1, 3)}
				items := hostileItems(random)

				all := assigned(random, items, options)
				checkNames(t, all, scheme)
				if !slices.Equal(all, assigned(random, items, options)) {
					t.Fatal("the names depend on the order of the items")
				}

				earlier := assigned(random, items[:len(items)/2+1], options)
				later := assigned(random, slices.Concat(earlier, items[len(earlier):]), options)
				checkNames(t, later, scheme)
				for i, item := range earlier {
					if item.Path != "" && later[i].Path != item.Path {
						t.Fatalf("%s moved from %q to %q", item.Key, item.Path, later[i].Path)
					}
				}
			})
		}
	}
}

package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/secret"
)

// storage follows what pages keep in localStorage and sessionStorage.
type storage map[itemID]*item

type itemID struct{ origin, area, key string }

type item struct {
	// values are its first ones, and its last.
	values    []string
	isRemoved bool
}

// maxValues bounds what is remembered of an item that a page writes all the time.
const maxValues = 16

// Stored implements [browser.StorageRecorder].
func (r *Recorder) Stored(origin, area, key, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := itemID{origin, area, key}
	if r.hasSignedOut || r.paused && r.storage[id] != nil {
		return
	}
	var values []string
	if known := r.storage[id]; known != nil {
		values = known.values[:min(len(known.values), maxValues-1)]
	}
	// What is written during a pause is kept only if it is the session.
	put((*map[itemID]*item)(&r.storage), id, &item{values: append(values, value), isRemoved: r.paused})
}

// Removed implements [browser.StorageRecorder].
func (r *Recorder) Removed(origin, area, key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, known := range r.storage {
		if id.origin == origin && id.area == area && (key == "" || key == id.key) && !r.hasSignedOut {
			known.isRemoved = true
		}
	}
}

func (s storage) learn(secrets *secret.Set) {
	byName := func(a, b itemID) int {
		return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.area, b.area), cmp.Compare(a.key, b.key))
	}
	for _, id := range slices.SortedFunc(maps.Keys(s), byName) {
		for _, value := range s[id].values {
			secrets.LearnStored(id.key, value)
		}
	}
}

// addTo gives a session the items that a signed-in person's pages kept. Of an item with a secret it takes the
// first, even if signing out removed it: the requests that were recorded began with that one.
func (s storage) addTo(session *crawl.Session, secrets *secret.Set) {
	for id, known := range s {
		hasSecret := func(value string) bool { return secrets.HideField(id.key, value) != value }
		chosen := slices.IndexFunc(known.values, hasSecret)
		if chosen < 0 && known.isRemoved {
			continue
		} else if chosen < 0 {
			chosen = len(known.values) - 1
		}
		areas := session.Storage[id.origin]
		items := areas[id.area]
		put(&items, secrets.HideText(id.key), secrets.HideField(id.key, known.values[chosen]))
		put(&areas, id.area, items)
		put(&session.Storage, id.origin, areas)
	}
}

package ui

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/store"
)

const maxHistory = 20

// A copyList has the copies that were made or opened here.
// It is a convenience: a copy can always be opened by its folder.
type copyList struct{ file string }

type earlierCopy struct {
	Folder     string    `json:"folder"`
	URL        string    `json:"url"`
	When       time.Time `json:"when"`
	Unfinished bool      `json:"unfinished,omitempty"`
}

// list returns those that still exist, latest first.
func (h copyList) list() []earlierCopy {
	copies := []earlierCopy{}
	if text, err := os.ReadFile(h.file); err == nil {
		_ = json.Unmarshal(text, &copies)
	}
	return slices.DeleteFunc(copies, func(c earlierCopy) bool { return !store.Exists(c.Folder) })
}

// inspected is the list, with how each copy now stands.
func (h copyList) inspected() []earlierCopy {
	copies := h.list()
	for i := range copies {
		if s, err := store.Read(copies[i].Folder); err == nil {
			copies[i].Unfinished, _ = s.IsUnfinished() // opening it says what is wrong
			_ = s.Close()
		}
	}
	return copies
}

func (h copyList) add(folder string, addresses []string) {
	if len(addresses) == 0 {
		return
	}
	others := slices.DeleteFunc(h.list(), func(c earlierCopy) bool { return c.Folder == folder })
	latest := earlierCopy{Folder: folder, URL: withoutUser(addresses[0]), When: time.Now()}
	text, _ := json.Marshal(append([]earlierCopy{latest}, others[:min(len(others), maxHistory-1)]...))
	_ = atomicfile.WriteBytes(h.file, text)
}

var afterHost = regexp.MustCompile(`^(\w+://[^/?#]+|[^/?#]*[^/?#:])[/?#].*`)

// hostsOf returns addresses as they were typed, up to their hosts. The path of a file stays whole.
func hostsOf(addresses []string) (hosts []string) {
	for _, address := range addresses {
		hosts = append(hosts, afterHost.ReplaceAllString(address, "$1/"))
	}
	return hosts
}

package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Shard is one of several parts of a snapshot, counted from 1. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// has goes by the picture's name alone, so that machines agree even if one of them misses a page.
func (s Shard) has(file string) bool {
	return s.Count == 0 || int(uint64(weburl.Hash(file))%uint64(s.Count)) == s.Index-1
}

// readShots reads the manifest of new pictures: of one folder, or of all the shards of a snapshot.
func readShots(dirs []string) (whole Manifest, err error) {
	found := map[Shard]string{}
	whole.Fonts = map[string]string{}
	for _, dir := range dirs {
		m, err := ReadManifest(dir)
		switch {
		case err != nil:
			return whole, err
		case len(m.Pictures) == 0 && m.Shard.Count == 0:
			return whole, fmt.Errorf("%s holds no snapshot: take one with `sitekeep snapshot URL --output %[1]s`", dir)
		case found[m.Shard] != "" || len(found) > 0 && m.Shard.Count != whole.Shard.Count:
			other := cmp.Or(found[m.Shard], dirs[0])
			return whole, fmt.Errorf("%s and %s are not two shards of one snapshot", other, dir)
		}
		found[m.Shard] = dir
		whole.Browser, whole.World, whole.Shard = m.Browser, m.World, m.Shard
		whole.Incomplete = whole.Incomplete || m.Incomplete
		whole.Pictures = append(whole.Pictures, m.Pictures...)
		maps.Copy(whole.Fonts, m.Fonts)
	}
	for i := range whole.Shard.Count {
		if shard := (Shard{i + 1, whole.Shard.Count}); found[shard] == "" {
			return whole, fmt.Errorf("shard %s is missing: give the folders of all shards, after the baseline", shard)
		}
	}
	slices.SortFunc(whole.Pictures, func(a, b Picture) int { return strings.Compare(a.File, b.File) })
	return whole, nil
}

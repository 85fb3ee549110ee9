package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/acts"
)

// leftAlone has, for each kind of act, the addresses and controls that were not used, each with a page that has it.
type leftAlone map[acts.Kind]map[string]string

// add takes what an entry shows to have been left alone.
func (l leftAlone) add(entry capture.Entry) {
	v := entry.Visit
	if v.Act != "" && v.Rule == capture.RuleUnsafe {
		l.put(v.Act, v.URL, v.Via)
	}
	if entry.Response != nil && entry.Response.Uncounted {
		l.put(acts.Statistics, v.URL, v.Via)
	}
	for _, caveat := range v.AllCaveats() {
		if caveat.Kind == capture.LeftAlone {
			l.put(acts.Kind(caveat.Detail), caveat.Subject, v.URL)
		}
	}
}

func (l leftAlone) put(kind acts.Kind, subject, from string) {
	if l[kind] == nil {
		l[kind] = map[string]string{}
	}
	l[kind][subject] = cmp.Or(l[kind][subject], from)
}

// list names each kind once, by its first member.
func (l leftAlone) list() (list List) {
	for _, kind := range slices.Sorted(maps.Keys(l)) {
		first := slices.Min(slices.Collect(maps.Keys(l[kind])))
		reason := kind.Reason()
		if more := len(l[kind]) - 1; more > 0 {
			reason += ", like " + english.Plural(more, "other", "others")
		}
		reason += fmt.Sprintf("; --allow-act %s allows that", kind)
		list.add(Item{URL: first, Reason: reason, From: l[kind][first]})
	}
	return list
}

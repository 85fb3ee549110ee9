package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
)

// warningsOf says what besides the site may explain a difference, or hide one.
func warningsOf(before, after Manifest, hasChanges bool) (warnings []string) {
	if before.Browser != after.Browser {
		warnings = append(warnings, fmt.Sprintf(
			"The baseline was taken with %s and the new pictures with %s, which may draw differently.",
			before.Browser, after.Browser))
	}
	if after.Incomplete {
		warnings = append(warnings, "The new snapshot is incomplete, so a missing page may still be on the site. "+
			"--approve keeps its picture unless a glob names it.")
	}
	var lacks []string
	for _, p := range after.Pictures {
		lacks = append(lacks, p.Lacks...)
	}
	slices.Sort(lacks)
	if len(lacks) > 0 {
		list := strings.Join(shortened(slices.Compact(lacks)), ", ")
		warnings = append(warnings, "Pages were photographed without these files: "+list+".")
	}
	if hasChanges {
		warnings = slices.Concat(warnings, otherWorld(before, after), otherFonts(before, after))
	}
	return warnings
}

func otherWorld(before, after Manifest) (causes []string) {
	if before.World == nil && after.World != nil {
		causes = append(causes,
			"The baseline is from a release that showed pages no mouse, and left their workers the real clock. "+
				"A page that asks about hover or uses a worker may differ for that reason alone.")
	}
	describe := func(m Manifest) string {
		w := cmp.Or(m.World, &browser.World{}).WithDefaults()
		return fmt.Sprintf("%s, in %s and %s", w.Time.Format("2006-01-02 15:04 MST"), w.Zone, w.Locale)
	}
	if was, is := describe(before), describe(after); was != is {
		causes = append(causes, fmt.Sprintf("The baseline was taken at %s, and the new pictures at %s.", was, is))
	}
	return causes
}

func otherFonts(before, after Manifest) []string {
	for _, family := range slices.Sorted(maps.Keys(after.Fonts)) {
		if was, isKnown := before.Fonts[family]; isKnown && was != after.Fonts[family] {
			const format = "The machines have other fonts: %q was drawn with %s, and now with %s. " +
				"Take both snapshots on one kind of machine, such as sitekeep's container."
			return []string{fmt.Sprintf(format, family, was, after.Fonts[family])}
		}
	}
	return nil
}

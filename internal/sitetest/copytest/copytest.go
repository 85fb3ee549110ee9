// Package copytest makes copies for tests, and checks their reports.
// It is apart from sitetest because it imports mirror, so only an external test package below mirror can use it.
package copytest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

// NoBrowser is the setting for a copy that is made without Chrome.
var NoBrowser = mirror.Browser{Mode: "never"}

// Of copies a site into a new folder.
func Of(t *testing.T, address string, options mirror.Options) *mirror.Report {
	t.Helper()
	options.URLs, options.Output = []string{address}, filepath.Join(t.TempDir(), "my copy")
	result, err := mirror.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// WantVerdict checks a report's verdict. Complete stands for Sampled too, since most scripted pages have untried
// controls.
func WantVerdict(t *testing.T, r *mirror.Report, want report.Verdict) {
	t.Helper()
	if r.Verdict != want && (want != report.Complete || !r.Verdict.Passed()) {
		t.Errorf(
			"the verdict is %s, want %s; failed: %v; verification: %+v",
			r.Verdict,
			want,
			r.Of(report.Failed).Items,
			r.Verification,
		)
	}
}

// WantListed checks that a list of a report has exactly some addresses, in any order.
func WantListed(t *testing.T, name string, list report.List, want ...string) {
	t.Helper()
	var got []string
	for _, item := range list.Items {
		got = append(got, item.URL)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s lists %q, want %q", name, got, want)
	}
}

// WantText checks that a text contains every part. The name says in a failure what the text is.
func WantText(t *testing.T, name, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", name, part, text)
		}
	}
}

// WantCounts checks how many GET requests a site got for each path.
func WantCounts(t *testing.T, site *sitetest.Site, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := site.Count("GET " + path); got != want {
			t.Errorf("%s was asked for %d times, want %d", path, got, want)
		}
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Troubles returns all that a report says went wrong or was skipped.
func Troubles(r *mirror.Report) string {
	return strings.Join(r.Summary(true), "\n")
}

package mirror_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestExportRefusesOrLeavesNothing(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>Home"})
	dir, elsewhere := copyOf(t, site.URL, mirror.Options{Browser: noBrowser}).Output, t.TempDir()
	before, fresh := sitetest.Tree(t, dir), filepath.Join(elsewhere, "new")
	for _, options := range []mirror.ExportOptions{
		{Format: "tar", Output: fresh},
		{Format: "zip"},
		{Format: "zip", Output: fresh, Page: site.URL},
		{Format: "text", Output: fresh, Page: site.URL + "/absent"},
		{Format: "pdf", Output: fresh, Browser: noBrowser},
		{Format: "zip", Output: elsewhere},
		{Format: "html", Output: dir},
		{Format: "html", Output: filepath.Join(dir, "index.html"), Page: site.URL},
		{Format: "warc", Output: filepath.Join(dir, ".sitekeep", "ledger.db")},
	} {
		if _, err := mirror.Export(t.Context(), dir, options); !errors.Is(err, mirror.ErrUsage) {
			t.Errorf("%+v: got %v, want wrong usage", options, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range []string{"zip", "warc", "wacz", "html", "pdf", "text"} {
		if _, err := mirror.Export(ended, dir, mirror.ExportOptions{Format: format, Output: fresh}); !errors.Is(err,
			context.Canceled) {
			t.Errorf("%s, interrupted: got %v", format, err)
		}
	}
	if left, _ := os.ReadDir(elsewhere); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	sitetest.WantTree(t, dir, before)
}

package deliver

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sitekeep/sitekeep/internal/store"
)

// refuses expects that these files stop the send, and that the place stays as it is.
func (tr *trial) refuses(names ...string) {
	tr.Helper()
	before := tr.files()
	_, err := tr.send(tr.Context())
	refusal, _ := errors.AsType[InTheWay](err)
	if !slices.Equal(refusal.Files, names) || !maps.Equal(tr.files(), before) {
		tr.Fatalf("got %v after sending %q; want %q in the way", err, tr.arrived, names)
	}
}

func (tr *trial) journalFile() string {
	return must(filepath.Glob(filepath.Join(tr.dir, journalFolder, "*")))[0]
}

func testFilesOfOthers(tr *trial) {
	tr.write("index.html", "<p>mine") // of the same size as the copy's
	tr.write(".htaccess", "theirs")
	tr.write("about.html", tr.site["about.html"])
	tr.refuses(".htaccess", "index.html")
	tr.fails("--overwrite")
	tr.options.Resend = true
	tr.refuses(".htaccess", "index.html")
	tr.options.Resend, tr.options.Overwrite = false, true
	tr.sends(len(tr.site) - 1)

	tr.options.Overwrite = false
	check(os.Remove(tr.journalFile()))
	tr.sends(0)
	tr.change(map[string]string{"about.html": "<p>all about"})
	tr.sends(1)
}

func testFilesChangedThere(tr *trial) {
	tr.sends(len(tr.site))
	tr.write("about.html", "of another size")
	tr.write("z/style.css", "i{}")
	tr.change(map[string]string{"z/style.css": "b{}", "index.html": "<p>new"})
	tr.refuses("about.html", "z/style.css")
	tr.options.Overwrite = true
	tr.sends(3)
}

func testEarlierJournal(tr *trial) {
	tr.sends(len(tr.site))
	var lines []byte
	for name, content := range tr.site {
		lines = fmt.Appendf(lines, "- %q\n%s %[1]q\n", name, store.Digest([]byte(content)))
	}
	lines = append(lines, "- \"index.html\"\n"...) // its last send was cut
	check(os.WriteFile(tr.journalFile(), lines, 0o666))
	tr.change(map[string]string{"about.html": "<p>all about", "index.html": "<p>new"})
	tr.sends(2)
}

func testUnacknowledgedUpload(tr *trial) {
	tr.sends(len(tr.site))
	tr.write("about.html", "second")
	lines := must(os.ReadFile(tr.journalFile()))
	lines = fmt.Appendf(lines, "-%s %q\n", store.Digest([]byte("second")), "about.html")
	check(os.WriteFile(tr.journalFile(), lines, 0o666))
	tr.change(map[string]string{"about.html": "the third"})
	tr.sends(1)
}

func TestAnAccountThatMayNotReadReplacesOnlyWhatItSent(t *testing.T) {
	tr := newTrial(t, ftpServer{unreadable: true}.place(t))
	tr.sends(len(tr.site))
	tr.change(map[string]string{"index.html": "<p>new"})
	tr.sends(1)
	tr.write("new.html", "mine")
	tr.change(map[string]string{"new.html": "ours"})
	tr.refuses("new.html")
}

func TestAFolderIsReadEvenWhereTheSizeAgrees(t *testing.T) {
	tr := newTrial(t, folderPlace(t))
	tr.sends(len(tr.site))
	tr.write("z/style.css", "i{}")
	tr.refuses("z/style.css")
	tr.options.Overwrite = true
	tr.sends(1)
}

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A gallery is a copy with a large picture and an icon, each under two names.
type gallery struct {
	*testing.T
	dir, photo, icon string
}

func newGallery(t *testing.T, flags ...string) gallery {
	g := gallery{T: t, photo: sitetest.Noise(1, 300<<10), icon: sitetest.Noise(2, 3000)}
	site := sitetest.Serve(t, sitetest.Files{
		"/":      "<img src=a.png><img src=b.png><img src=i.png><img src=j.png>",
		"/a.png": g.photo, "/b.png": g.photo, "/i.png": g.icon, "/j.png": g.icon,
	})
	g.dir = copyWithout(t, append(flags, site.URL)...)
	return g
}

func (g gallery) path(name string) string { return filepath.Join(g.dir, name) }

func (g gallery) isLink(name, content string) bool {
	digest := store.Digest([]byte(content))
	file, fileErr := os.Stat(g.path(name))
	body, bodyErr := os.Stat(filepath.Join(g.dir, store.Folder, "bodies", digest[:2], digest))
	copytest.Must(g.T, errors.Join(fileErr, bodyErr))
	return os.SameFile(file, body)
}

func (g gallery) write(name, content string) {
	copytest.Must(g.T, os.MkdirAll(filepath.Dir(g.path(name)), 0o777))
	copytest.Must(g.T, os.WriteFile(g.path(name), []byte(content), 0o666))
}

func (g gallery) rebuild(wantCode int, flags ...string) string {
	g.Helper()
	return expectExit(g.T, wantCode, append([]string{"rebuild", g.dir, "--verify", "none"}, flags...)...)
}

// olderGallery has links that nobody asked for and a store that is open to all, as earlier releases left them.
func olderGallery(t *testing.T) gallery {
	g := newGallery(t, "--hard-links")
	for _, name := range []string{"hard-links", ".gitignore", ".htaccess"} {
		copytest.Must(t, os.Remove(filepath.Join(g.dir, store.Folder, name)))
	}
	copytest.Must(t, os.Chmod(g.path(store.Folder), 0o755))
	return g
}

func TestAnEditChangesOneFile(t *testing.T) {
	older := olderGallery(t)
	moved := filepath.Join(t.TempDir(), "moved.png")
	copytest.Must(t, os.Link(older.path("a.png"), moved))
	older.rebuild(0)
	copytest.Must(t, os.WriteFile(moved, []byte("edited"), 0o666))

	for _, g := range []gallery{newGallery(t), older} {
		target := t.TempDir()
		succeed(t, "send", g.dir, target)
		g.write("a.png", "edited")
		if sitetest.Tree(t, g.dir)["b.png"] != g.photo || sitetest.Tree(t, target)["a.png"] != g.photo {
			t.Error("the edit changed another file")
		}
		g.rebuild(0, "--overwrite")
		if sitetest.Tree(t, g.dir)["a.png"] != g.photo {
			t.Error("the original did not come back")
		}
	}
}

func TestBodiesThatWereSpoiltThroughALink(t *testing.T) {
	g := olderGallery(t)
	linkedIcon := "j.png"
	if g.isLink("i.png", g.icon) {
		linkedIcon = "i.png"
	}
	g.write(linkedIcon, "edited")
	g.write("a.png", "edited")
	wantText(t, g.rebuild(exitIncomplete, "--overwrite"), "Could not be written again: 2 files")
	tree := sitetest.Tree(t, g.dir)
	if tree[linkedIcon] != g.icon || tree["a.png"] != "edited" {
		t.Error("the icon must come back from its twin, and the photo, which has no original, must stay")
	}
	output := filepath.Join(t.TempDir(), "a.warc")
	wantText(t, expectExit(t, exitCannotRun, "export", g.dir, "--format", "warc", "-o", output), "damaged")
}

func TestHardLinksStayUntilTheyAreTurnedOff(t *testing.T) {
	for _, g := range []gallery{newGallery(t), olderGallery(t)} {
		for _, step := range []struct {
			flag string
			want bool
		}{{"--hard-links", true}, {"--names=url", true}, {"--hard-links=false", false}, {"--names=url", false}} {
			g.rebuild(0, step.flag)
			if g.isLink("a.png", g.photo) != step.want {
				t.Errorf("after %s, being a link is not %v", step.flag, step.want)
			}
		}
	}
}

func TestTheStoreKeepsToItself(t *testing.T) {
	older := olderGallery(t)
	older.rebuild(0)
	for _, g := range []gallery{newGallery(t), older} {
		info, err := os.Stat(g.path(store.Folder))
		copytest.Must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
			t.Errorf("the store's mode is %v", info.Mode())
		}
		rules, err := os.ReadFile(g.path(store.Folder + "/.htaccess"))
		copytest.Must(t, err)
		wantText(t, string(rules), "Require all denied")

		copytest.Must(t, exec.Command("git", "-C", g.dir, "init").Run())
		added, err := exec.Command("git", "-C", g.dir, "add", "--dry-run", ".").Output()
		if err != nil || !strings.Contains(string(added), "a.png") || strings.Contains(string(added), store.Folder) {
			t.Errorf("git would %s, %v", added, err)
		}
	}
}

func TestOnlyTheCopyIsShipped(t *testing.T) {
	g, target := newGallery(t), t.TempDir()
	g.write(".git/config", "private")
	g.write("cookies.txt", "private")
	g.write("a.png", "edited")
	copytest.Must(t, os.Remove(g.path("b.png")))
	copytest.Must(t, os.Symlink("cookies.txt", g.path("b.png")))
	wantText(t, succeed(t, "send", g.dir, target), ".git/, cookies.txt", "does not hold them: b.png")
	if wantFiles(t, target, "index.html a.png i.png j.png")["a.png"] != "edited" {
		t.Error("the edit was not sent")
	}
	copytest.Must(t, os.Remove(g.path("b.png")))
	g.rebuild(0)
	said := succeed(t, "export", g.dir, "--format", "zip", "-o", filepath.Join(target, "a.zip"))
	wantText(t, said, "5 files", ".git/, cookies.txt")
}

func TestOtherPeoplesFilesAreReplacedOnlyOnRequest(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	dir, config := copyWithout(t, site.URL), writeFile(t, "keep.toml", "overwrite = true")
	home := writeFile(t, "index.html", "mine")
	said := expectExit(t, exitIncomplete, "send", dir, filepath.Dir(home), "--config", config)
	wantText(t, said, "index.html", "--overwrite")
	expectExit(t, exitIncomplete, "-o", dir, "--overwrite", "--send", filepath.Dir(home))
	sitetest.WantTree(t, filepath.Dir(home), map[string]string{"index.html": "mine"})
	succeed(t, "-o", dir, "--send", filepath.Dir(home), "--send-overwrite")

	for _, format := range [][]string{{"zip"}, {"warc"}, {"wacz"}, {"text", "--page", "/"}, {"html", "--page", "/"}} {
		output := writeFile(t, "thesis", "mine")
		export := append([]string{"export", dir, "--config", config, "-o", output, "--format"}, format...)
		wantText(t, expectExit(t, exitUsage, export...), output, "--overwrite")
		expectExit(t, exitUsage, "-o", dir, "--warc-file", output)
		sitetest.WantTree(t, filepath.Dir(output), map[string]string{"thesis": "mine"})
		succeed(t, append(export, "--overwrite")...)
		succeed(t, export...)
		copytest.Must(t, os.WriteFile(output, []byte("edited"), 0o666))
		expectExit(t, exitUsage, export...)
	}
}

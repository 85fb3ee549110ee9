package deliver

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const rightSecret = "open sesame"

// A place is somewhere to send to, with ways to look at it from behind.
type place struct {
	address string
	config  Config
	wire    *wire // nil for a folder
	files   func() map[string]string
	// write is nil for mail, which gets one archive and cannot be asked about it. Empty content removes the file.
	write func(name, content string)
}

func newPlace(t *testing.T) *place {
	home := t.TempDir()
	for variable, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "SSH_AUTH_SOCK": "", "AWS_SESSION_TOKEN": "", "AWS_REGION": "",
		"AWS_DEFAULT_REGION": "",
	} {
		t.Setenv(variable, value)
	}
	return &place{wire: &wire{}, config: Config{Secret: always(rightSecret)}}
}

func always(secret string) func(string, string) (string, error) {
	return func(string, string) (string, error) { return secret, nil }
}

func (p *place) onDisk(dir string) *place {
	p.files = func() map[string]string { return readTree(os.DirFS(dir)) }
	p.write = func(name, content string) {
		if content == "" {
			check(os.Remove(filepath.Join(dir, name)))
		} else {
			writeTree(dir, map[string]string{name: content})
		}
	}
	return p
}

func folderPlace(t *testing.T) *place {
	p := newPlace(t)
	p.address, p.wire = filepath.Join(t.TempDir(), "www", "site"), nil
	return p.onDisk(p.address)
}

func readTree(tree fs.FS) map[string]string {
	files := map[string]string{}
	// a missing folder is an empty one
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := fs.ReadFile(tree, name)
			files[name] = string(content)
		}
		return nil
	})
	return files
}

func writeTree(dir string, files map[string]string) {
	for name, content := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
}

func noise(seed byte) string {
	content := make([]byte, 4*cutAfter)
	must(rand.NewChaCha8([32]byte{seed}).Read(content))
	return string(content)
}

// A trial is a copy and a place to send it to.
type trial struct {
	*testing.T
	*place
	dir     string
	site    map[string]string
	options Options

	mu       sync.Mutex
	arrived  []string
	connects int
}

func newTrial(t *testing.T, p *place) *trial {
	tr := &trial{T: t, place: p, dir: filepath.Join(t.TempDir(), "example.com"), site: map[string]string{}}
	tr.change(map[string]string{
		"index.html":                  "<p>home",
		"about.html":                  "<p>about",
		"a/index.html":                "<p>a",
		"z/style.css":                 "p{}",
		"z/large.bin":                 noise(1),
		"a/b c/naïve [1] 100%+&#.txt": "odd",
		"empty.txt":                   "",
		".htaccess":                   "Options None",
	})
	writeTree(tr.dir, map[string]string{".sitekeep/ledger.db": "private", "notes.txt": "private"})
	tr.config.Dir = tr.dir
	tr.options = Options{Retries: 2, Zip: func(_ context.Context, w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(tr.site)) {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: name})
			if err != nil {
				return err
			}
			if _, err := io.WriteString(entry, tr.site[name]); err != nil {
				return err
			}
		}
		return archive.Close()
	}}
	return tr
}

func (tr *trial) change(files map[string]string) {
	maps.Copy(tr.site, files)
	writeTree(tr.dir, files)
}

type recorder struct {
	Target
	trial *trial
}

func (r recorder) Put(ctx context.Context, file File, content io.Reader) error {
	err := r.Target.Put(ctx, file, content)
	r.trial.mu.Lock()
	defer r.trial.mu.Unlock()
	if err == nil {
		r.trial.arrived = append(r.trial.arrived, file.Path)
	}
	return err
}

func (tr *trial) send(ctx context.Context) (Progress, error) {
	d, err := Parse(tr.address, tr.config)
	if err != nil {
		return Progress{}, err
	}
	connect := d.connect
	tr.arrived, tr.connects = nil, 0
	d.connect = func(ctx context.Context) (Target, error) {
		target, err := connect(ctx)
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.connects++
		return recorder{target, tr}, err
	}
	tr.options.Files = slices.Sorted(maps.Keys(tr.site))
	return d.Send(ctx, tr.dir, tr.options)
}

// sends expects that so many files go, and that the place then has the whole site and nothing else.
func (tr *trial) sends(want int) {
	tr.Helper()
	files := len(tr.site)
	if tr.write == nil {
		want, files = min(want, 1), 1
	}
	done, err := tr.send(tr.Context())
	if err != nil || done.Sent != want || len(tr.arrived) != want || done.Unchanged != files-want ||
		done.Bytes != done.TotalBytes {
		tr.Fatalf("sent %q, %+v, %v; want %d files", tr.arrived, done, err, want)
	}
	if got := tr.files(); !maps.Equal(got, tr.site) {
		tr.Fatalf("the place has %q, which differ from the site", slices.Sorted(maps.Keys(got)))
	}
}

func (tr *trial) fails(want string) {
	tr.Helper()
	_, err := tr.send(tr.Context())
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
		tr.Fatalf("got %v, want an error with %q and no secret", err, want)
	}
}

// spoils updates a sent site under a fault. The old files must stay, and the next send must mend all.
func (tr *trial) spoils(failingSend func()) {
	tr.Helper()
	tr.sends(len(tr.site))
	before := maps.Clone(tr.site)
	update := map[string]string{"z/large.bin": noise(2), "index.html": "<p>new"}
	tr.change(update)
	failingSend()
	got := tr.files()
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasSuffix(name, ".part") })
	if !maps.Equal(got, before) {
		tr.Fatal("a failed upload changed what visitors see")
	}
	tr.options.OnProgress = nil
	tr.change(update)
	tr.sends(2)
}

func TestConformance(t *testing.T) {
	type kind struct {
		name string
		make func(*testing.T) *place
	}
	for _, k := range []kind{
		{"folder", folderPlace},
		{"ftp", ftpServer{}.place}, {"ftps", ftpServer{secure: true}.place}, {"ftp that will not " +
			"overwrite", ftpServer{timid: true}.place},
		{"sftp", func(t *testing.T) *place { return sftpPlace(t, nil) }},
		{"s3", func(t *testing.T) *place { p, _ := s3Place(t); return p }},
		{"mail", func(t *testing.T) *place { return mailPlace(t, "smtp", 0) }},
		{"mail over TLS", func(t *testing.T) *place { return mailPlace(t, "smtps", 0) }},
	} {
		run := func(name string, test func(*trial)) {
			t.Run(k.name+"/"+name, func(t *testing.T) { test(newTrial(t, k.make(t))) })
		}
		run("only what changed", func(tr *trial) {
			tr.sends(len(tr.site))
			tr.sends(0)
			tr.change(map[string]string{"z/style.css": "b{}", "new/page.html": "<p>new"}) // one keeps its size
			tr.sends(2)
			tr.options.Resend = true
			tr.sends(len(tr.site))
		})
		run("interrupted", func(tr *trial) {
			tr.spoils(func() {
				ctx, cancel := context.WithCancel(tr.Context())
				defer cancel()
				tr.options.OnProgress = func(p Progress) {
					if p.Bytes > 0 {
						cancel()
					}
				}
				if _, err := tr.send(ctx); !errors.Is(err, context.Canceled) {
					tr.Fatal(err)
				}
			})
		})
		if !strings.HasPrefix(k.name, "mail") {
			run("order, and what is there already", func(tr *trial) {
				tr.sends(len(tr.site))
				last := tr.arrived[len(tr.arrived)-3:]
				if !slices.Equal(last, []string{"about.html", "a/index.html", "index.html"}) {
					tr.Errorf("the order was %q", tr.arrived)
				}
				tr.write("z/style.css", "")
				tr.sends(1)
				tr.write("theirs.txt", "theirs")
				delete(tr.site, "about.html")
				if done, err := tr.send(tr.Context()); err != nil || done.Sent != 0 ||
					len(tr.files()) != len(tr.site)+2 {
					tr.Errorf("files were sent or deleted: %+v, %v", done, err)
				}
			})
			run("files of others", testFilesOfOthers)
			run("changed there", testFilesChangedThere)
			run("a journal of an earlier release", testEarlierJournal)
			run("arrived unacknowledged", testUnacknowledgedUpload)
			run("file changed meanwhile", func(tr *trial) {
				tr.spoils(func() {
					once := sync.OnceFunc(func() { writeTree(tr.dir, map[string]string{"z/large.bin": noise(3)}) })
					tr.options.OnProgress = func(Progress) { once() }
					tr.fails("changed while")
				})
			})
		}
		if k.name == "folder" {
			continue
		}
		run("connection lost once", func(tr *trial) {
			tr.wire.cut(1)
			tr.sends(len(tr.site))
			if tr.wire.cutsLeft() != 0 {
				tr.Error("nothing was cut")
			}
		})
		run("connection lost for good", func(tr *trial) {
			tr.spoils(func() {
				tr.wire.cut(100)
				tr.fails("gave up at attempt 3")
				tr.wire.cut(0)
			})
		})
		run("wrong secret", func(tr *trial) {
			tr.config.Secret = always("shut-sesame")
			tr.fails("")
			if len(tr.files()) != 0 || tr.connects != 1 && k.name != "s3" {
				tr.Errorf("%d files arrived, over %d connections", len(tr.files()), tr.connects)
			}
		})
	}
}

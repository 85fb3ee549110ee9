package verify

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// origin is where the copy is taken to lie, so that its references can be resolved. The name never resolves.
const origin = "http://copy.sitekeep.localhost"

// fileCheck is one pass over the files on disk.
type fileCheck struct {
	*Checker
	result *Result
	dir    string   // absolute, with slashes
	exists sync.Map // by absolute path
	asked  map[string]bool
}

// checkFiles finds the files that are gone or changed, and the references to files that are not there.
func (c *Checker) checkFiles(ctx context.Context, result *Result) error {
	dir, err := filepath.Abs(c.Store.Dir())
	if err != nil {
		return err
	}
	f := &fileCheck{Checker: c, result: result, dir: filepath.ToSlash(dir), asked: map[string]bool{}}
	var missing []store.File
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.NumCPU())
	for file, err := range c.Store.Files() {
		if err != nil {
			return err
		}
		result.Files++
		workers.Go(func() error {
			if !f.check(ctx, file) {
				c.mu.Lock()
				defer c.mu.Unlock()
				missing = append(missing, file)
			}
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	for _, file := range missing {
		if !f.asked[file.Path] {
			result.Problems = append(result.Problems, Problem{MissingFile, f.askerOf(file), f.describe(file)})
		}
	}
	result.sort()
	return nil
}

// check reports whether a file is there, and checks its references.
func (f *fileCheck) check(ctx context.Context, file store.File) bool {
	name := path.Join(f.dir, file.Path)
	info, err := os.Stat(name)
	if err != nil || info.Size() == 0 && file.Size > 0 {
		return false
	}
	f.exists.Store(name, true)
	if (info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified) && digestOf(name) != file.Digest {
		f.mu.Lock()
		f.result.Edited = append(f.result.Edited, file.Path)
		f.mu.Unlock()
	}
	mediaType := mediatype.ByExtension(path.Ext(name))
	if f.options.Verbatim || mediaType == mediatype.Script || !rewrite.Parses(mediaType) || info.Size() > f.options.MaxParseSize {
		return true
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return false
	}
	refs, absent := f.absentFrom(name, content, mediaType)
	if len(absent) > 0 && !f.isRewritten(ctx, file) {
		absent = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.result.References += refs
	for _, target := range absent {
		f.asked[target] = true
		f.result.Problems = append(f.result.Problems, Problem{MissingFile, file.Path, target})
	}
	return true
}

// absentFrom counts a document's local references, and returns the paths of those that lead nowhere.
func (f *fileCheck) absentFrom(name string, content []byte, mediaType string) (count int, absent []string) {
	prefix := filepath.ToSlash(filepath.VolumeName(f.dir))
	for _, ref := range rewrite.Parse(content, rewrite.Source{URL: origin + weburl.EscapePath(name[len(prefix):]), ContentType: mediaType}).Refs {
		if ref.Fixed || ref.Kind == rewrite.Mention || !strings.HasPrefix(ref.URL, origin+"/") || strings.Contains(ref.URL, offline.Missing) {
			continue
		}
		count++
		target := prefix + weburl.Unescape(weburl.Split(ref.URL).Path)
		exists, known := f.exists.Load(target)
		if !known {
			_, err := os.Stat(target)
			exists = err == nil
			f.exists.Store(target, exists)
		}
		if relative, _ := filepath.Rel(f.dir, target); !exists.(bool) && !slices.Contains(absent, filepath.ToSlash(relative)) {
			absent = append(absent, filepath.ToSlash(relative))
		}
	}
	return count, absent
}

// isRewritten is false for markup that only a script loads, whose references the offline script maps.
func (f *fileCheck) isRewritten(ctx context.Context, file store.File) bool {
	entry, err := f.Store.Entry(ctx, file.Key)
	return err != nil || entry.Response.Good() == nil || entry.Visit == nil || offline.Rewrites(entry.Response.Good().Type, entry.Visit.Roles)
}

func digestOf(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	digest, _ := store.DigestOf(file)
	return digest
}

// askerOf returns the path of the page through which the crawl came to a file.
func (f *fileCheck) askerOf(file store.File) string {
	entry, _ := f.Store.Entry(context.Background(), file.Key)
	if entry.Visit == nil {
		return ""
	}
	asker, _ := f.Store.NameOf(weburl.Key(entry.Visit.Via))
	return asker
}

func (f *fileCheck) describe(file store.File) string {
	if own, _ := f.Store.NameOf(file.Key); own != "" && strings.HasPrefix(file.Path, layout.Offline+"/") {
		return file.Path + ", which carries " + own + " for scripts"
	}
	return file.Path
}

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
	"unique"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Files are checked this many at a time, so that a large copy's are never all in memory.
const filesPerBatch = 2048

// fileCheck is one pass over the files on disk.
type fileCheck struct {
	*Checker
	result  *Result
	dir     string   // absolute, with slashes
	exists  sync.Map // by absolute path, for the batch
	asked   map[string]bool
	missing []store.File
}

// checkFiles finds the files that are gone or changed, and the references to files that are not there.
func (c *Checker) checkFiles(ctx context.Context, result *Result) error {
	f := &fileCheck{Checker: c, result: result, dir: absolute(c.Store.Dir()), asked: map[string]bool{}}
	var batch []store.File
	for file, err := range c.Store.Files() {
		if err != nil {
			return err
		}
		if batch = append(batch, file); len(batch) == filesPerBatch {
			if err := f.checkBatch(ctx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if err := f.checkBatch(ctx, batch); err != nil {
		return err
	}
	for _, file := range f.missing {
		if !f.asked[file.Path] {
			result.Problems = append(result.Problems, Problem{MissingFile, f.askerOf(file), f.describe(file)})
		}
	}
	result.sort()
	return nil
}

func (f *fileCheck) checkBatch(ctx context.Context, files []store.File) error {
	f.result.Files += len(files)
	f.exists.Clear()
	return parallel.Each(ctx, runtime.NumCPU(), files, func(ctx context.Context, file store.File) error {
		if !f.check(ctx, file) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.missing = append(f.missing, file)
		}
		return nil
	})
}

// check reports whether a file is there, and checks its references.
func (f *fileCheck) check(ctx context.Context, file store.File) bool {
	name := path.Join(f.dir, file.Path)
	info, err := os.Stat(name)
	if err != nil || info.Size() == 0 && file.Size > 0 {
		return false
	}
	f.exists.Store(unique.Make(name), true)
	edited := (info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified) && digestOf(name) != file.Digest
	if edited {
		f.mu.Lock()
		f.result.Edited = append(f.result.Edited, file.Path)
		f.mu.Unlock()
	}
	mediaType := mediatype.ByExtension(path.Ext(name))
	if f.options.Verbatim || mediaType == mediatype.Script || !rewrite.Parses(mediaType) || info.Size() > f.options.MaxParseSize {
		return true
	}
	refs, known := f.Readings.take(file)
	if !known || edited {
		content, err := os.ReadFile(name)
		if err != nil {
			return false
		}
		refs = referencesOf(name, content)
	}
	absent := f.absentFrom(refs)
	if len(absent) > 0 && !f.isRewritten(ctx, file) {
		absent = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.result.References += len(refs)
	for _, target := range absent {
		f.asked[target] = true
		f.result.Problems = append(f.result.Problems, Problem{MissingFile, file.Path, target})
	}
	return true
}

// absentFrom returns the paths, relative to the copy, of the references that lead nowhere.
func (f *fileCheck) absentFrom(refs references) (absent []string) {
	for _, target := range refs {
		exists, known := f.exists.Load(target)
		if !known {
			_, err := os.Stat(target.Value())
			exists = err == nil
			f.exists.Store(target, exists)
		}
		if !exists.(bool) {
			relative, _ := filepath.Rel(f.dir, target.Value())
			absent = append(absent, filepath.ToSlash(relative))
		}
	}
	slices.Sort(absent)
	return slices.Compact(absent)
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

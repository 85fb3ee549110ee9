package verify

import (
	"context"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxKnownPaths bounds the paths that are known to exist or not. The table then starts again.
const maxKnownPaths = 50_000

// fileCheck is one pass over the files on disk. The Checker's lock guards its tables and result.
type fileCheck struct {
	*Checker
	result  *Result
	dir     string // absolute, with slashes
	checked map[string]bool
	exists  map[string]bool
	asked   map[string]bool
	missing []store.File
}

// checkFiles finds the files that are gone or changed, and the references to files that are not there.
func (c *Checker) checkFiles(ctx context.Context, result *Result) error {
	f := &fileCheck{Checker: c, result: result, dir: absolute(c.Store.Dir()), checked: map[string]bool{}, exists: map[string]bool{}, asked: map[string]bool{}}
	if c.Readings != nil {
		err := parallel.Each(ctx, runtime.NumCPU(), c.Readings.list.Take(), func(ctx context.Context, r reading) error {
			file, err := c.Store.File(r.Path)
			if file.Digest == r.Digest {
				f.check(ctx, file, &r)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	err := parallel.Each(ctx, runtime.NumCPU(), c.Store.Files(), func(ctx context.Context, file store.File) error {
		f.check(ctx, file, nil)
		return nil
	})
	result.Files = len(f.checked)
	for _, file := range f.missing {
		if !f.asked[file.Path] {
			result.Problems = append(result.Problems, Problem{MissingFile, f.askerOf(file), f.describe(file)})
		}
	}
	result.sort()
	return err
}

// check looks at a file and its references, once. known is what it held when it was written, or nil.
func (f *fileCheck) check(ctx context.Context, file store.File, known *reading) {
	f.mu.Lock()
	again := f.checked[file.Path]
	f.checked[file.Path] = true
	f.mu.Unlock()
	if again {
		return
	}
	targets, edited, isThere := f.read(file, known)
	absent := slices.DeleteFunc(slices.Clone(targets), f.hasFile)
	if len(absent) > 0 && !f.isRewritten(ctx, file) {
		absent = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !isThere {
		f.missing = append(f.missing, file)
	}
	if edited {
		f.result.Edited = append(f.result.Edited, file.Path)
	}
	f.result.References += len(targets)
	for _, target := range slices.Compact(slices.Sorted(slices.Values(absent))) {
		f.asked[target] = true
		f.result.Problems = append(f.result.Problems, Problem{MissingFile, file.Path, target})
	}
}

// read returns where a file's references lead.
func (f *fileCheck) read(file store.File, known *reading) (targets []string, edited, isThere bool) {
	name := path.Join(f.dir, file.Path)
	info, err := os.Stat(name)
	if err != nil || info.Size() == 0 && file.Size > 0 {
		return nil, false, false
	}
	f.noteFile(file.Path, true)
	edited = (info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified) && digestOf(name) != file.Digest
	switch mediaType := mediatype.ByExtension(path.Ext(name)); {
	case f.options.Verbatim || mediaType == mediatype.Script || !rewrite.Parses(mediaType) || info.Size() > f.options.MaxParseSize:
		return nil, edited, true
	case known != nil && !edited:
		return known.Targets, false, true
	}
	content, err := os.ReadFile(name)
	return referencesOf(f.dir, file.Path, content), edited, err == nil
}

func (f *fileCheck) hasFile(name string) bool {
	f.mu.Lock()
	exists, known := f.exists[name]
	f.mu.Unlock()
	if !known {
		_, err := os.Stat(f.dir + "/" + name)
		exists = err == nil
		f.noteFile(name, exists)
	}
	return exists
}

func (f *fileCheck) noteFile(name string, exists bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.exists) >= maxKnownPaths {
		clear(f.exists)
	}
	f.exists[name] = exists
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

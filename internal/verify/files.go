package verify

import (
	"context"
	"os"
	"path"
	"path/filepath"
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

// fileCheck is one check of the files on disk. The Checker's lock guards its tables and result.
type fileCheck struct {
	*Checker
	result  *Result
	dir     string // absolute, with slashes
	exists  map[string]bool
	unread  []string // the files whose references are still to check
	asked   map[string]bool
	missing []store.File
}

// checkFiles finds the files that are gone or changed, and the references to files that are not there.
func (c *Checker) checkFiles(ctx context.Context, result *Result) error {
	f := &fileCheck{
		Checker: c,
		result:  result,
		dir:     absolute(c.Store.Dir()),
		exists:  map[string]bool{},
		asked:   map[string]bool{},
	}
	if err := parallel.Each(ctx, runtime.NumCPU(), c.Store.Files(), f.find); err != nil {
		return err
	}
	if err := parallel.Each(ctx, runtime.NumCPU(), parallel.Items(f.unread), f.read); err != nil {
		return err
	}
	for _, file := range f.missing {
		if !f.asked[file.Path] {
			problem := Problem{Kind: MissingFile, Page: f.askerOf(file), Detail: f.describe(file)}
			result.Problems = append(result.Problems, problem)
		}
	}
	result.sort()
	return c.reads.Err()
}

// find notes whether a file is there, as it was written.
func (f *fileCheck) find(_ context.Context, file store.File) error {
	name := filepath.Join(f.dir, file.Path)
	info, err := os.Stat(name)
	isWhole := err == nil && (info.Size() > 0 || file.Size == 0)
	digest := file.Digest
	if isWhole && (info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified) {
		digest = digestOf(name)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.result.Files++
	f.exists[file.Path] = err == nil
	if !isWhole {
		f.missing = append(f.missing, file)
		return nil
	}
	if digest != file.Digest {
		f.result.Edited = append(f.result.Edited, file.Path)
	}
	mediaType := mediatype.ByExtension(path.Ext(name))
	if !f.options.Verbatim && mediaType != mediatype.Script && rewrite.Parses(mediaType) &&
		info.Size() <= f.options.MaxParseSize {
		f.unread = append(f.unread, file.Path)
	}
	return nil
}

func (f *fileCheck) read(ctx context.Context, name string) error {
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	if err == nil {
		f.checkReferences(ctx, name, referencesOf(f.dir, name, content))
		return nil
	}
	file, err := f.Store.File(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.missing = append(f.missing, file)
	return err
}

func (f *fileCheck) checkReferences(ctx context.Context, name string, targets []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.result.References += len(targets)
	absent := slices.DeleteFunc(targets, f.hasFile)
	if len(absent) == 0 || !f.isRewritten(ctx, name) {
		return
	}
	slices.Sort(absent)
	for _, target := range slices.Compact(absent) {
		f.asked[target] = true
		f.result.Problems = append(f.result.Problems, Problem{Kind: MissingFile, Page: name, Detail: target})
	}
}

// hasFile needs the lock. A file that we did not write may be the user's.
func (f *fileCheck) hasFile(name string) bool {
	exists, known := f.exists[name]
	if !known {
		_, err := os.Stat(f.dir + "/" + name)
		exists = err == nil
		f.exists[name] = exists
	}
	return exists
}

// isRewritten is false for markup that only a script loads, whose references the runtime maps, and for the XML beside a
// transformed page.
func (f *fileCheck) isRewritten(ctx context.Context, name string) bool {
	file, err := f.Store.File(name)
	f.reads.Add(err)
	entry := f.entry(ctx, file.Key)
	if entry.Rendering != nil && entry.Rendering.Transformed && f.nameOf(file.Key) != name {
		return false
	}
	if entry.Response.Good() == nil || entry.Visit == nil {
		return true
	}
	return offline.Rewrites(entry.Response.Good().Type, entry.Visit.Roles)
}

// digestOf returns "" for a file that cannot be read, which is then listed as changed.
func digestOf(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	digest, err := store.DigestOf(file)
	if err != nil {
		return ""
	}
	return digest
}

// askerOf returns the path of the page through which the crawl came to a file.
func (f *fileCheck) askerOf(file store.File) string {
	entry := f.entry(context.Background(), file.Key)
	if entry.Visit == nil {
		return ""
	}
	return f.nameOf(weburl.Key(entry.Visit.Via))
}

func (f *fileCheck) describe(file store.File) string {
	if own := f.nameOf(file.Key); own != "" && strings.HasPrefix(file.Path, layout.Offline+"/") {
		return file.Path + ", which carries " + own + " for scripts"
	}
	return file.Path
}

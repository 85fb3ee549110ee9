package mirror

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"html/template"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/sitekeep/sitekeep/internal/store"
)

//go:embed report.html
var reportSource string

var reportPage = template.Must(template.New("report").Funcs(template.FuncMap{
	"size": func(n int64) string { return humanize.Bytes(uint64(n)) },
	"jpeg": func(picture []byte) template.URL {
		return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture))
	},
}).Parse(reportSource))

// maxPictured bounds the pages that the report shows side by side.
const maxPictured = 12

type comparison struct {
	Path          string
	Live, Offline []byte
}

// A Section is one of a report's lists, with what it means.
type Section struct {
	Title string `json:"title"`
	// Advice says what to do about it, if anything.
	Advice string `json:"advice,omitempty"`
	// Serious marks what counts against the verdict.
	Serious bool `json:"serious,omitempty"`
	List
}

// Sections returns the report's lists that have something in them, problems first.
func (r *Report) Sections() []Section {
	paths := func(names []string) (list List) {
		for _, name := range names {
			list.add(Item{URL: name})
		}
		return list
	}
	var v Verification
	if r.Verification != nil {
		v = *r.Verification
	}
	var problems List
	for _, problem := range v.Problems {
		problems.add(Item{URL: problem.String()})
	}
	goneAdvice := "They stay in the copy until a run with --prune."
	if r.Pruned > 0 {
		goneAdvice = "They were pruned."
	}
	return slices.DeleteFunc([]Section{
		{"Problems in the copy", "`sitekeep rebuild` writes missing files again; --save frozen keeps a page's look without its scripts.", true, problems},
		{"Could not be fetched", "The same command tries these again.", true, r.Failed},
		{"Need a web server", "Browsers forbid something that these do from disk. Open them through `sitekeep serve`.", false, paths(v.NeedServe)},
		{"Saved without their scripts", "They passed verification only so. --save live keeps their scripts.", false, r.Frozen},
		{"Your own files, left as they are", "Delete one and run `sitekeep rebuild` to get the site's version.", false, paths(r.Conflicts)},
		{"Edited since they were written", "", false, paths(slices.DeleteFunc(slices.Clone(v.Edited), func(name string) bool { return slices.Contains(r.Conflicts, name) }))},
		{"Dead links on the site itself", "", false, r.Dead},
		{"On other sites that did not answer", "", false, r.Unreachable},
		{"Skipped for safety, or as endless", "", false, r.Skipped},
		{"Notes on pages", "", false, r.Notes},
		{"Popups", "", false, r.Popups},
		{"New", "", false, r.New},
		{"Changed", "", false, r.Changed},
		{"Gone from the site", goneAdvice, false, r.Gone},
	}, func(s Section) bool { return s.Count == 0 })
}

// writeReport writes the report as a page in the store's folder. A copy on a read-only disk goes without.
func (j *job) writeReport(ctx context.Context) {
	var pictures []comparison
	for _, page := range j.failing[:min(len(j.failing), maxPictured)] {
		live, offline := j.checker.Pictures(ctx, page)
		pictures = append(pictures, comparison{page.Path, live, offline})
	}
	var page bytes.Buffer
	err := reportPage.Execute(&page, struct {
		*Report
		Pictures []comparison
	}{j.report, pictures})
	root, rootErr := os.OpenRoot(j.report.Output)
	if err != nil || rootErr != nil {
		return
	}
	defer root.Close()
	if name := filepath.Join(store.Folder, "report.html"); root.WriteFile(name, page.Bytes(), 0o666) == nil {
		j.report.ReportFile = filepath.Join(j.report.Output, name)
	}
}

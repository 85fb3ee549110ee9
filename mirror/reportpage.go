package mirror

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"html/template"
	"os"
	"path/filepath"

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

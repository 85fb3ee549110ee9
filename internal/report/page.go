package report

import (
	"bytes"
	_ "embed" // for the page's template
	"encoding/base64"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("report").Funcs(template.FuncMap{
	"size":  size,
	"lines": strings.Lines,
	"jpeg": func(picture []byte) template.URL {
		return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture))
	},
}).Parse(pageSource))

// A Comparison is a problem with JPEGs of the page as it was captured, and as the copy shows it.
type Comparison struct {
	Problem
	Live, Offline []byte
}

// WritePage writes the report as a page that needs no other file.
func (r *Report) WritePage(w io.Writer, pictures []Comparison) error {
	var link string
	if entry, err := filepath.Rel(r.Output, r.Entry); err == nil && r.Entry != "" {
		link = "../" + weburl.EscapePath(filepath.ToSlash(entry))
	}
	folder, err := filepath.Abs(r.Output)
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, struct {
		*Report
		Pictures           []Comparison
		Date, Folder, Link string
	}{r, pictures, time.Now().Format("2 January 2006, 15:04 MST"), folder, link})
}

// SavePage puts the report's page in the store's folder. A copy on a read-only disk goes without.
func (r *Report) SavePage(pictures []Comparison) error {
	var page bytes.Buffer
	if err := r.WritePage(&page, pictures); err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Output)
	if err != nil {
		return err
	}
	defer root.Close()
	if root.WriteFile(PageIn(""), page.Bytes(), 0o666) == nil {
		r.ReportFile = PageIn(r.Output)
	}
	return nil
}

// PageIn returns where the copy in a folder has its last report as a page.
func PageIn(dir string) string { return filepath.Join(dir, store.Folder, "report.html") }

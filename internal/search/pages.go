package search

import (
	"bytes"
	"embed"
	"html/template"
	"net/url"

	"github.com/sitekeep/sitekeep/internal/layout"
)

// The copy's own pages. Their names suit every naming scheme.
const (
	// ResultsPath searches for its parameter q.
	ResultsPath = layout.Offline + "/search.htm"
	// AbsentPath stands in for what only the live site has. See [AbsentFragment].
	AbsentPath = layout.Offline + "/absent.htm"
)

// An Absence is a reason that the page at AbsentPath can give.
type Absence string

// The reasons.
const (
	Cut         Absence = "page"
	Barred      Absence = "robots"
	NotArchived Absence = "archive"
)

// AbsentFragment returns what tells the page at AbsentPath which address it stands for, and why.
func AbsentFragment(why Absence, address string) string {
	return "#" + url.Values{string(why): {address}}.Encode()
}

var (
	//go:embed bundle/results.js
	resultsScript string
	//go:embed page/absent.js
	absentScript string
	//go:embed page/*.html
	files embed.FS
	pages = template.Must(template.ParseFS(files, "page/*.html"))
)

// Site is what the copy's own pages show of it. Its references are relative to those pages.
type Site struct {
	Title, Home string
	Sheets      []string
	HasSearch   bool
}

// Results returns the page for ResultsPath.
func (s Site) Results() []byte {
	return s.page("Search", "results.html", resultsScript)
}

// Absent returns the page for AbsentPath.
func (s Site) Absent() []byte { return s.page("Not in this copy", "absent.html", absentScript) }

func (s Site) page(heading, name, code string) []byte {
	var out bytes.Buffer
	// it is fixed
	_ = pages.ExecuteTemplate(&out, name, map[string]any{"Site": s, "Heading": heading, "Code": template.JS(code)})
	return out.Bytes()
}

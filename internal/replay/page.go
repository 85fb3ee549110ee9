package replay

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Page tells the runtime about its page. runtime/page.js describes the fields.
type Page struct {
	URL        string            `json:"url"`
	Base       string            `json:"base,omitempty"`
	Was        map[string]string `json:"was,omitempty"`
	Table      Table             `json:"table,omitempty"`
	ImportMaps []string          `json:"importMaps,omitempty"`
	ForWorkers []string          `json:"forWorkers,omitempty"`
	Cookies    []string          `json:"cookies,omitempty"`
	Storage    map[string]string `json:"storage,omitempty"`
	Language   string            `json:"language,omitempty"`
	Seeds      int               `json:"seeds,omitempty"`
	Live       bool              `json:"live,omitempty"`

	// Early are the answers that must be there before the page's own scripts run.
	Early []string `json:"-"`
	// Specifiers are the modules that its own markup names: bare names, and results of [Specifier].
	Specifiers []string `json:"-"`
	IsXML      bool     `json:"-"`
	// Scripts are the paths of further scripts of ours, to run before the page's own.
	Scripts []string `json:"-"`
}

// Tags returns the elements that load the runtime. relative gives the page's reference to a path in the copy.
func (p Page) Tags(relative func(path string) string) string {
	open := "<script"
	if p.IsXML {
		open += ` xmlns="http://www.w3.org/1999/xhtml"`
	}
	quoted := strings.NewReplacer("&", "&amp;", "'", "&#39;").Replace(asciiJSON(p))
	tags := fmt.Sprintf(`%s src="%s" data-page='%s'></script>`, open, html.EscapeString(relative(scriptPath)), quoted)
	for _, id := range p.Early {
		tags += fmt.Sprintf(`%s src="%s"></script>`, open, html.EscapeString(relative(AnswerPath(id))))
	}
	for _, path := range p.Scripts {
		tags += fmt.Sprintf(`%s src="%s"></script>`, open, html.EscapeString(relative(path)))
	}
	if len(p.Specifiers) > 0 {
		tags += open + ">__sk.modules(" + asciiJSON(p.Specifiers) + ")</script>"
	}
	return tags
}

// Specifier returns what a page's own import of an address names. The runtime maps it, and unmapped it cannot reach the
// network.
func Specifier(address string) string { return "sitekeep:" + weburl.WithoutFragment(address) }

// ModuleSource returns the src of a module script that imports an address.
func ModuleSource(address string) string {
	return "data:text/javascript," + url.PathEscape("import"+asciiJSON(Specifier(address)))
}

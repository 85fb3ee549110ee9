package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/shell"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// form is the start screen, as typed.
type form struct {
	URL, Folder, Scope, Depth, Keyword, Accept, Reject, Cookies, Save, Flags string
	Way                                                                      way
	// Confirmed allows a folder that holds a copy from another address.
	Confirmed bool
	// Ask is the link-by-link mode.
	Ask bool
}

func (f form) options(settings Settings) (mirror.Options, error) {
	address := expanded(f.URL)
	if address == "" {
		return mirror.Options{}, errors.New("type the address of the site to copy")
	}
	folder, err := config.FolderFor(address)
	if err != nil {
		return mirror.Options{}, err
	}
	for n, name := 2, folder; otherSiteIn(folder, address) != ""; n++ {
		folder = fmt.Sprint(name, "-", n)
	}
	output := pathOf(cmp.Or(strings.TrimSpace(f.Folder), folder))
	return f.over(mirror.Options{URLs: []string{address}, Output: output}, settings)
}

// over changes the options that the form has values for. So an earlier copy keeps the rest of its own.
func (f form) over(o mirror.Options, settings Settings) (_ mirror.Options, err error) {
	o.Scope.Reach = cmp.Or(crawl.Reach(f.Scope), o.Scope.Reach)
	o.Scope.Keyword = cmp.Or(strings.TrimSpace(f.Keyword), o.Scope.Keyword)
	o.Network.CookieFile = cmp.Or(pathOf(f.Cookies), o.Network.CookieFile)
	o.Copy.Save = cmp.Or(f.Save, o.Copy.Save)
	if types := listOf(f.Accept); len(types) > 0 {
		o.Scope.Accept = types
	}
	if types := listOf(f.Reject); len(types) > 0 {
		o.Scope.Reject = types
	}
	if dated := (mirror.Options{URLs: []string{expanded(f.URL)}}).WithArchivesNamed(); !dated.At.IsZero() {
		o.At = dated.At
	}
	if depth := strings.TrimSpace(f.Depth); depth != "" {
		o.Scope.MaxDepth, err = strconv.Atoi(depth)
		if err != nil || o.Scope.MaxDepth < 0 {
			return o, errors.New("the depth must be a whole number of links, or empty for no limit")
		}
		if o.Scope.MaxDepth == 0 {
			o.Scope.Reach = crawl.ReachPage
		}
	}
	o = settings.applyTo(o)
	return o, settings.amend(&o, f.Flags)
}

func listOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// expanded returns what was typed or pasted without its quotes, and with ~ for the home folder as in a shell.
func expanded(typed string) string {
	typed = strings.Trim(strings.TrimSpace(typed), `"`)
	home, err := os.UserHomeDir()
	if err == nil && (typed == "~" || strings.HasPrefix(filepath.ToSlash(typed), "~/")) {
		return home + typed[1:]
	}
	return typed
}

// pathOf returns the absolute path that was typed, or "" if none was.
func pathOf(typed string) string {
	typed = expanded(typed)
	if typed == "" {
		return ""
	}
	absolute, _ := filepath.Abs(typed)
	return cmp.Or(absolute, typed)
}

type description struct {
	Command string `json:"command"`
	Folder  string `json:"folder"`
	// Updates says that the folder holds a copy from the same address.
	Updates bool `json:"updates"`
}

// describe returns the command line that does the same, and the folder. Both are empty while the form is not valid.
func (f form) describe(settings Settings) description {
	flags := strings.TrimSpace(f.Flags)
	f.Flags = "" // half of one may have been typed
	o, err := f.options(settings)
	if err != nil {
		return description{}
	}
	words := []string{"sitekeep"}
	depth := ""
	if o.Scope.MaxDepth > 0 {
		depth = strconv.Itoa(o.Scope.MaxDepth)
	}
	for _, flag := range [][2]string{
		{"--output", o.Output}, {"--scope", string(o.Scope.Reach)}, {"--max-depth", depth},
		{"--keyword", o.Scope.Keyword},
		{"--accept", strings.Join(o.Scope.Accept, ",")}, {"--reject", strings.Join(o.Scope.Reject, ",")},
		{"--cookies", o.Network.CookieFile}, {"--save", o.Copy.Save},
	} {
		if flag[1] != "" {
			words = append(words, flag[0], shell.Quote(flag[1]))
		}
	}
	if flags != "" {
		words = append(words, flags)
	}
	address := withoutUser(o.URLs[0])
	// The command leaves the password out. With --user, it asks for it.
	if user := userName.FindStringSubmatch(o.URLs[0]); user != nil && address != o.URLs[0] {
		words = append(words, "--user", shell.Quote(weburl.Unescape(user[1])))
	}
	if strings.HasPrefix(address, "-") {
		words = append(words, "--")
	}
	updates := store.Exists(o.Output) && otherSiteIn(o.Output, address) == ""
	return description{strings.Join(append(words, shell.Quote(address)), " "), o.Output, updates}
}

var userName = regexp.MustCompile(`^(?:\w+://)?([^:@/]*)`)

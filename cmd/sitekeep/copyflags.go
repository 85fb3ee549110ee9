package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// copyFlags say how the copy is written.
type copyFlags struct {
	copy      *mirror.Copy
	cutDirs   int
	hardLinks bool
}

const copyGroup = "How the copy is written"

func (c *copyFlags) define(command *cobra.Command, bound *mirror.Copy) {
	c.copy = bound
	// A copy keeps its redirects if the list is nil, so an empty list is what ends them.
	redirects := repeatable{parsed: parsed{"SRC:DST", c.addRedirect}}
	redirects.clear = func() { bound.Redirects = []config.Redirect{} }
	group(command, copyGroup, func(f *pflag.FlagSet) {
		choiceVar(f, &c.copy.Save, "save", "auto|live|frozen",
			"live keeps scripts; frozen is the page as shown, without them; "+
				"auto (the default) freezes only pages that show nothing live")
		choiceVar(f, &c.copy.Names, "names", "url|8.3|flat",
			"how files are named (default: url, or as the copy already is)")
		choiceVar(f, &c.copy.Search, "search", "auto|always|never",
			"give the copy a search of its own; auto (the default) does where the site's box needs its server")
		f.IntVarP(&c.cutDirs, "cut-dirs", "c", 0, "drop the first `N` folders of each path")
		f.VarP(clearable(redirects), "redirect", "R",
			"put the file or folder at path SRC in DST, which is not under --dest; none undoes it (repeatable)")
		f.Var(clearable(repeated("FROM:TO", &c.copy.ConvertImages)), "convert-images",
			"write still pictures in another of gif, png and jpeg, as in gif:jpeg; none undoes it (repeatable)")
		f.Var(clearable(repeated("SELECTOR", &c.copy.Hide)), "hide", "hide what matches in the copy (repeatable)")
		f.BoolVar(&c.copy.NoFlash, "no-flash", false, "leave Flash movies as they are, with no player")
		f.StringVar(&c.copy.Ruffle, "ruffle", "", "take the Flash player from `DIR`, which holds "+flash.Package)
		f.BoolVar(&c.copy.Annotate, "annotate", false, "record in each page its address and the date")
		f.BoolVar(&c.hardLinks, "hard-links", false,
			"save room by linking large files to the store, where an edit spoils the original; false undoes it")
		f.BoolVar(&c.copy.Overwrite, "overwrite", false,
			"replace files that are in the way of the copy's, and those that you edited")
	})
}

func (c *copyFlags) addRedirect(text string) error {
	if strings.EqualFold(text, "none") {
		c.copy.Redirects = []config.Redirect{}
		return nil
	}
	i := strings.LastIndexByte(text, ':')
	if i <= 0 || i == len(text)-1 {
		return errors.New("give a path on the site and a place for it, as in images:shared/images")
	}
	from, to := text[:i], text[i+1:]
	if !filepath.IsLocal(to) {
		return errors.New("its DST must be a relative path that does not lead upwards")
	}
	if address, ok := weburl.Parse(from); ok {
		from = weburl.Split(address).Path
	}
	c.copy.Redirects = append(c.copy.Redirects, config.Redirect{From: weburl.Unescape(from), To: to})
	return nil
}

// resolve completes the options that the flags are bound to.
func (c *copyFlags) resolve(command *cobra.Command) {
	given := command.Flags().Changed
	if given("cut-dirs") {
		c.copy.CutDirs = &c.cutDirs
	}
	if given("hard-links") {
		c.copy.HardLinks = &c.hardLinks
	}
	if given("convert-images") && len(c.copy.ConvertImages) == 0 {
		c.copy.ConvertImages = []string{"none"}
	}
	convertsImages := given("convert-images") && !slices.Equal(c.copy.ConvertImages, []string{"none"})
	if given("save") || given("annotate") && c.copy.Annotate || convertsImages { // each needs converted pages
		c.copy.Verbatim = false
	}
}

// applyDest is for --dest, with which the places of redirects start at the current directory, and not in the copy.
func applyDest(command *cobra.Command, options *mirror.Options, dest string) error {
	if dest == "" {
		return nil
	}
	if options.Output != "" {
		return config.Usagef("--dest and --output both name the folder of the copy: give one")
	}
	if !filepath.IsLocal(dest) {
		return config.Usagef("--dest must lie below the current directory; --output takes any folder")
	}
	options.Output = dest
	if !command.Flags().Changed("redirect") { // stored ones already start in the copy
		return nil
	}
	for i, r := range options.Copy.Redirects {
		options.Copy.Redirects[i].To, _ = filepath.Rel(dest, r.To) // both are local
	}
	return nil
}

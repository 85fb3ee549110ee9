package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/mirror"
	"github.com/sitekeep/sitekeep/rewrite"
)

// crawlFlags say what is fetched and how. Every command that crawls has them.
type crawlFlags struct {
	options mirror.Options
	reach   string
	explore bool

	inputFile, scriptFile string
}

const (
	scopeGroup   = "What is copied"
	browserGroup = "The browser"
	networkGroup = "Manners and access"
	archiveGroup = "From an archive"
	limitsGroup  = "Limits"
)

func (c *crawlFlags) defineMain(f *pflag.FlagSet) {
	choiceVar(f, &c.reach, "scope", "page|folder|host|domain|any",
		"how far links are followed (default: folder, which is at or below the start address)")
	f.IntVar(&c.options.Scope.MaxDepth, "max-depth", 0,
		"follow at most `N` links from a start page (default: any number)")
}

func (c *crawlFlags) define(command *cobra.Command) {
	o := &c.options
	group(command, scopeGroup, func(f *pflag.FlagSet) {
		f.StringVar(&c.inputFile, "input-file", "", "a `FILE` of start addresses, one to a line")
		f.Var(clearable(repeated("GLOB", &o.Scope.Include)), "include",
			"follow only links that match, such as '/docs/*' (repeatable)")
		f.Var(clearable(repeated("GLOB", &o.Scope.Exclude)), "exclude",
			"fetch nothing that matches, such as '*?sort=*' (repeatable)")
		f.Var(clearable(list("LIST", &o.Scope.Accept)), "accept",
			"keep only these file names or types, such as '*.pdf,image/*'; pages are still read for links")
		f.Var(clearable(list("LIST", &o.Scope.Reject)), "reject",
			"keep none of these file names or types")
		f.Var(clearable(list("LIST", &o.Scope.Domains)), "domains",
			"besides the start hosts, ask only these domains, and follow links to them")
		f.Var(clearable(list("LIST", &o.Scope.SameSite)), "same-site",
			"take these hosts, such as a former domain, as this site, and ask the site for their addresses")
		f.StringVar(&o.Scope.Keyword, "keyword", "", "keep and follow only pages whose visible text has `TEXT`")
		f.BoolVar(&o.Scope.NoSitemap, "no-sitemap", false, "do not take sitemaps as further start points")
		f.BoolVar(&o.Scope.NoCut, "no-cut", false,
			"follow every link, even where others of its shape have brought nothing new")
		f.Var(clearable(repeated("SHAPE", &o.Scope.KeepShapes)), "keep-shape",
			"never cut this shape, as the summary names it, or this address glob (repeatable)")
		f.Var(clearable(repeated("KIND|GLOB", &o.Scope.AllowActs)), "allow-act",
			"request what is left alone since it seems to act: "+
				"a kind, as the summary names it, or an address glob (repeatable)")
		f.BoolVar(&o.Scope.KeepTrackers, "keep-trackers", false, "also fetch other sites' adverts and trackers")
		f.IntVar(&o.MaxPages, "max-pages", 0, "stop after `N` pages; the same command goes on from there")
		f.Var(duration(&o.MaxTime), "max-time", "stop after this long; the same command goes on from there")
	})
	group(command, browserGroup, func(f *pflag.FlagSet) {
		choiceVar(f, &o.Browser.Mode, "browser", "auto|always|never",
			"which pages Chrome renders (default: auto, which is all that can run something)")
		defineChrome(f, &o.Browser)
		f.BoolVar(&c.explore, "explore", true,
			"scroll, hover, click and type to find what only a reader would load; "+
				"with credentials, clicks only if given")
		f.IntVar(&o.Browser.MaxActions, "max-actions", 0, "explore one page with at most `N` actions (default 500)")
		f.Var(clearable(repeated("GLOB", &o.AllowPost)), "allow-post",
			"let exploring send POSTs to what matches, such as '/api/list*' (repeatable)")
		f.StringVar(&c.scriptFile, "script", "", "run the JavaScript in `FILE` on each page once it has loaded")
		f.VarP(clearable(several("NAME:ARG:FETCH", &o.Rules, c.addRule)), "parse-js", "S",
			"treat argument ARG (0 for all) of the script function NAME as an address, "+
				"fetched if FETCH is 1 (repeatable)")
	})
	group(command, archiveGroup, func(f *pflag.FlagSet) {
		f.Var(clearable(repeated("ARCHIVE", &o.From)), "from",
			"copy from a WARC, ARC, WACZ or HAR file, a folder of them, or a web archive (repeatable)")
		f.Var(parsed{"DATE", c.setDate}, "at",
			"take the capture of each address that is nearest to `DATE` (default: the latest good one)")
		f.BoolVar(&o.FillGaps, "fill-gaps", false, "ask the live site for what the archives lack")
		f.Var(clearable(repeated("ARCHIVE", &o.FillFrom)), "fill-from",
			"take a live site's dead files from a file or a web archive (repeatable)")
	})
	n := &o.Network
	group(command, networkGroup, func(f *pflag.FlagSet) {
		f.IntVar(&n.Parallel, "parallel", 0, "open `N` connections per host (default 6)")
		f.BoolVar(&n.NoRobots, "no-robots", false, "ignore robots.txt")
		f.BoolVar(&n.StrictRobots, "strict-robots", false, "apply robots.txt also to what pages need to display")
		f.Var(duration(&n.Wait), "wait", "leave this long between requests to a host")
		f.BoolVar(&n.RandomWait, "random-wait", false, "vary --wait from half to one and a half times")
		f.StringVar(&n.UserAgent, "user-agent", "", "introduce ourselves as `TEXT`")
		c.defineCredentials(f)
		c.defineTrust(f)
	})
	limits := crawl.Limits{}.WithDefaults()
	group(command, limitsGroup, func(f *pflag.FlagSet) {
		f.Var(duration(&n.Timeout), "timeout", "how long a server may send next to nothing (default 30s)")
		f.Var(size(&n.MaxSize), "max-size",
			"the largest file (default 64GiB, or 512MiB if it is compressed or announces no length)")
		f.Var(size(&o.Limits.MaxParseSize), "max-parse-size",
			"the largest document that is read for references (default 64MiB)")
		f.IntVar(&o.Limits.MaxURLLength, "max-url-length", limits.MaxURLLength, "the longest address, in `BYTES`")
		f.IntVar(&o.Limits.MaxNesting, "max-nesting", limits.MaxNesting,
			"at most `N` frames, popups, imports or redirects inside each other")
		f.IntVar(&o.Limits.MaxRepeats, "max-repeats", limits.MaxRepeats,
			"a part of an address may come `N` times in a row")
		f.IntVar(&o.Limits.MaxChain, "max-chain", limits.MaxChain,
			"follow `N` links in a row that differ only in their numbers")
	})
}

func (c *crawlFlags) defineCredentials(f *pflag.FlagSet) {
	n := &c.options.Network
	headers := repeatable{parsed: parsed{"'NAME: VALUE'", c.addHeader}, clear: func() { n.Header = nil }}
	f.Var(clearable(headers), "header", "send a header to the start hosts (repeatable)")
	f.StringVar(&n.User, "user", "",
		"sign in as `NAME` by HTTP Basic, Digest or FTP, with SITEKEEP_PASSWORD or a prompt")
	f.StringVar(&n.CookieFile, "cookies", "", "a `FILE` of cookies in Netscape's format or as JSON from a browser")
	f.StringVar(&n.CACertFile, "ca-cert", "", "also trust the certificates in a PEM `FILE`")
}

func (c *crawlFlags) defineTrust(f *pflag.FlagSet) {
	n := &c.options.Network
	f.BoolVar(&n.Insecure, "insecure", false, "do not check certificates")
	f.BoolVar(&n.OldTLS, "old-tls", false, "also accept TLS 1.0 and 1.1, and weak ciphers")
	f.BoolVar(&n.AllowPrivate, "allow-private", false,
		"let any site lead to loopback, private and link-local addresses")
}

func defineChrome(f *pflag.FlagSet, b *mirror.Browser) {
	f.StringVar(&b.Path, "chrome", "",
		"the `PATH` of the headless shell, Chrome, Chromium or Edge (default: looked for)")
	defineNoSandbox(f)
	f.Var(duration(&b.PageTimeout), "page-timeout",
		"how long a page may hang; it is explored for three times that (default 20s)")
}

// defineNoSandbox adds a flag that sets the variable, which every browser that this process starts goes by.
func defineNoSandbox(f *pflag.FlagSet) {
	usage := "run Chrome without its sandbox where it cannot have one, for sites that you trust; " +
		"or set " + browser.NoSandboxVariable + "=1"
	f.BoolFunc("no-sandbox", usage, func(value string) error { return os.Setenv(browser.NoSandboxVariable, value) })
}

func (c *crawlFlags) addRule(text string) error {
	rule, err := rewrite.ParseRule(text)
	c.options.Rules = append(c.options.Rules, rule)
	return err
}

func (c *crawlFlags) setDate(text string) error {
	if text == "" {
		c.options.At = time.Time{}
		return nil
	}
	date, ok := archive.ParseDate(text)
	if !ok {
		return errors.New("give a date such as 2009, 2009-06-15 or 20090615123000")
	}
	c.options.At = date
	return nil
}

// hasCredentials reports whether the flags give any way to sign in.
func (c *crawlFlags) hasCredentials() bool {
	n := c.options.Network
	return n.User != "" || len(n.Header) > 0 || n.CookieFile != "" || c.scriptFile != ""
}

func (c *crawlFlags) addHeader(text string) error {
	name, value, found := strings.Cut(text, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("--header must be 'Name: value', on one line")
	}
	if c.options.Network.Header == nil {
		c.options.Network.Header = http.Header{}
	}
	c.options.Network.Header.Add(name, value)
	return nil
}

// resolve returns the options that the flags and arguments stand for, and reads the files that they name.
func (c *crawlFlags) resolve(command *cobra.Command, args []string) (o mirror.Options, err error) {
	o = c.options
	given := command.Flags().Changed
	o.URLs = slices.Concat(o.URLs, args)
	if given("scope") {
		o.Scope.Reach = crawl.Reach(c.reach)
	} else if given("max-depth") && o.Scope.Reach == crawl.ReachPage { // a stored --max-depth 0 has this form
		o.Scope.Reach = ""
	}
	if given("explore") {
		o.Browser.Explore = &c.explore
	}
	if given("max-depth") && o.Scope.MaxDepth == 0 {
		o.Scope.Reach = crawl.ReachPage
	}
	for _, name := range []string{"max-pages", "parallel", "max-actions", "max-url-length", "max-nesting",
		"max-repeats", "max-chain"} {
		if given(name) && command.Flags().Lookup(name).Value.String() == "0" {
			return o, config.Usagef("--%s must be at least 1", name)
		}
	}
	for _, limit := range []struct {
		name   string
		isZero bool
	}{
		{"timeout", o.Network.Timeout == 0},
		{"page-timeout", o.Browser.PageTimeout == 0},
		{"max-size", o.Network.MaxSize == 0},
		{"max-parse-size", o.Limits.MaxParseSize == 0},
	} {
		if limit.isZero && given(limit.name) { // other tools take it for no limit
			fmt.Fprintf(command.ErrOrStderr(),
				"Warning: --%s 0 means the default. To lift the limit, give a large value.\n", limit.name)
		}
	}
	isMaxActions := func(f *pflag.Flag) bool { return f.Name == "max-actions" }
	limitsActions := slices.ContainsFunc(typedFlags(command), isMaxActions)
	if (given("explore") && !c.explore || o.Browser.Mode == "never") && limitsActions {
		return o, config.Usagef("--max-actions limits exploring, which --explore=false and --browser never rule out")
	}
	if c.inputFile != "" {
		listed, err := readAddresses(c.inputFile)
		if err != nil {
			return o, config.Usagef("--input-file: %w", err)
		}
		o.URLs = append(o.URLs, listed...)
	}
	if c.scriptFile != "" {
		if o.Browser.Script, err = textfile.Read(c.scriptFile); err != nil {
			return o, config.Usagef("--script: %w", err)
		}
	}
	if strings.Contains(o.Network.User, ":") {
		return o, config.Usagef("--user takes only the name; the password comes from SITEKEEP_PASSWORD or a prompt")
	}
	dropOverruled(given, &o)
	if given("user") && o.Network.User != "" {
		o.Network.Password, err = secret(command, "SITEKEEP_PASSWORD", "the password of "+o.Network.User)
	}
	return o, err
}

func readAddresses(file string) ([]string, error) {
	lines, err := textfile.Lines(file)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, line := range lines {
		if strings.HasPrefix(line.Text, "#") {
			continue
		}
		address := strings.Trim(line.Text, `"`) // as a spreadsheet saves one with a comma
		if _, err := config.FolderFor(address); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", file, line.Number, err)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("%s lists no address", file)
	}
	return addresses, nil
}

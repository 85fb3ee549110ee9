package mirror_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

const menu = `<nav><a href=/>Harbour office</a> <a href=/fees.html>What it costs</a></nav>`

// essay returns a page with a heading and three paragraphs of its own, in the site's template.
func essay(name, text string) any {
	return fmt.Sprintf(
		"%s<h1>About %s</h1><p>%s<p>%s<p>%s",
		menu,
		name,
		text,
		reworded(text, "ly"),
		reworded(text, "ness"),
	)
}

func reworded(text, ending string) string { return strings.ReplaceAll(text+" ", " ", ending+" ") }

// port is a site of essays, with a file of each kind.
func port() files {
	site := harbour(essay)
	site["/"] = site["/"].(string) + `<img src=/logo.png><a href=/rules.pdf>Rules</a><a href=/boats.json>Boats</a>`
	maps.Copy(site, files{
		"/logo.png":   string(sitetest.PNG(30)),
		"/rules.pdf":  "%PDF-1.4\n" + sitetest.Noise(1, 2000),
		"/boats.json": `{"ok": true, "boats": [{"name": "Petrel", "rig": "ketch"}, {"name": "Tern", "rig": "sloop"}]}`,
	})
	return site
}

// withoutHome returns the essays of the site, as render makes them.
func withoutHome(render func(name, text string) any) files {
	site := harbour(render)
	delete(site, "/")
	return site
}

func TestBadAnswersReplaceNoGoodFile(t *testing.T) {
	const unknownTongue = "<h1>Huoltokatko</h1><p>Palaamme pian asiaan"
	withID := func(name, _ string) any { return fmt.Sprintf("%s<p>%x-77, /%s.html", unknownTongue, name, name) }
	teaser := func(note string) func(string, string) any {
		return func(name, text string) any {
			return fmt.Sprintf("%s<h1>About %s</h1><p>%s<p>%s", menu, name, text, note)
		}
	}
	one := func(answer any) files { return files{"/fish.html": answer} }
	for name, c := range map[string]struct {
		change files
		says   string
	}{
		"maintenance with an ID":   {withoutHome(withID), "Huoltokatko"},
		"one page, unknown words":  {one(unknownTongue), "Huoltokatko"},
		"the home page":            {files{"/": maintenance}, "Wartungsarbeiten"},
		"an error in the template": {one(menu + "<h1>About fish</h1><p>Something went wrong"), "went wrong"},
		"a stack trace": {one("<title>Fatal error</title>" + reworded(strings.Repeat("at frame ", 9), "x")),
			"Fatal"},
		"emptied, with menus":      {withoutHome(always(menu)), "next to nothing"},
		"one teaser":               {one(teaser("Subscribe for the rest")("fish", articles["fish"])), "Subscribe"},
		"teasers, unknown words":   {withoutHome(teaser("Vain tilaajille")), "Vain tilaajille"},
		"a sign-in form":           {one(signInForm), "sign-in form"},
		"a redirect to one":        {files{"/fish.html": sitetest.Redirect("/in"), "/in": signInForm}, "sign-in form"},
		"a refusal":                {one(sitetest.Status(http.StatusForbidden)), "403"},
		"a page for a style sheet": {files{"/look.css": sitetest.Status(http.StatusOK)}, sitetest.ErrorPage},
		"a page, typed as a PDF":   {files{"/rules.pdf": "<html><p>No such store"}, "No such store"},
		"an empty picture":         {files{"/logo.png": ""}, "next to nothing"},
		"an error for data": {files{"/boats.json": `{"ok": false, "boats": [], "why": "Quota ` +
			`reached"}`}, "Quota"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, options := sitetest.ServeLive(t, port()), mirror.Options{Browser: noBrowser, Prune: true}
			site.Change(files{"/": port()["/"].(string) + "<a href=/wind.txt>Wind</a>", "/wind.txt": "calm"})
			first := copyOf(t, site.URL, options)
			want := sitetest.Tree(t, first.Output)
			site.Change(c.change)
			// what was held must not become what the next is compared with
			for _, wind := range []string{"fresh", "a gale"} {
				site.Change(files{"/wind.txt": wind})
				want["wind.txt"] = wind
				r := runAgain(t, first, options)
				wantStanding(t, r, report.Incomplete, "held")
				wantText(t, "what was seen", fmt.Sprint(r.Cannot, r.Next), c.says, "--accept-changes")
				sitetest.WantTree(t, first.Output, want)
			}

			options.AcceptChanges = true
			if r := runAgain(t, first, options); r.Of(report.Held).Count > 0 ||
				r.Changed.Count+r.Of(report.Refused).Count+r.Pruned == 0 {
				t.Errorf("with the changes accepted, the update gave %+v", r)
			}
		})
	}
}

func TestHonestChangesNeedNoFlag(t *testing.T) {
	shortened := func(name, text string) any { return fmt.Sprintf("%s<h1>About %s</h1><p>%s", menu, name, text[:20]) }
	for name, change := range map[string]files{
		"a new design": withoutHome(func(name, text string) any {
			return strings.Replace(essay(name, text).(string), menu, "<header>Port authority: start, sign "+
				"in</header>", 1)
		}),
		"new text": withoutHome(func(name, text string) any { return essay(name, reworded(text, "ish")) }),
		"a sign-in box": withoutHome(func(name,
			text string) any {
			return signInForm + essay(name, text).(string)
		}),
		"one page cut short":  {"/fish.html": shortened("fish", articles["fish"])},
		"all pages cut short": withoutHome(shortened),
		"a short new text":    {"/fish.html": menu + "<h1>About fish</h1><p>The auction has ended"},
		"news of an error": {"/fish.html": essay("fish", articles["fish"]).(string) + "<p>We regret an error in " +
			"the prices"},
		"an empty list":   {"/boats.json": `{"ok": true, "boats": []}`},
		"another picture": {"/logo.png": string(sitetest.PNG(2))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, options := sitetest.ServeLive(t, port()), mirror.Options{Browser: noBrowser}
			first := copyOf(t, site.URL, options)
			site.Change(change)
			wantStanding(t, runAgain(t, first, options), report.Complete, "passed")
			sitetest.WantTree(t, first.Output, sitetest.Tree(t, copyOf(t, site.URL, options).Output))
		})
	}
}

func TestAnAppKeepsItsDataAndItsLook(t *testing.T) {
	site := sitetest.ServeLive(t, files{
		"/": `<p id=o></p><script>fetch("/boats" + ".json").then((r) => r.json())
			.then((d) => { o.textContent = d.names ?? "Something failed" })</script>`,
		"/boats.json": `{"names": "Petrel, Tern and Guillemot lie at the north quay"}`,
	})
	options := mirror.Options{Browser: mirror.Browser{Explore: new(false)}}
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	site.Change(files{"/boats.json": `{"code": 7}`})
	r := runAgain(t, first, options)
	wantStanding(t, r, report.Incomplete, "held")
	if v := r.Verification; v.Opened != 1 || len(v.Problems) > 0 {
		t.Errorf("verification gave %+v", v)
	}
	sitetest.WantTree(t, first.Output, want)
}

func TestASiteThatHasMostlyGoneIsHeldWhole(t *testing.T) {
	site, options := sitetest.ServeLive(t, harbour(essay)), mirror.Options{Browser: noBrowser, Prune: true}
	first := copyOf(t, site.URL, options)
	wantUntouched := watchFiles(t, first.Output)
	site.Change(withoutHome(always(nil)))
	r := runAgain(t, first, options)
	wantStanding(t, r, report.Incomplete, "held")
	wantText(t, "what was seen", fmt.Sprint(r.Cannot), "6 of the copy's 7 pages")
	wantUntouched()

	moved := files{"/": "<h1>Welcome, sailors and visitors</h1>"}
	for name, text := range articles {
		moved["/"] = fmt.Sprintf("%s <a href=/new/%s>%[2]s</a>", moved["/"], name)
		moved["/new/"+name] = "<p>" + text
	}
	site.Change(moved)
	wantStanding(t, runAgain(t, first, options), report.Complete, "passed")
}

func TestStoppedRunsAndMarksAreJudgedToo(t *testing.T) {
	site, options := sitetest.ServeLive(t, harbour(essay)), mirror.Options{Browser: noBrowser}
	withSession := func(page any) http.HandlerFunc { // such a start page is asked for in every pass
		return func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1", HttpOnly: true})
			fmt.Fprint(w, page)
		}
	}
	site.Change(files{"/": withSession(harbour(essay)["/"])})
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	site.Change(withoutHome(always(maintenance)))
	site.Change(files{"/": withSession(maintenance)})

	options.URLs, options.Output = first.URLs, first.Output
	r, err := mirror.RunSteered(
		t.Context(),
		options,
		session.Steering{Marks: []crawl.Mark{{URL: site.URL + "/more/", Branch: true}}},
	)
	mustDo(t, err)
	wantStanding(t, r, report.Incomplete, "held")
	sitetest.WantTree(t, first.Output, want)
	for _, most := range []int{2, 0} {
		runAgain(t, first, mirror.Options{Browser: noBrowser, MaxPages: most})
		sitetest.WantTree(t, first.Output, want)
	}
}

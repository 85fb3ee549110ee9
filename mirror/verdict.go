package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/shell"
)

// A shortfall is one way in which a copy is less than its site.
type shortfall struct {
	kind     string // as [Report.Standing] gives it
	headline string
	// cannot says what a reader cannot do, and next is the one thing to do about it.
	cannot []string
	next   string
}

func pages(n int) string { return english.Plural(n, "page", "") }

// shortfalls returns all that counts against a copy, the gravest first.
func (r *Report) shortfalls() (all []shortfall) {
	add := func(holds bool, kind, headline, next string, cannot ...string) {
		if holds {
			all = append(all, shortfall{kind, headline, cannot, next})
		}
	}
	v := cmp.Or(r.Verification, &Verification{})
	const incomplete, again = "The copy is incomplete: ", "The same command goes on from here."
	add(r.Stopped == StoppedInterrupted, "interrupted", "Interrupted. "+again, "")
	add(r.Held != nil, "held", "The update was held back where it would have harmed the copy. Those files are as they were, and nothing was pruned.",
		"If the site is down or has shut you out, try later or sign in again. If it really has changed, add --accept-changes.", r.Held...)
	add(r.Wall == string(judge.SignIn), "sign-in", incomplete+"the site gave only its sign-in form.",
		"Sign in with `sitekeep login`, and copy again with --cookies; or browse it in `sitekeep record`.",
		"Nothing behind the sign-in can be read.")
	add(r.Wall != "" && r.Wall != string(judge.SignIn), "shut-out", incomplete+"the site shut sitekeep out.",
		"Try again with --wait 2s, with a browser's own --user-agent, or signed in by `sitekeep login`.",
		"Most links lead to a refusal or a challenge, and not to their pages.")
	add(r.ComeBack != "", "busy", incomplete+"the site asked sitekeep to stop.", "Run the same command again after "+r.ComeBack+".")
	add(len(r.Blocked) > 0, "blocked", incomplete+"files that sitekeep does not know as its own are in the way.",
		"If they are an earlier copy's, add --overwrite to take them back. If they are yours, move them.",
		english.Plural(len(r.Blocked), "file is", "files are")+" not the site's version, such as "+cmp.Or(append(r.Blocked, "")...)+".")
	add(len(r.Lost) > 0, "lost", incomplete+"the store no longer has the originals of some files, which were edited in place or damaged.",
		"Copy the site again into this folder with --overwrite, which fetches them anew.",
		english.Plural(len(r.Lost), "file", "")+" could not be restored, such as "+cmp.Or(append(r.Lost, "")...)+".")
	if a := r.Archived; a != nil {
		add(a.Damage != nil, "damaged", incomplete+"the archive is damaged. All that could be read of it was used.",
			"Get the file again, if you can.", a.Damage[:min(len(a.Damage), 3)]...)
	}
	add(len(v.Problems) > 0, "broken", "The copy is broken: some of it does not work offline.", r.mendProblems(), v.inReadersWords()...)
	add(r.Stopped == StoppedEarlier, "unfinished", incomplete+"its last run did not finish.", "Run the command that was cut off again.",
		"The last run did not finish, so pages may be missing or out of date.")
	add(r.Stopped != "" && r.Stopped != StoppedEarlier, "stopped", incomplete+"it stopped at --"+r.Stopped+". "+again, "")
	add(r.Failed.Count > 0, "failed", incomplete+"some files could not be fetched. The same command tries them again.", "",
		english.Plural(r.Failed.Count, "address is", "addresses are")+" missing.")
	add(r.Unrendered.Count > 0, "unrendered", incomplete+"the browser could not show some of its pages.",
		"Mend the cause that is named above, or raise --page-timeout, and run the same command again.",
		"What scripts load may be missing on "+pages(r.Unrendered.Count)+".")
	add(v.NoBrowser != "", "unopened", "The copy may not work: no browser could open its pages to verify them.",
		"Mend the cause that is named below, and run `sitekeep verify`.")
	add(r.Frozen.Count > 0, "frozen", incomplete+"some of its pages could be kept only without their scripts.",
		"Look at those pages. `sitekeep rebuild --save live` gives them their scripts back, as they are.",
		"Buttons, menus and search do nothing on "+pages(r.Frozen.Count)+".")
	add(len(v.NeedServe) > 0, "need-server", incomplete+"some of its pages work only from a web server.",
		"Open the copy through `sitekeep serve`, where they were tried and worked.", pages(len(v.NeedServe))+" will not work from disk.")
	add(r.Unexplored.Count > 0, "unexplored", incomplete+"exploring ran out while it was still finding things.",
		"Run it again with a higher --max-actions or --page-timeout."+r.adviseRecording(),
		"Some controls may lead to nothing on "+pages(r.Unexplored.Count)+".")
	return all
}

func (r *Report) setVerdict() {
	r.Verdict, r.Cannot, r.Next = Complete, nil, ""
	for i, s := range r.shortfalls() {
		if r.Cannot = append(r.Cannot, s.cannot...); i == 0 {
			r.Verdict, r.Next = cmp.Or(map[string]Verdict{"interrupted": Interrupted, "broken": Broken}[s.kind], Incomplete), s.next
		}
	}
	if lacks := cmp.Or(r.Archived, &Archived{}).Lacks; lacks.Count > 0 {
		r.Cannot = append(r.Cannot,
			fmt.Sprintf("The archive lacks %s, such as %s.", english.Plural(lacks.Count, "address", "addresses"), lacks.Items[0].URL))
	}
	if list := r.NeedsServer; list.Count == 1 {
		r.Cannot = append(r.Cannot, fmt.Sprintf("1 thing needs the site's own server: %s.", list.Items[0].URL))
	} else if list.Count > 1 {
		r.Cannot = append(r.Cannot, fmt.Sprintf("%d things need the site's own server, such as %s.", list.Count, list.Items[0].URL))
	}
}

// Headline returns the verdict as a sentence.
func (r *Report) Headline() string {
	_, sentence := r.Standing()
	return sentence
}

// Standing returns the headline together with its kind, such as "passed" or "broken". Programs should go by the kind.
func (r *Report) Standing() (kind, headline string) {
	switch all := r.shortfalls(); {
	case len(all) > 0:
		return all[0].kind, all[0].headline
	case r.DryRun:
		return "dry-run", "Nothing was written: this was a dry run."
	case r.Archived != nil && r.Archived.Lacks.Count > 0 && r.Verification != nil:
		return "passed", "The copy has all that the archive holds, which is not the whole site, and passed verification."
	case r.Verification == nil && cmp.Or(r.Archived, &Archived{}).Lacks.Count+r.NeedsServer.Count+len(r.GivenUp) > 0:
		return "unverified", "The copy has all that could be had in this way. It was not verified."
	case r.Verification == nil:
		return "unverified", "The copy is complete. It was not verified."
	case r.NeedsServer.Count > 0:
		return "passed", "The copy does all that was seen to work without the site's server, and passed verification."
	case len(r.GivenUp) > 0:
		return "passed", "The copy has all that you asked for, and passed verification."
	}
	return "passed", "The copy is complete and passed verification."
}

// inReadersWords sums up the problems: one sentence for each thing that does not work, with the number of its pages.
func (v *Verification) inReadersWords() (sentences []string) {
	where := map[string]map[string]bool{}
	for _, p := range v.Problems {
		what := cmp.Or(map[string]string{
			"missing-file": "A file is missing", "would-not-open": "Nothing opens", "failed-request": "Something does not load",
			"script-error": "A script stops with an error", "broken-picture": "Pictures are missing", "missing-text": "Text is missing",
			"silent-worker": "A script's work in the background never ends",
		}[p.Kind], p.Action+" does not work")
		if where[what] == nil {
			where[what] = map[string]bool{}
		}
		where[what][p.Page] = true
	}
	widestFirst := func(a, b string) int { return cmp.Or(len(where[b])-len(where[a]), cmp.Compare(a, b)) }
	for _, what := range slices.SortedFunc(maps.Keys(where), widestFirst) {
		sentences = append(sentences, fmt.Sprintf("%s on %s.", what, pages(len(where[what]))))
	}
	if len(sentences) > 5 {
		sentences = append(sentences[:4], fmt.Sprintf("%d more things do not work.", len(sentences)-4))
	}
	return sentences
}

// Gap returns the address of a page on which recording could supply what the copy lacks, or "".
func (r *Report) Gap() string {
	if r.Archived != nil {
		return ""
	}
	if v := r.Verification; v != nil {
		if i := slices.IndexFunc(v.Problems, func(p Problem) bool { return p.URL != "" }); i >= 0 {
			return v.Problems[i].URL
		}
	}
	for _, item := range r.Unexplored.Items {
		return item.URL
	}
	return ""
}

func (r *Report) adviseRecording() string {
	if r.Gap() == "" {
		return ""
	}
	return " To add what is missing by hand: `sitekeep record -o " + shell.Quote(r.Output) + " " + shell.Quote(r.Gap()) + "`"
}

func (r *Report) mendProblems() string {
	v := cmp.Or(r.Verification, &Verification{})
	if len(v.Edited) > 0 || slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.Kind == "missing-file" }) {
		return "Run `sitekeep rebuild`, which writes missing files again; with --overwrite, edited ones too."
	}
	return "Keep the original. The report shows each fault beside the live page." + r.adviseRecording()
}

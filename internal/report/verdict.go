package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/shell"
)

// Verdict is a run's result in one word. It follows from the findings alone.
type Verdict string

// The verdicts.
const (
	// Complete lacks nothing by an estimate or a failure of ours.
	Complete Verdict = "complete"
	// Sampled lacks only what was left out after a sample of it brought nothing.
	Sampled Verdict = "sampled"
	// Incomplete lacks something that the site has.
	Incomplete Verdict = "incomplete"
	// Broken failed verification.
	Broken Verdict = "broken"
	// Interrupted was stopped by the caller.
	Interrupted Verdict = "interrupted"
)

// Passed reports whether a run with this verdict exits 0.
func (v Verdict) Passed() bool { return v == Complete || v == Sampled }

// Conclude sets the findings, and the verdict, Cannot and Next that follow from them.
func (r *Report) Conclude(findings []Finding) {
	r.Findings = findings
	r.Verdict, r.Cannot, r.Next = Complete, nil, ""
	sections := r.Sections()
	for _, s := range sections {
		if s.Cause != BySite && s.Cause != ByUser || s.Kind == NotArchived {
			r.Cannot = append(r.Cannot, s.withExample())
		}
		if s.Cause == ByTestedEstimate {
			r.Verdict = Sampled
		}
	}
	if len(sections) == 0 || !sections[0].Serious {
		return
	}
	r.Next = sections[0].Advice
	switch sections[0].Kind {
	case Interrupt:
		r.Verdict = Interrupted
	case Fault:
		r.Verdict = Broken
	default:
		r.Verdict = Incomplete
	}
	if gap := r.Gap(); gap != "" && (r.Verdict == Broken || sections[0].Kind == Unexplored) {
		r.Next += fmt.Sprintf(" To add what is missing by hand: `sitekeep record -o %s %s`",
			shell.Quote(r.Output), shell.Quote(gap))
	}
}

// AddFinding concludes again with one more finding.
func (r *Report) AddFinding(kind Kind) {
	byRank := func(f Finding, k Kind) int { return f.Kind.rank() - k.rank() }
	place, _ := slices.BinarySearchFunc(r.Findings, kind, byRank)
	r.Conclude(slices.Insert(r.Findings, place, Finding{Kind: kind, Cause: kind.Cause(), List: List{Count: 1}}))
}

func (s Section) withExample() string {
	if line := s.Findings[0].Line(); line != "" {
		return s.Sentence + ". " + line
	}
	return s.Sentence + "."
}

// Headline returns the verdict as a sentence.
func (r *Report) Headline() string {
	_, sentence := r.Standing()
	return sentence
}

// Standing returns the headline together with its kind: that of the gravest finding if it is serious, and otherwise
// "passed", "unverified" or "dry-run".
func (r *Report) Standing() (kind, headline string) {
	if len(r.Findings) > 0 && r.Findings[0].Cause.IsSerious() {
		return string(r.Findings[0].Kind), r.Findings[0].Kind.row().headline
	}
	if r.DryRun {
		return "dry-run", "Nothing was written: this was a dry run."
	}
	extent := r.extent()
	kind, checked := "passed", " and passed verification."
	if r.Verification == nil {
		extent = strings.TrimSuffix(extent, ",")
		kind, checked = "unverified", ". It was not verified."
	}
	return kind, strings.Join(append(r.warnings(), "The copy "+extent+checked), " ")
}

// The headline begins with a warning if at least one in this many of a site's addresses is dead.
const muchIsDead = 4

// warnings are what a user must know before deleting the original, though it is no fault of the copy.
func (r *Report) warnings() (sentences []string) {
	dead := r.Of(Dead).Count
	if all := dead + r.Files; dead > 1 && muchIsDead*dead >= all {
		const format = "Much of the original is broken: %d of its %d addresses are dead."
		sentences = append(sentences, fmt.Sprintf(format, dead, all))
	}
	if barred := r.Of(Robots); barred.Count > 0 {
		const format = "robots.txt keeps %s out of the copy, such as %s."
		sentences = append(sentences, fmt.Sprintf(format, Count(barred.Count, "address"), barred.Items[0].URL))
	}
	return sentences
}

// extent says how much of the site the copy has. It is for a report with no serious finding.
func (r *Report) extent() string {
	var estimates []string
	has := map[Cause]bool{}
	for _, s := range r.Sections() {
		has[s.Cause] = true
		if s.Cause == ByTestedEstimate {
			estimates = append(estimates, Count(s.Count, s.Kind.row().unit))
		}
	}
	switch {
	case estimates != nil:
		return "leaves out " + strings.Join(estimates, ", ") + " that seemed to bring nothing new,"
	case r.Of(NotArchived).Count > 0:
		return "has all that the archive holds, which is not the whole site,"
	case r.Of(Robots).Count > 0:
		return "has all the rest"
	case has[ByManners]:
		return "has all that could be had without changing the site,"
	case r.Of(GivenUp).Count+r.Of(Unasked).Count > 0:
		return "has all that you asked for"
	case r.warnings() != nil:
		return "has all the rest"
	}
	return "is complete"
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
	for _, item := range r.Of(Unexplored).Items {
		return item.URL
	}
	return ""
}

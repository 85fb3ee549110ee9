package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

// outputFlags say how much a command prints.
type outputFlags struct{ quiet, verbose, json bool }

func (o *outputFlags) define(flags *pflag.FlagSet) {
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print nothing unless something is wrong")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "print every address, and every list in full")
	flags.BoolVar(&o.json, "json", false, "print the closing summary as JSON")
}

// watch runs work, and shows its progress.
func watch[Report any](o outputFlags, command *cobra.Command, work func(onEvent func(mirror.Event)) (*Report, error)) (*Report, error) {
	if o.quiet && o.verbose {
		return nil, usagef("--quiet and --verbose contradict each other")
	}
	if o.quiet {
		return work(nil)
	}
	p := newProgress(command.ErrOrStderr(), o.verbose)
	defer p.clear()
	return work(p.show)
}

// run is watch and then conclude.
func (o outputFlags) run(command *cobra.Command, work func(onEvent func(mirror.Event)) (*mirror.Report, error)) error {
	report, err := watch(o, command, work)
	if err != nil {
		return err
	}
	return o.conclude(command, report)
}

// conclude prints a report, and returns the error that gives its exit code.
func (o outputFlags) conclude(command *cobra.Command, report *mirror.Report) error {
	switch {
	case o.json:
		if err := writeJSON(command.OutOrStdout(), report); err != nil {
			return err
		}
	case !o.quiet:
		o.summarize(command.OutOrStdout(), report)
	case report.Verdict != mirror.Complete:
		o.summarize(command.ErrOrStderr(), report)
	default:
		for _, item := range report.Listing {
			fmt.Fprintln(command.OutOrStdout(), printable(item.URL))
		}
	}
	switch report.Verdict {
	case mirror.Complete:
		return nil
	case mirror.Interrupted:
		return exitCode(exitInterrupted)
	}
	return exitCode(exitIncomplete)
}

// finish prints the report of a command that makes no copy, as JSON or by write, and returns the error that gives its exit code.
func (o outputFlags) finish(command *cobra.Command, report any, incomplete bool, write func(io.Writer)) error {
	switch {
	case o.json:
		if err := writeJSON(command.OutOrStdout(), report); err != nil {
			return err
		}
	case !o.quiet:
		write(command.OutOrStdout())
	case incomplete:
		write(command.ErrOrStderr())
	}
	if incomplete {
		return exitCode(exitIncomplete)
	}
	return nil
}

// writeJSON escapes every control character, which encoding/json does only below the space.
func writeJSON(out io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe strings.Builder
	for _, r := range text.String() {
		if r != '\n' && printable(string(r)) != string(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(out, safe.String())
	return err
}

func (o outputFlags) summarize(out io.Writer, r *mirror.Report) {
	say := func(format string, args ...any) { fmt.Fprintln(out, printable(fmt.Sprintf(format, args...))) }
	for _, item := range r.Listing {
		say("%s", item.URL)
	}
	if len(r.Cannot) > 0 {
		say("")
		for _, sentence := range r.Cannot {
			say("%s", sentence)
		}
	}
	if r.Next != "" {
		say("Next: %s", r.Next)
	}
	o.writeSections(out, r.Sections())
	say("")
	for _, notice := range slices.Concat(r.GivenUp, r.Notices) {
		say("Note: %s", notice)
	}
	say("%s and %s in all, %s, in %.1f s.", count(r.Pages, "page"), count(r.Files, "file"), humanize.Bytes(uint64(r.Bytes)), r.Seconds)
	if r.Updated {
		say("Since the last run: %d new, %d changed, %d gone; %s downloaded.",
			r.New.Count, r.Changed.Count, r.Gone.Count, humanize.Bytes(uint64(r.Downloaded)))
	}
	if r.UndoBytes > 0 {
		say("`sitekeep undo` brings the earlier copy back. That takes %s, which `sitekeep undo --forget` frees.",
			humanize.Bytes(uint64(r.UndoBytes)))
	}
	if r.AnswerBytes >= 1<<20 {
		say("A further %s holds what scripts may fetch, in a form that they can read from disk.", humanize.Bytes(uint64(r.AnswerBytes)))
	}
	if s := r.Search; s != nil {
		say("The copy has a search of its own, over %s (%s): %s", count(s.Pages, "page"), humanize.Bytes(uint64(s.Bytes)), s.Page)
	}
	var rules []string
	for _, rule := range slices.Sorted(maps.Keys(r.LeftOut)) {
		rules = append(rules, fmt.Sprintf("%s %d", rule, r.LeftOut[rule]))
	}
	if len(rules) > 0 {
		say("Left out, by rule: %s.", strings.Join(rules, ", "))
	}
	if v := r.Verification; v != nil {
		say("Checked every file and %s; opened %d of %s offline, and tried %d of %s.", count(v.References, "reference"),
			v.Opened, count(v.Opened+v.NotOpened, "scripted page"), v.Tried, count(v.Actions, "action"))
	}
	say("%s", r.Headline())
	if r.ReportFile != "" {
		say("Report: %s", r.ReportFile)
	}
	if r.Entry != "" {
		say("Open:   %s", r.Entry)
	} else if !r.DryRun {
		say("Folder: %s", r.Output)
	}
}

// writeSections prints the start of each list that has something in it.
func (o outputFlags) writeSections(out io.Writer, sections []mirror.Section) {
	for _, section := range sections {
		shown := section.Items
		switch {
		case section.Count == 0:
			continue
		case o.verbose, section.Kind == "frozen", section.Kind == "left-alone":
		case section.Serious, section.Kind == "cut":
			shown = shown[:min(len(shown), 15)]
		default:
			shown = shown[:min(len(shown), 4)]
		}
		fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(fmt.Sprintf("%s (%d): %s", section.Title, section.Count, section.Advice)))
		for _, item := range shown {
			fmt.Fprintf(out, "  %s\n", printable(describeItem(item)))
		}
		if more := section.Count - len(shown); more > 0 {
			fmt.Fprintf(out, "  and %d more\n", more)
		}
	}
}

func describeItem(item mirror.Item) string {
	text := item.URL
	if item.Reason != "" {
		text += ": " + item.Reason
	}
	if item.From != "" {
		text += " (from " + item.From + ")"
	}
	return text
}

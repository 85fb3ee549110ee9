package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/report"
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
func watch[Report any](
	o outputFlags,
	command *cobra.Command,
	work func(onEvent func(mirror.Event)) (*Report, error),
) (*Report, error) {
	if o.quiet && o.verbose {
		return nil, config.Usagef("--quiet and --verbose contradict each other")
	}
	if o.quiet {
		return work(nil)
	}
	p := newMeter(command.ErrOrStderr(), o.verbose)
	defer p.clear()
	return work(p.show)
}

// run is watch and then conclude.
func (o outputFlags) run(command *cobra.Command, work func(onEvent func(mirror.Event)) (*mirror.Report, error)) error {
	result, err := watch(o, command, work)
	if err != nil {
		return err
	}
	return o.conclude(command, result)
}

// conclude prints a report, and returns the error that gives its exit code.
func (o outputFlags) conclude(command *cobra.Command, result *mirror.Report) error {
	switch {
	case o.json:
		if err := writeJSON(command.OutOrStdout(), result); err != nil {
			return err
		}
	case !o.quiet:
		o.summarize(command.OutOrStdout(), result)
	case !result.Verdict.Passed():
		o.summarize(command.ErrOrStderr(), result)
	default:
		for _, item := range result.Listing {
			fmt.Fprintln(command.OutOrStdout(), printable(item.URL))
		}
	}
	switch result.Verdict {
	case report.Complete, report.Sampled:
		return nil
	case report.Interrupted:
		return exitCode(exitInterrupted)
	}
	return exitCode(exitIncomplete)
}

// finish prints the report of a command that makes no copy, as JSON or by write.
// It returns the error that gives the exit code.
func (o outputFlags) finish(command *cobra.Command, result any, incomplete bool, write func(io.Writer)) error {
	switch {
	case o.json:
		if err := writeJSON(command.OutOrStdout(), result); err != nil {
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
	for _, line := range r.Summary(o.verbose) {
		fmt.Fprintln(out, printable(line))
	}
}

// writeList prints the start of a list, if it has something in it.
func (o outputFlags) writeList(out io.Writer, title, advice string, list report.List) {
	const mostShown = 15
	if list.Count == 0 {
		return
	}
	shown := list.Items
	if !o.verbose {
		shown = shown[:min(len(shown), mostShown)]
	}
	fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(fmt.Sprintf("%s (%d): %s", title, list.Count, advice)))
	for _, item := range shown {
		fmt.Fprintf(out, "  %s\n", printable(item.String()))
	}
	if more := list.Count - len(shown); more > 0 {
		fmt.Fprintf(out, "  and %d more\n", more)
	}
}

package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const groupAnnotation = "group"

// group adds flags that the help shows under one title. Groups appear in the order in which they are first added to.
func group(command *cobra.Command, title string, define func(*pflag.FlagSet)) {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags, command.Flags().SortFlags = false, false
	define(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		_ = flags.SetAnnotation(f.Name, groupAnnotation, []string{title})
		command.Flags().AddFlag(f)
		if choice, ok := f.Value.(*choice); ok {
			_ = command.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choice.allowed, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// flagGroups returns a command's flags by group.
func flagGroups(command *cobra.Command) []*pflag.FlagSet {
	var groups []*pflag.FlagSet
	command.Flags().VisitAll(func(f *pflag.Flag) {
		title := append(f.Annotations[groupAnnotation], "Other")[0]
		i := slices.IndexFunc(groups, func(g *pflag.FlagSet) bool { return g.Name() == title })
		if i < 0 {
			i, groups = len(groups), append(groups, pflag.NewFlagSet(title, pflag.ContinueOnError))
			groups[i].SortFlags = false
		}
		groups[i].AddFlag(f)
	})
	return groups
}

func writeHelp(out io.Writer, command *cobra.Command) {
	fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n", strings.TrimSpace(command.Short+".\n\n"+command.Long), command.UseLine())
	if command.Example != "" {
		fmt.Fprintf(out, "\nExamples:\n%s\n", command.Example)
	}
	for i, flags := range flagGroups(command) {
		fmt.Fprintf(out, "\n%s:\n%s", flags.Name(), flags.FlagUsagesWrapped(110))
		if i > 0 || !command.HasAvailableSubCommands() {
			continue
		}
		fmt.Fprintln(out, "\nCommands:")
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(out, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	if !command.HasParent() {
		fmt.Fprintf(out, "\n%s\n", exitCodeHelp)
	}
}

const exitCodeHelp = `Exit codes:
  0    complete: the site's own dead links, other sites that are down and what you left out do not count
  1    could not run
  2    wrong usage
  3    finished, but the copy is incomplete or broken
  130  interrupted`

func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w; did you mean --%s?", err, nearestFlag(command.Flags(), unknown.GetSpecifiedName()))
	}
	// pflag quotes the value that it refuses, and these may hold a secret.
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Name == "header" {
		return invalid.Unwrap()
	}
	return err
}

// nearestFlag returns the flag whose name takes the fewest edits to reach.
func nearestFlag(flags *pflag.FlagSet, name string) string {
	nearest, least := "", 0
	flags.VisitAll(func(f *pflag.Flag) {
		if d := editDistance(strings.ToLower(name), f.Name); nearest == "" || d < least {
			nearest, least = f.Name, d
		}
	})
	return nearest
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

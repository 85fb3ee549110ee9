package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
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
			complete := cobra.FixedCompletions(choice.allowed, cobra.ShellCompDirectiveNoFileComp)
			_ = command.RegisterFlagCompletionFunc(f.Name, complete)
		}
		f.Value = &remembered{Value: f.Value}
	})
}

// flagGroups returns a command's flags by group.
func flagGroups(command *cobra.Command) []*pflag.FlagSet {
	var groups []*pflag.FlagSet
	command.Flags().VisitAll(func(f *pflag.Flag) {
		title := append(f.Annotations[groupAnnotation], "Other")[0]
		i := slices.IndexFunc(groups, func(g *pflag.FlagSet) bool { return g.Name() == title })
		if i < 0 {
			i = len(groups)
			groups = append(groups, pflag.NewFlagSet(title, pflag.ContinueOnError))
			groups[i].SortFlags = false
		}
		groups[i].AddFlag(f)
	})
	return groups
}

// commonFlags are those that the help of the program itself shows.
var commonFlags = []string{
	"output", "scope", "max-depth", "include", "exclude", "max-pages", "from", "wait", "cookies", "user", "prune",
	"quiet", "verbose",
}

func writeHelp(out io.Writer, command *cobra.Command) {
	fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n", strings.TrimSpace(command.Short+".\n"+command.Long), command.UseLine())
	if command.Example != "" {
		fmt.Fprintf(out, "\nExamples:\n%s\n", command.Example)
	}
	if command.HasAvailableSubCommands() {
		fmt.Fprintln(out, "\nCommands:")
	}
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			fmt.Fprintf(out, "  %-11s %s\n", sub.Name(), sub.Short)
		}
	}
	if command.HasParent() {
		writeFlags(out, flagGroups(command)...)
		return
	}
	common := pflag.NewFlagSet("Common flags", pflag.ContinueOnError)
	common.SortFlags = false
	for _, name := range commonFlags {
		common.AddFlag(command.Flags().Lookup(name))
	}
	writeFlags(out, common)
	fmt.Fprintf(out, "`sitekeep flags` lists them all, and `sitekeep COMMAND --help` a command's.\n\n%s\n",
		exitCodeHelp)
}

func writeFlags(out io.Writer, groups ...*pflag.FlagSet) {
	for _, flags := range groups {
		fmt.Fprintf(out, "\n%s:\n", flags.Name())
		flags.VisitAll(func(f *pflag.Flag) {
			if name, usage := describeFlag(f); len(name) > nameColumn && !f.Hidden {
				fmt.Fprintf(out, "  %s\n  %*s  %s\n", name, nameColumn, "", usage)
			} else if !f.Hidden {
				fmt.Fprintf(out, "  %-*s  %s\n", nameColumn, name, usage)
			}
		})
	}
}

const nameColumn = 22

// describeFlag returns how a flag is written, such as "-o, --output DIR", and what it does.
func describeFlag(f *pflag.Flag) (name, usage string) {
	kind, usage := pflag.UnquoteUsage(f)
	name = strings.TrimSpace("--" + f.Name + " " + kind)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if f.DefValue != "" && f.DefValue != "0" && f.DefValue != "false" {
		usage += " (default " + f.DefValue + ")"
	}
	return name, usage
}

func newFlagsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "flags", Short: "List every flag for copying", Args: takes(),
		Run: func(command *cobra.Command, _ []string) {
			writeFlags(command.OutOrStdout(), flagGroups(command.Root())...)
		},
	}
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(),
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), "sitekeep", command.Root().Version)
		},
	}
}

// refuseMistypedCommand keeps "verfy" from being taken for a host.
func refuseMistypedCommand(root *cobra.Command, args []string) error {
	for _, command := range root.Commands() {
		name := command.Name()
		if len(args) > 0 && !strings.ContainsAny(args[0], "./:") &&
			editDistance(strings.ToLower(args[0]), name) <= len(name)/3 {
			return config.Usagef(
				"%q is no command; did you mean `sitekeep %s`? For a host of that name, write http://%[1]s/",
				args[0], name)
		}
	}
	return nil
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

package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/flags.md")

func TestFlagReference(t *testing.T) {
	const file, how = "../../docs/flags.md", "go test ./cmd/sitekeep -run TestFlagReference -update"
	var page strings.Builder
	fmt.Fprintf(
		&page,
		"# Flags\n\nThis page is generated from the program by `%s`.\nEvery command also takes `--help`.\n",
		how,
	)
	writeReference(&page, newRoot())
	fmt.Fprintf(&page, "\n## Exit codes\n\n```text%s\n```\n", strings.TrimPrefix(exitCodeHelp, "Exit codes:"))
	if *update {
		if err := os.WriteFile(file, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(file); err != nil || strings.ReplaceAll(string(have), "\r\n", "\n") != page.String() {
		t.Errorf("docs/flags.md is stale: run %s", how)
	}
}

func writeReference(page *strings.Builder, command *cobra.Command) {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	about := escape(strings.TrimSpace(command.Short + ". " + command.Long))
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n```text\n%s\n```\n", command.CommandPath(), about, command.UseLine())
	for i, flags := range flagGroups(command) {
		if !command.HasParent() {
			fmt.Fprintf(page, "\n### %s\n", flags.Name())
		}
		if !command.HasParent() || i == 0 {
			page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		}
		flags.VisitAll(func(f *pflag.Flag) {
			name, usage := describeFlag(f)
			name = strings.ReplaceAll(name, "|", `\|`)
			if !f.Hidden {
				fmt.Fprintf(page, "| `%s` | %s |\n", name, escape(usage))
			}
		})
	}
	for _, sub := range command.Commands() {
		writeReference(page, sub)
	}
}

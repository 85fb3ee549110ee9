// Command sitekeep copies a web site into a folder that still works offline, and checks that it does.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/version"
	"github.com/sitekeep/sitekeep/mirror"
)

// The exit codes, besides 0.
const (
	exitCannotRun   = 1
	exitUsage       = 2
	exitIncomplete  = 3
	exitDifferent   = 4
	exitInterrupted = 130
)

// An exitCode ends a command that has already said all there is to say.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit code ", int(e)) }

func main() {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		fmt.Fprintln(os.Stderr, "\nStopping. Press Ctrl-C again to stop at once.")
		stop()
		<-signals
		os.Exit(exitInterrupted)
	}()
	// By default the collector runs when the heap has doubled: all the time for a small one, and too late for a large
	// one. Now it runs when the heap has grown by half and 24 MB. The ballast is never touched, so it takes no memory.
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(50)
		ballast = make([]byte, 48<<20)
	}
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		printBesideCode(stderr, err)
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		printBesideCode(stderr, err) // what was captured is still written, and that may fail
		return exitInterrupted
	case errors.Is(err, mirror.ErrUsage):
		fmt.Fprintf(stderr, "sitekeep: %s\nSee `%s --help`.\n", printableLines(err.Error()), command.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(stderr, "sitekeep: %s\n", printableLines(err.Error()))
	return exitCannotRun
}

// printBesideCode prints the errors that were joined with an exit code, since nothing has said them yet.
// A cancellation goes without saying.
func printBesideCode(stderr io.Writer, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			printBesideCode(stderr, part)
		}
	} else if _, ok := errors.AsType[exitCode](err); !ok && !errors.Is(err, context.Canceled) {
		fmt.Fprintf(stderr, "sitekeep: %s\n", printableLines(err.Error()))
	}
}

func newRoot() *cobra.Command {
	root := newMirrorCommand()
	root.Version = version.Long()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("sitekeep {{.Version}}\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return config.Usagef("%w", explainFlagError(command, err))
	})
	root.SetHelpFunc(func(command *cobra.Command, _ []string) { writeHelp(command.OutOrStdout(), command) })
	root.AddCommand(newVerifyCommand(), newServeCommand(), newRebuildCommand(), newListCommand(), newWhyCommand(),
		newHistoryCommand(), newDiffCommand(), newUndoCommand(), newRestoreCommand(), newForgetCommand(),
		newLoginCommand(), newRecordCommand(), newSnapshotCommand(), newCompareCommand(),
		newWorkerCommand(), newExportCommand(), newSendCommand(),
		newUICommand(), newFlagsCommand(), newVersionCommand())
	for _, command := range append(root.Commands(), root) {
		if command.Flags().HasFlags() {
			addConfig(command)
		}
	}
	return root
}

// takes returns the check for a command that has exactly the arguments named.
func takes(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != len(names) {
			wanted := cmp.Or(strings.Join(names, " and "), "no arguments")
			return config.Usagef("%s takes %s, and got %d arguments", command.Name(), wanted, len(args))
		}
		return nil
	}
}

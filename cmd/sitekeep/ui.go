package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/ui"
	"github.com/sitekeep/sitekeep/mirror"
)

func newUICommand() *cobra.Command {
	var (
		address, chrome string
		noOpen          bool
	)
	command := &cobra.Command{
		Use:   "ui [flags]",
		Short: "Run, watch and steer a mirror from a web page",
		Args:  takes(),
		RunE: func(command *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(address); err != nil || !serve.IsLoopback(address) {
				return config.Usagef("--listen %s is not a loopback HOST:PORT such as 127.0.0.1:8000; "+
					"to use the page from another machine, forward the port with ssh", address)
			}
			settings, err := os.UserConfigDir()
			if err != nil {
				return err
			}
			server, err := ui.Listen(address, ui.Settings{
				HistoryFile: filepath.Join(settings, "sitekeep", "copies.json"), Chrome: chrome, Amend: amendByFlags,
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "%s\n", server.URL())
			fmt.Fprintln(command.ErrOrStderr(), "Open that address in your browser. Press Ctrl-C here to stop.")
			if !noOpen {
				// the address has been printed, so this may fail unremarked
				if page, err := writeLeadingPage(server.URL()); err == nil {
					defer func() { _ = os.Remove(page) }()
					go openInBrowser(page)
				}
			}
			return server.Serve(command.Context())
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.StringVar(&address, "listen", "127.0.0.1:0", "the loopback `HOST:PORT` to listen on; port 0 is any free one")
		f.BoolVar(&noOpen, "no-open", false, "only print the address, and open no browser")
		f.StringVar(&chrome, "chrome", "", "the `PATH` of Chrome, Chromium or Edge for copying (default: looked for)")
		defineNoSandbox(f)
	})
	return command
}

// amendByFlags changes options by the flags that say what is fetched and how.
func amendByFlags(options *mirror.Options, flags []string) error {
	var crawling crawlFlags
	command := &cobra.Command{}
	command.SetContext(context.Background())
	group(command, mainGroup, crawling.defineMain)
	crawling.define(command)
	if err := command.ParseFlags(flags); err != nil {
		return explainFlagError(command, err)
	}
	// Nobody watches the terminal, so a password cannot be asked for there.
	if _, isSet := os.LookupEnv("SITEKEEP_PASSWORD"); crawling.options.Network.User != "" && !isSet {
		return errors.New(
			"in place of --user, put the name and password into the address, as in https://name:password@example.com/",
		)
	} else if command.Flags().NArg() > 0 {
		return fmt.Errorf("%q is no option: each begins with --, as in --wait 2s", command.Flags().Arg(0))
	}
	if err := parseOver(command, &crawling.options, *options); err != nil {
		return err
	}
	amended, err := crawling.resolve(command, nil)
	if err == nil {
		*options = amended
	}
	return err
}

// writeLeadingPage makes a file that only its owner can read, and that leads a browser to an address.
// On the browser's command line, other users would see the address's token.
func writeLeadingPage(address string) (string, error) {
	file, err := os.CreateTemp("", "sitekeep-*.html")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file,
		`<!doctype html><meta http-equiv="refresh" content="0;url=%s"><a href="%[1]s">Open sitekeep</a>`, address)
	return file.Name(), errors.Join(err, file.Close())
}

func openInBrowser(page string) {
	opener := map[string][]string{
		"darwin":  {"open"},
		"windows": {"rundll32", "url.dll,FileProtocolHandler"},
	}[runtime.GOOS]
	if opener == nil {
		opener = []string{"xdg-open"}
	}
	_ = exec.Command(opener[0], append(opener[1:], page)...).Run()
}

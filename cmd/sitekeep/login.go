package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/session"
)

func newLoginCommand() *cobra.Command {
	var file, chrome string
	command := &cobra.Command{
		Use:   "login [flags] URL",
		Short: "Sign in to a site in a visible browser, and save the session for --cookies",
		Example: "  sitekeep login https://example.com/login\n" +
			"  sitekeep --cookies cookies.txt https://example.com/members/",
		Args: takes("an address"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkReplaceable("--output", file); err != nil {
				return err
			}
			done := untilEnter(command, "Sign in in the browser. Then close its window, or press Enter here.")
			saved, err := session.Login(command.Context(), args[0], file, chrome, done)
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(),
				"Saved %s in %s. Give it to sitekeep with --cookies, and keep it as you would a password.\n",
				count(saved.Cookies, "cookie"), file)
			return nil
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.StringVarP(&file, "output", "o", "cookies.txt", "the `FILE` to save the cookies in")
		f.StringVar(&chrome, "chrome", "", "the `PATH` of Chrome, Chromium or Edge (default: looked for)")
		defineNoSandbox(f)
	})
	return command
}

// untilEnter tells the person what to do, if there is a display to do it on, and returns a channel that is closed when
// they press Enter.
func untilEnter(command *cobra.Command, instruction string) <-chan struct{} {
	if browser.CheckDisplay() == nil {
		fmt.Fprintln(command.ErrOrStderr(), instruction)
	}
	done := make(chan struct{})
	go func() {
		if _, err := bufio.NewReader(command.InOrStdin()).ReadString('\n'); err == nil {
			close(done)
		}
	}()
	return done
}

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// secret returns a password from an environment variable, or asks for it on the terminal.
// Secrets are never flags, which other users can see and shells remember.
func secret(command *cobra.Command, variable, what string) (string, error) {
	if value, ok := os.LookupEnv(variable); ok {
		return value, nil
	}
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return "", config.Usagef("set %s to %s, since there is no terminal to ask on", variable, what)
	}
	fmt.Fprintf(command.ErrOrStderr(), "Enter %s: ", what)
	defer fmt.Fprintln(command.ErrOrStderr())
	var typed []byte
	done := make(chan struct{})
	go func() {
		defer close(done)
		typed, err = term.ReadPassword(terminal)
	}()
	select {
	case <-done:
		return string(typed), err
	case <-command.Context().Done():
		return "", errors.Join(command.Context().Err(), term.Restore(terminal, state))
	}
}

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

// copyFlags say how the copy is written.
type copyFlags struct{ copy mirror.Copy }

const copyGroup = "How the copy is written"

func (c *copyFlags) define(command *cobra.Command) {
	group(command, copyGroup, func(f *pflag.FlagSet) {
		choiceVar(f, &c.copy.Save, "save", "auto|live|frozen", "live keeps scripts; frozen is the page as shown, without them; auto (the default) freezes only pages that fail live")
	})
}

func (c *copyFlags) resolve(_ *cobra.Command, options *mirror.Options) error {
	options.Copy = c.copy
	return nil
}

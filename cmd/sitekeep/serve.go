package main

import (
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/mirror"
)

const defaultServeAddress = "127.0.0.1:8080"

func newServeCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "serve [flags] DIR",
		Short: "Serve a copy over HTTP, for pages that browsers restrict on file://",
		Args:  takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			root, err := os.OpenRoot(args[0])
			if err != nil {
				return err
			}
			defer root.Close()
			listener, err := net.Listen("tcp", address)
			if err != nil && !command.Flags().Changed("listen") {
				listener, err = net.Listen("tcp", "127.0.0.1:0")
			}
			if err != nil {
				return err
			}
			if copied, err := mirror.Reopen(args[0]); err == nil && copied.Unfinished { // any folder can be served
				fmt.Fprintln(command.ErrOrStderr(),
					"The last run of this copy did not finish, so pages may be missing. Run it again.")
			}
			fmt.Fprintf(command.OutOrStdout(), "Serving %s at http://%s/\nPress Ctrl-C to stop.\n",
				args[0], listener.Addr())
			return serve.Run(command.Context(), listener, serve.HandlerWithout(root, session.IsUsersCookieFile))
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.StringVar(&address, "listen", defaultServeAddress,
			"the `HOST:PORT` to listen on; a free port is taken if the default is in use")
	})
	return command
}

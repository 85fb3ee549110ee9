package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/mirror"
)

func newWorkerCommand() *cobra.Command {
	var (
		crawling crawlFlags
		output   outputFlags
	)
	o := &crawling.options
	command := &cobra.Command{
		Use:   "worker --cluster DATABASE [flags]",
		Short: "Add this machine to a crawl that runs on several",
		Long: "It waits for a crawl if none is under way, and ends when that is finished. " +
			"Credentials are given to each worker; all else comes from the crawl.",
		Args: takes(),
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := crawling.resolve(command, nil)
			if err != nil {
				return err
			}
			if options.Cluster.Database == "" {
				return config.Usagef("worker needs --cluster, the address of the crawl's database")
			}
			_, err = watch(output, command, func(onEvent func(mirror.Event)) (*struct{}, error) {
				options.OnEvent = onEvent
				return nil, cluster.Work(command.Context(), options)
			})
			return err
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		defineCluster(f, &o.Cluster)
		crawling.defineCredentials(f)
		f.StringVar(&o.Browser.Path, "chrome", "",
			"the `PATH` of the headless shell, Chrome, Chromium or Edge (default: looked for)")
		defineNoSandbox(f)
		f.BoolVarP(&output.quiet, "quiet", "q", false, "print nothing unless something is wrong")
		f.BoolVarP(&output.verbose, "verbose", "v", false, "print every address")
	})
	return command
}

func defineCluster(f *pflag.FlagSet, c *config.Cluster) {
	f.StringVar(&c.Database, "cluster", "",
		"share the crawl through a PostgreSQL `DATABASE`, as postgres://user@host/name; "+
			"the password comes from PGPASSWORD")
	f.StringVar(&c.Blobs, "blobs", "",
		"the `PLACE` of a cluster's bodies: s3://BUCKET/PREFIX, or a folder that every machine has")
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/mirror"
)

func newSendCommand() *cobra.Command {
	var (
		send   sendFlags
		output outputFlags
	)
	command := &cobra.Command{
		Use:   "send [flags] DIR TARGET...",
		Short: "Send a copy to a folder, a server or a mail address",
		Long: "It sends the copy's files that have changed, deletes nothing, and replaces only what it sent.\n" +
			"Secrets come from the environment or a prompt.\n" +
			"It exits 3 if a target failed, after trying the others, or if the copy that it sent is unfinished.",
		Example: `  sitekeep send manual /mnt/share/manual
  sitekeep send manual sftp://ann@example.com/var/www ftps://ann@example.org/htdocs
  sitekeep send manual s3://bucket/manual --s3-endpoint https://s3.example.com
  sitekeep send manual mailto:bob@example.com --smtp ann@mail.example.com`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return config.Usagef("send takes the folder of a copy and at least one target")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			send.options.Targets = args[1:]
			result, err := send.run(command, args[0], output.quiet)
			switch {
			case result == nil:
			case output.json:
				err = cmp.Or(err, writeJSON(command.OutOrStdout(), result))
			case output.quiet:
				writeSent(command.ErrOrStderr(), result, true)
			default:
				writeSent(command.OutOrStdout(), result, false)
			}
			return sendExit(result, err)
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.BoolVar(&send.options.Overwrite, "overwrite", false, replaceOthers)
		send.defineShared(f)
		f.BoolVarP(&output.quiet, "quiet", "q", false, "print nothing unless something is wrong")
		f.BoolVar(&output.json, "json", false, "print the closing summary as JSON")
	})
	return command
}

// sendFlags say where a copy goes, and keep the secrets that were typed for it.
type sendFlags struct {
	options deliver.SendOptions
	retries uint
	secrets map[string]string
}

const (
	sendGroup     = "Sending"
	replaceOthers = "replace files at a target that this copy did not put there, or that somebody changed there"
)

// define adds the flags to a command that makes a copy.
func (s *sendFlags) define(command *cobra.Command) {
	group(command, sendGroup, func(f *pflag.FlagSet) {
		f.Var(repeated("TARGET", &s.options.Targets), "send",
			"afterwards send the copy to a folder, or an ftp, ftps, sftp, s3 or mailto address; can be repeated")
		f.BoolVar(&s.options.Overwrite, "send-overwrite", false, replaceOthers)
		s.defineShared(f)
	})
}

func (s *sendFlags) defineShared(f *pflag.FlagSet) {
	o := &s.options
	f.BoolVar(&o.Resend, "resend", false, "send unchanged files too")
	f.UintVar(&s.retries, "send-retries", 3, "try a file `N` more times after a lost connection")
	f.StringVar(&o.CACert, "send-ca-cert", "", "also trust the certificates in a PEM `FILE` for ftps, s3 and mail")
	f.StringVar(&o.SSHKey, "ssh-key", "",
		"sign in to sftp with the private key in `FILE` (default: the agent, the keys in ~/.ssh, then a password)")
	f.StringVar(&o.KnownHosts, "known-hosts", "", "check sftp hosts against `FILE` (default: ~/.ssh/known_hosts)")
	f.StringVar(&o.S3Endpoint, "s3-endpoint", "", "the `URL` of the S3 store (default: AWS_ENDPOINT_URL, or Amazon's)")
	f.StringVar(&o.SMTP, "smtp", "", "the mail `SERVER`, as [smtps://][USER@]HOST[:PORT]")
	f.StringVar(&o.MailFrom, "mail-from", "",
		"the sender's `ADDRESS` (default: the user of --smtp, or the first recipient)")
	f.Var(size(&o.MailLimit), "mail-limit", "refuse to mail a zip larger than `SIZE` (default: 18MB)")
}

func (s *sendFlags) resolve(command *cobra.Command) deliver.SendOptions {
	options := s.options
	options.Retries = cmp.Or(int(min(s.retries, math.MaxInt32)), -1)
	if s.secrets == nil {
		s.secrets = map[string]string{}
	}
	options.Secret = func(variable, what string) (string, error) {
		if value, ok := s.secrets[variable+what]; ok {
			return value, nil
		}
		value, err := secret(command, variable, what)
		if err == nil {
			s.secrets[variable+what] = value
		}
		return value, err
	}
	return options
}

// check finds wrong targets and asks for secrets, so that neither waits for the end of a long crawl.
// What a config file says about sending is passed over where it cannot apply.
func (s *sendFlags) check(command *cobra.Command, run mirror.Options) error {
	for _, flag := range typedFlags(command) {
		switch {
		case flag.Name == "send" && run.DryRun:
			return config.Usagef("--dry-run makes no copy, so it cannot --send one")
		case len(s.options.Targets) == 0 && slices.Contains(flag.Annotations[groupAnnotation], sendGroup):
			return config.Usagef("--%s is only for --send", flag.Name)
		}
	}
	if len(s.options.Targets) == 0 || run.DryRun {
		return nil
	}
	return s.resolve(command).Check(destinedFolder(run))
}

// destinedFolder returns the folder that a run will copy into, or "" if that is not known yet.
func destinedFolder(run mirror.Options) string {
	dir := run.Output
	if dir == "" && len(run.URLs) > 0 {
		dir, _ = config.FolderFor(run.URLs[0]) // the run reports a wrong address
	}
	return dir
}

// deliver sends a run's copy to the targets, if there are any, unless it is broken or unfinished.
// It leaves standard output to the run's own summary.
func (s *sendFlags) deliver(command *cobra.Command, run *mirror.Report) error {
	if len(s.options.Targets) == 0 {
		return nil
	}
	if run.Verdict == report.Broken || run.Stopped != "" {
		fmt.Fprintf(command.ErrOrStderr(),
			"Nothing was sent, since the copy is broken or unfinished. To send it anyway: sitekeep send %q TARGET\n",
			run.Output)
		return nil
	}
	quiet, _ := command.Flags().GetBool("quiet")
	result, err := s.run(command, run.Output, quiet)
	if result != nil {
		writeSent(command.ErrOrStderr(), result, quiet)
	}
	return sendExit(result, err)
}

func (s *sendFlags) run(command *cobra.Command, dir string, quiet bool) (*deliver.SendReport, error) {
	options := s.resolve(command)
	if !quiet {
		p := newMeter(command.ErrOrStderr(), false)
		defer p.clear()
		options.OnProgress = p.showSending
	}
	return deliver.Send(command.Context(), dir, options)
}

func sendExit(result *deliver.SendReport, err error) error {
	if err == nil && (result.Failed() || result.Unfinished) {
		return exitCode(exitIncomplete)
	}
	return err
}

func writeSent(out io.Writer, result *deliver.SendReport, onlyFailures bool) {
	if result.Unfinished {
		fmt.Fprintln(out, unfinishedCopy)
	}
	if !onlyFailures {
		for _, sentence := range result.Omissions() {
			fmt.Fprintln(out, printable(sentence))
		}
	}
	for _, r := range result.Targets {
		switch {
		case r.Error != "":
			text := fmt.Sprintf("Sending to %s failed after %s: %s", r.Target, count(r.Sent, "file"), r.Error)
			fmt.Fprintln(out, printableLines(text))
		case !onlyFailures:
			line := fmt.Sprintf("Sent %s (%s) to %s; %d unchanged.",
				count(r.Sent, "file"), humanize.Bytes(uint64(r.Bytes)), r.Target, r.Unchanged)
			fmt.Fprintln(out, printable(line))
		}
	}
}

package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/store"
)

// SendOptions say where a copy goes. Only Targets is required.
type SendOptions struct {
	// Targets are folders, or addresses that start with ftp://, ftps://, sftp://, s3:// or mailto:.
	Targets []string
	// Resend sends unchanged files too.
	Resend bool
	// NoClobber sends nothing to a folder if that would replace a file which was not sent from this copy. See [TargetResult.InTheWay].
	NoClobber bool
	// Retries is how often a step is repeated after a lost connection: 0 means 3, and a negative number never.
	Retries int
	// CACert is a PEM file of certificates to trust besides the system's.
	CACert string
	// SSHKey is a private key to use in place of the agent and those in ~/.ssh. KnownHosts defaults to ~/.ssh/known_hosts.
	SSHKey, KnownHosts string
	// S3Endpoint is the address of the store. It defaults to AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, and then Amazon's.
	S3Endpoint string
	// SMTP is the mail server, as [smtps://][USER@]HOST[:PORT]. MailFrom defaults to that user, or else the first recipient.
	SMTP, MailFrom string
	// MailLimit is the size in bytes of the largest zip to mail. 0 means 18 MB.
	MailLimit int64
	// Secret returns the secret that an environment variable would hold, which what describes
	// to a person. If it is nil, only the environment is read.
	Secret func(variable, what string) (string, error)
	// OnProgress, if not nil, is called as bytes go out, never by two goroutines at once. Sending waits for it.
	OnProgress func(SendProgress)
}

// SendProgress is how far the sending to one target has come.
type SendProgress struct {
	Target string
	// Sent of Files, and Bytes of TotalBytes, have gone. Unchanged files are in none of them.
	Sent, Files       int
	Bytes, TotalBytes int64
}

// SendReport says how each target fared, in the order given.
type SendReport struct {
	Targets []TargetResult `json:"targets"`
	// Unfinished says that the run which makes the copy has not ended, so that pages may be missing.
	Unfinished bool `json:"unfinished,omitempty"`
	// Withheld is the path of the copy's cookie file, if it lies in the copy. It is never sent.
	Withheld string `json:"withheld,omitempty"`
}

// TargetResult is what was sent to one target. For mail, the one file is the zip.
type TargetResult struct {
	// Target is its address, which has no password in it.
	Target    string `json:"target"`
	Sent      int    `json:"sent"`
	Unchanged int    `json:"unchanged"`
	Bytes     int64  `json:"bytes"`
	// Error says why the target is not up to date, or is "".
	Error string `json:"error,omitempty"`
	// InTheWay counts the files for whose sake nothing was sent, under [SendOptions.NoClobber]. FirstInTheWay is one of them.
	InTheWay      int    `json:"inTheWay,omitempty"`
	FirstInTheWay string `json:"firstInTheWay,omitempty"`
}

// Failed reports whether any target is not up to date.
func (r *SendReport) Failed() bool {
	for _, result := range r.Targets {
		if result.Error != "" {
			return true
		}
	}
	return false
}

// Send brings each target up to date with the copy in dir. A target that fails is in the report,
// and does not stop the others. If the context ends, its error comes with the report so far.
func Send(ctx context.Context, dir string, options SendOptions) (*SendReport, error) {
	report, err := beforeSending(dir) // first, so that nobody is asked for a password in vain
	if err != nil {
		return nil, err
	}
	destinations, err := options.destinations(dir)
	if err != nil {
		return nil, err
	}
	for _, destination := range destinations {
		done, err := destination.Send(ctx, dir, options.delivery(dir, destination.Name, report.Withheld))
		result := TargetResult{Target: destination.Name, Sent: done.Sent, Unchanged: done.Unchanged, Bytes: done.Bytes}
		if err != nil {
			result.Error = err.Error()
		}
		if files, ok := errors.AsType[deliver.InTheWay](err); ok {
			result.InTheWay, result.FirstInTheWay = len(files), files[0]
		}
		if report.Targets = append(report.Targets, result); ctx.Err() != nil {
			return report, ctx.Err()
		}
	}
	return report, nil
}

// beforeSending returns a report with what the copy itself has to say.
func beforeSending(dir string) (*SendReport, error) {
	s, state, err := openCopy(dir, store.Read)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var r storedOptions
	if err := s.Setting(optionsSetting, &r); err != nil {
		return nil, err
	}
	report := &SendReport{Unfinished: !state.Finished}
	cookies := r.Options.Network.CookieFile
	if _, err := os.Stat(cookies); err == nil {
		if name, err := filepath.Rel(atomicfile.Resolve(dir), atomicfile.Resolve(cookies)); err == nil && filepath.IsLocal(name) {
			report.Withheld = filepath.ToSlash(name)
		}
	}
	return report, nil
}

// Check finds the faults in the options that Send would, and calls Secret as Send would, but connects
// to no target. The copy need not exist yet, and dir may be "" if its place is not known.
func (o SendOptions) Check(dir string) error {
	_, err := o.destinations(dir)
	return err
}

func (o SendOptions) destinations(dir string) ([]*deliver.Destination, error) {
	if len(o.Targets) == 0 {
		return nil, usagef("there is no target to send to")
	}
	if o.MailLimit < 0 {
		return nil, usagef("--mail-limit must not be negative")
	}
	config := deliver.Config{
		Dir: dir, Secret: o.Secret, CACert: o.CACert, SSHKey: o.SSHKey, KnownHosts: o.KnownHosts,
		S3Endpoint: o.S3Endpoint, SMTP: o.SMTP, MailFrom: o.MailFrom, MailLimit: o.MailLimit,
	}
	if config.Secret == nil {
		config.Secret = secretFromEnvironment
	}
	var destinations []*deliver.Destination
	for _, target := range o.Targets {
		destination, err := deliver.Parse(target, config)
		if err != nil {
			return nil, usagef("%w", err)
		}
		destinations = append(destinations, destination)
	}
	return destinations, nil
}

func secretFromEnvironment(variable, what string) (string, error) {
	if value, ok := os.LookupEnv(variable); ok {
		return value, nil
	}
	return "", fmt.Errorf("set %s to %s", variable, what)
}

func (o SendOptions) delivery(dir, target, withheld string) deliver.Options {
	return deliver.Options{
		Resend: o.Resend, NoClobber: o.NoClobber, Retries: cmp.Or(o.Retries, 3), RetryWait: time.Second, Withhold: withheld,
		Zip: func(ctx context.Context, w io.Writer) error {
			s, err := store.Read(dir)
			if err != nil {
				return err
			}
			defer s.Close()
			return export.Zip(ctx, s, w)
		},
		OnProgress: func(p deliver.Progress) {
			if o.OnProgress != nil {
				o.OnProgress(SendProgress{Target: target, Sent: p.Sent, Files: p.Files, Bytes: p.Bytes, TotalBytes: p.TotalBytes})
			}
		},
	}
}

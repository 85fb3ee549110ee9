package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/store"
)

// SendOptions say where a copy goes. Only Targets is required.
type SendOptions struct {
	// Targets are folders, or addresses that start with ftp://, ftps://, sftp://, s3:// or mailto:.
	Targets []string
	// Resend sends unchanged files too.
	Resend bool
	// Overwrite replaces files at a target that this copy did not put there, or that somebody changed there.
	// Without it, nothing is sent to such a target. See [TargetResult.InTheWay].
	Overwrite bool
	// Retries is how often a step is repeated after a lost connection: 0 means 3, and a negative number never.
	Retries int
	// CACert is a PEM file of certificates to trust besides the system's.
	CACert string
	// SSHKey is a private key to use in place of the agent and those in ~/.ssh.
	// KnownHosts defaults to ~/.ssh/known_hosts.
	SSHKey, KnownHosts string
	// S3Endpoint is the address of the store. It defaults to AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, and then Amazon's.
	S3Endpoint string
	// SMTP is the mail server, as [smtps://][USER@]HOST[:PORT].
	// MailFrom defaults to that user, or else the first recipient.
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
	// LeftOut is what lies in the copy's folder and was not written by sitekeep. A whole folder ends in a slash.
	LeftOut []string `json:"leftOut,omitempty"`
	// Missing are the copy's files that its folder does not hold: the user removed them, or redirected them out of it.
	Missing []string `json:"missing,omitempty"`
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
	// InTheWay counts the files for whose sake nothing was sent, and FilesInTheWay names them.
	InTheWay      int      `json:"inTheWay,omitempty"`
	FirstInTheWay string   `json:"firstInTheWay,omitempty"`
	FilesInTheWay []string `json:"filesInTheWay,omitempty"`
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
	report, files, err := beforeSending(dir) // first, so that nobody is asked for a password in vain
	if err != nil {
		return nil, err
	}
	destinations, err := options.destinations(dir)
	if err != nil {
		return nil, err
	}
	for _, destination := range destinations {
		done, err := destination.Send(ctx, dir, options.delivery(dir, destination.Name, files))
		result := TargetResult{Target: destination.Name, Sent: done.Sent, Unchanged: done.Unchanged, Bytes: done.Bytes}
		if err != nil {
			result.Error = err.Error()
		}
		if refusal, ok := errors.AsType[InTheWay](err); ok {
			result.InTheWay, result.FirstInTheWay = len(refusal.Files), refusal.Files[0]
			result.FilesInTheWay = refusal.Files
		}
		report.Targets = append(report.Targets, result)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
	}
	return report, nil
}

// beforeSending returns a report with what the copy itself has to say, and the files to send.
func beforeSending(dir string) (*SendReport, []string, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	isUnfinished, err := s.IsUnfinished()
	if err != nil {
		return nil, nil, err
	}
	report := &SendReport{Unfinished: isUnfinished}
	if report.Withheld, err = cookieFileIn(s); err != nil {
		return nil, nil, err
	}
	if report.LeftOut, err = s.OtherFiles(); err != nil {
		return nil, nil, err
	}
	var files []string
	for file, err := range s.Files() {
		if err != nil {
			return nil, nil, err
		}
		info, err := os.Lstat(filepath.Join(dir, file.Path))
		switch {
		case strings.EqualFold(file.Path, report.Withheld): // the site has a file of that name too
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case err != nil || !info.Mode().IsRegular() || strings.HasPrefix(file.Path, "../"):
			report.Missing = append(report.Missing, file.Path)
		default:
			files = append(files, file.Path)
		}
	}
	return report, files, nil
}

// cookieFileIn returns the path within a copy of the last run's cookie file, or "" if that lies elsewhere.
func cookieFileIn(s *store.Store) (string, error) {
	stored, err := config.Load(s)
	if err != nil {
		return "", err
	}
	cookies := stored.Network.CookieFile
	if _, err := os.Stat(cookies); err != nil {
		return "", nil
	}
	name, err := filepath.Rel(atomicfile.Resolve(s.Dir()), atomicfile.Resolve(cookies))
	if err != nil || !filepath.IsLocal(name) {
		return "", nil
	}
	return filepath.ToSlash(name), nil
}

// Omissions says, in a sentence for each kind, what was not sent.
func (r *SendReport) Omissions() (sentences []string) {
	if r.Withheld != "" {
		sentences = append(sentences, fmt.Sprintf("The cookie file %s is not sent.", r.Withheld))
	}
	others := slices.DeleteFunc(slices.Clone(r.LeftOut), func(name string) bool { return name == r.Withheld })
	if len(others) > 0 {
		sentences = append(sentences, export.LeftOutSentence(others))
	}
	if len(r.Missing) > 0 {
		names := export.SomeOf(r.Missing)
		sentences = append(sentences, "Not sent, since the copy's folder does not hold them: "+names+".")
	}
	return sentences
}

// Check finds the faults in the options that Send would, and calls Secret as Send would, but connects
// to no target. The copy need not exist yet, and dir may be "" if its place is not known.
func (o SendOptions) Check(dir string) error {
	_, err := o.destinations(dir)
	return err
}

func (o SendOptions) destinations(dir string) ([]*Destination, error) {
	if len(o.Targets) == 0 {
		return nil, config.Usagef("there is no target to send to")
	}
	if o.MailLimit < 0 {
		return nil, config.Usagef("--mail-limit must not be negative")
	}
	access := Config{
		Dir: dir, Secret: o.Secret, CACert: o.CACert, SSHKey: o.SSHKey, KnownHosts: o.KnownHosts,
		S3Endpoint: o.S3Endpoint, SMTP: o.SMTP, MailFrom: o.MailFrom, MailLimit: o.MailLimit,
	}
	if access.Secret == nil {
		access.Secret = secretFromEnvironment
	}
	var destinations []*Destination
	for _, target := range o.Targets {
		destination, err := Parse(target, access)
		if err != nil {
			return nil, config.Usagef("%w", err)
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

func (o SendOptions) delivery(dir, target string, files []string) Options {
	return Options{
		Files: files, Resend: o.Resend, Overwrite: o.Overwrite, Retries: cmp.Or(o.Retries, 3), RetryWait: time.Second,
		Zip: func(ctx context.Context, w io.Writer) error {
			s, err := store.Read(dir)
			if err != nil {
				return err
			}
			defer s.Close()
			return export.Zip(ctx, s, w)
		},
		OnProgress: func(p Progress) {
			if o.OnProgress != nil {
				o.OnProgress(SendProgress{
					Target: target, Sent: p.Sent, Files: p.Files, Bytes: p.Bytes, TotalBytes: p.TotalBytes,
				})
			}
		},
	}
}

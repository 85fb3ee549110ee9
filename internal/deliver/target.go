// Package deliver sends the files of a copy to a folder, an FTP, SFTP or S3 server, or a mail address.
package deliver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A Target is an open connection to a place that takes files. One goroutine uses it at a time,
// and closes it after any error. Paths are relative to the place, with slashes.
type Target interface {
	// Look says, for each of some files of one folder, what is at its path.
	Look(ctx context.Context, folder string, files []File) ([]remote, error)
	// Get opens a file. Its error wraps [fs.ErrPermission] if the account may not read it.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// Put stores a file, and makes its folder if need be. If it fails, whatever had that name stays as it was.
	Put(ctx context.Context, file File, content io.Reader) error
	Close() error
}

// A remote is what a target has at a path.
type remote struct {
	kind remoteKind
	size int64 // of a regular file
}

type remoteKind int

const (
	absent remoteKind = iota
	regular
	irregular // a folder or a link
	hidden    // the account may not look
)

// remoteOf turns the result of an Lstat into a remote.
func remoteOf(info fs.FileInfo, err error) (remote, error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return remote{kind: absent}, nil
	case errors.Is(err, fs.ErrPermission):
		return remote{kind: hidden}, nil
	case err != nil:
		return remote{}, err
	case !info.Mode().IsRegular():
		return remote{kind: irregular}, nil
	}
	return remote{regular, info.Size()}, nil
}

// Config is what destinations need besides their addresses. Only Secret is required.
type Config struct {
	// Dir is the folder of the copy, if it is known yet.
	Dir string
	// Secret returns the secret that an environment variable would hold, which what describes to a person.
	Secret func(variable, what string) (string, error)
	// CACert is a PEM file of certificates to trust besides the system's.
	CACert             string
	SSHKey, KnownHosts string
	S3Endpoint         string
	SMTP, MailFrom     string
	// MailLimit is the size of the largest attachment, or 0 for DefaultMailLimit.
	MailLimit int64
}

// A Destination is a checked address, with the secrets to reach it.
type Destination struct {
	// Name is the address as it may be shown.
	Name string
	// identity tells its journal from those of other places.
	identity string
	// connect opens a Target, which ends with the context.
	connect     func(context.Context) (Target, error)
	connections int
	// isLocal says that reading its files is cheap.
	isLocal bool
	// zipLimit is not 0 for a place that takes the copy as one archive, of at most this size.
	zipLimit int64
}

// Parse checks an address and gathers its secrets. It makes no connection to it, and its errors quote no password.
func Parse(address string, config Config) (*Destination, error) {
	scheme, _, hasScheme := strings.Cut(address, "://")
	parse, known := map[string]func(*url.URL, Config) (*Destination, error){
		"ftp": parseFTP, "ftps": parseFTP, "sftp": parseSFTP, "s3": parseS3,
	}[strings.ToLower(scheme)]
	switch {
	case strings.HasPrefix(strings.ToLower(address), "mailto:"):
		return parseMail(address[len("mailto:"):], config)
	case !hasScheme:
		return parseFolder(address, config)
	case !known:
		return nil, fmt.Errorf("cannot send to %s://; give a folder, "+
			"or an address that starts with ftp://, ftps://, sftp://, s3:// or mailto:, "+
			"as in mailto:ann@example.com", scheme)
	}
	u, err := parseServer(address)
	if err != nil {
		return nil, fmt.Errorf("the %s:// target %w", scheme, err)
	}
	d, err := parse(u, config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	d.Name = address
	d.identity += u.Scheme + "://" + u.User.String() + "@" + u.Host + strings.TrimRight(u.Path, "/")
	return d, nil
}

// parseServer reads the address of a server. Its errors continue a sentence, and
// leave the address out: one that does not parse may hold a password anywhere.
func parseServer(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || strings.ContainsAny(address, "?#") ||
		strings.ContainsFunc(u.Path+u.User.Username(), unicode.IsControl) {
		return nil, errors.New(
			"is not of the form SCHEME://[USER@]HOST[:PORT][/FOLDER]; write %, ? and # as %25, %3F and %23",
		)
	}
	// USER:12/34@HOST parses as a host, a port and a folder.
	looksLikePassword := u.User == nil && u.Port() != "" && strings.Contains(u.Path, "@")
	if _, has := u.User.Password(); has || strings.HasSuffix(u.Host, ":") || looksLikePassword {
		return nil, errors.New("has a password or a stray colon in it; " +
			"passwords come from the environment or a prompt, since other users can see a command line")
	}
	if u.Hostname() == "" {
		return nil, errors.New("names no host")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return nil, errors.New("has a port that is not between 1 and 65535")
	}
	return u, nil
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

// password prefers the variable with the host's name at its end, so that each server is told only its own.
func (c Config) password(variable, user, host string) (string, error) {
	value, ok := os.LookupEnv(variable + "_" + notInVariable.ReplaceAllString(strings.ToUpper(host), "_"))
	if ok {
		return value, nil
	}
	return c.Secret(variable, fmt.Sprintf("the password of %s at %s", user, host))
}

// partName is where a file lies until it is whole. It is the same every time, so that the next
// upload takes up what a cut one left, and has no leading dot, which some servers forbid.
func partName(name string) string {
	sum := sha256.Sum256([]byte(path.Base(name)))
	return path.Join(path.Dir(name), fmt.Sprintf("sitekeep-%x.part", sum[:8]))
}

// swap replaces a file on a server that will not rename onto an existing name.
func swap(part, name string, rename func(from, to string) error, remove func(string) error) error {
	aside := part + ".old"
	_ = remove(aside) // left only by a swap that was cut
	if err := rename(name, aside); err != nil {
		return err
	}
	if err := rename(part, name); err != nil {
		return errors.Join(err, rename(aside, name))
	}
	return remove(aside)
}

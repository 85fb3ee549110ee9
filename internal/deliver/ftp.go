package deliver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"net/url"
	"path"
	"strings"

	"github.com/jlaffaye/ftp"
)

// On this port TLS starts at once. On any other, it is asked for with AUTH TLS.
const implicitFTPSPort = "990"

type ftpTarget struct {
	conn   *ftp.ServerConn
	base   string // absolute
	made   map[string]bool
	hangUp context.CancelFunc
}

func parseFTP(u *url.URL, config Config) (_ *Destination, err error) {
	user, password := u.User.Username(), "anonymous"
	if user == "" || user == "anonymous" {
		user = "anonymous"
	} else if password, err = config.password("SITEKEEP_FTP_PASSWORD", user, u.Hostname()); err != nil {
		return nil, err
	}
	if strings.ContainsAny(password, "\r\n") {
		return nil, errors.New("the password has a line break in it")
	}
	var secure *tls.Config
	if u.Scheme == "ftps" {
		if secure, err = config.tls(u.Hostname()); err != nil {
			return nil, err
		}
	}
	// Many hosts allow an account only one or two connections.
	return &Destination{connections: 1, connect: func(ctx context.Context) (Target, error) {
		ctx, hangUp := context.WithCancel(ctx)
		t := &ftpTarget{made: map[string]bool{}, hangUp: hangUp}
		if err := t.open(ctx, u, secure, user, password); err != nil {
			hangUp()
			return nil, err
		}
		return t, nil
	}}, nil
}

func (t *ftpTarget) open(ctx context.Context, u *url.URL, secure *tls.Config, user, password string) (err error) {
	implicit := u.Port() == implicitFTPSPort
	options := []ftp.DialOption{ftp.DialWithDialFunc(func(_, address string) (net.Conn, error) {
		conn, err := dial(ctx, address)
		switch { // the library adds TLS only to what it dials itself
		case err != nil || secure == nil:
		case t.conn != nil:
			conn = secureData{tls.Client(conn, secure)}
		case implicit:
			conn = tls.Client(conn, secure)
		}
		return conn, err
	})}
	if secure != nil && implicit {
		options = append(options, ftp.DialWithTLS(secure))
	} else if secure != nil {
		options = append(options, ftp.DialWithExplicitTLS(secure))
	}
	if t.conn, err = ftp.Dial(hostPort(u, "21"), options...); err != nil {
		return fmt.Errorf("connecting: %w", err)
	}
	if err := t.conn.Login(user, password); err != nil {
		return fmt.Errorf("signing in as %s: %w", user, err)
	}
	t.base = strings.TrimPrefix(u.Path, "/")
	if !path.IsAbs(t.base) {
		home, err := t.conn.CurrentDir()
		t.base = path.Join(home, t.base)
		return err
	}
	return nil
}

// secureData is a data connection under TLS.
type secureData struct{ *tls.Conn }

// Close waits for the server's end. TLS 1.3 leaves session tickets to be read, and closing a
// socket with unread bytes resets it, which loses the end of the upload.
func (c secureData) Close() error {
	if c.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	_ = c.Conn.Close() // the reply on the control connection says how it went
	return nil
}

// refused reports whether the server said no, and is ready for another command.
func refused(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code >= 500
}

func hasCode(err error, code int) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code == code
}

func (t *ftpTarget) Look(_ context.Context, folder string, files []File) ([]remote, error) {
	var entries []*ftp.Entry
	mayNotList := false
	err := t.conn.ChangeDir(path.Join(t.base, folder)) // LIST would read a name as a pattern
	if err == nil {
		entries, err = t.conn.List("")
		mayNotList = refused(err)
	}
	if err != nil && !refused(err) && !hasCode(err, ftp.StatusFileActionIgnored) { // some say that of an empty folder
		return nil, err
	}
	listed := map[string]remote{}
	for _, entry := range entries {
		listed[entry.Name] = remote{kind: irregular}
		if entry.Type == ftp.EntryTypeFile {
			listed[entry.Name] = remote{regular, int64(entry.Size)}
		}
	}
	found := make([]remote, len(files))
	for i, file := range files {
		found[i] = listed[path.Base(file.Path)]
		if found[i].kind != absent {
			continue
		}
		size, err := t.conn.FileSize(path.Join(t.base, file.Path)) // listings hide dot files, and some are cut short
		switch {
		case err == nil:
			found[i] = remote{regular, size}
		case !refused(err):
			return nil, err
		case mayNotList && !hasCode(err, ftp.StatusFileUnavailable):
			found[i].kind = hidden
		}
	}
	return found, nil
}

func (t *ftpTarget) Get(_ context.Context, name string) (io.ReadCloser, error) {
	content, err := t.conn.Retr(path.Join(t.base, name))
	if refused(err) {
		return nil, fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	return content, err
}

func (t *ftpTarget) Put(_ context.Context, file File, content io.Reader) error {
	name := path.Join(t.base, file.Path)
	part := partName(name)
	if err := t.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if err := t.conn.Stor(part, content); err != nil {
		return err
	}
	// To a server, a data connection that was cut looks like the end of the file.
	if size, err := t.conn.FileSize(part); err == nil && size != file.Size {
		return errCut
	} else if err != nil && !refused(err) {
		return err
	}
	err := t.conn.Rename(part, name)
	if refused(err) {
		if _, missing := t.conn.FileSize(name); missing == nil {
			return swap(part, name, t.conn.Rename, t.conn.Delete)
		}
		_ = t.conn.Delete(part)
		return fmt.Errorf("renaming the finished upload: %w", err)
	}
	return err
}

// makeFolder overlooks a refusal, which is also the answer for a folder that exists. The upload will tell.
func (t *ftpTarget) makeFolder(name string) error {
	if t.made[name] || path.Dir(name) == name {
		return nil
	}
	if err := t.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if err := t.conn.MakeDir(name); err != nil && !refused(err) {
		return err
	}
	t.made[name] = true
	return nil
}

func (t *ftpTarget) Close() error {
	defer t.hangUp()
	return t.conn.Quit()
}

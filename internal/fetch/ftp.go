package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jlaffaye/ftp"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// overFTP answers as a web server would: a folder is a page of links, and its name without a slash redirects there.
func (c *Client) overFTP(ctx context.Context, t transfer) error {
	address := weburl.Split(t.req.URL)
	name := weburl.Unescape(address.Path)
	if strings.ContainsAny(name, "\r\n\x00") {
		return newFault(crawl.Dead, "", 1, "an FTP path cannot hold a line break")
	}
	h := c.host(address)
	session, err := c.sessionFTP(ctx, h, address)
	if err != nil {
		return err
	}
	conn := session.ServerConn
	stop := context.AfterFunc(ctx, session.close)
	isReusable := false
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if stop() && isReusable {
			h.sessions = append(h.sessions, session)
		} else {
			session.close()
		}
	}()
	// As in browsers, the path starts at the folder that the login lands in.
	name = cmp.Or(strings.TrimLeft(name, "/"), ".")
	t.response.Status, t.response.Header = http.StatusOK, http.Header{}
	err = conn.ChangeDir(name)
	switch isFolderName := strings.HasSuffix(address.Path, "/"); {
	case err == nil && isFolderName:
		err = t.listFTP(conn, address.Path)
	case err == nil:
		t.response.Status, t.response.Location = http.StatusMovedPermanently, address.Origin()+address.Path+"/"
	case !isFolderName:
		err = t.retrieveFTP(conn, name)
		isReusable = err == nil // and it is still in the folder that paths start at
	}
	return ftpFault(err)
}

// An ftpSession is signed in, and serves one file after another.
type ftpSession struct {
	*ftp.ServerConn
	lifetime context.Context // of its sockets
	close    context.CancelFunc
}

// sessionFTP returns an idle session that still answers, or a new one.
func (c *Client) sessionFTP(ctx context.Context, h *host, address weburl.Parts) (*ftpSession, error) {
	var session *ftpSession
	h.mu.Lock()
	if n := len(h.sessions) - 1; n >= 0 {
		session, h.sessions = h.sessions[n], h.sessions[:n]
	}
	hasAnswered := h.answered
	h.mu.Unlock()
	if session != nil {
		stop := context.AfterFunc(ctx, session.close)
		if err := session.Type(ftp.TransferTypeBinary); stop() && err == nil {
			return session, nil
		}
		session.close()
	}
	session, err := c.loginFTP(ctx, address)
	// The code for a wrong password also says "too many clients".
	reply, ok := errors.AsType[*textproto.Error](err)
	if ok && (hasAnswered || reply.Code < 500 || saysFull.MatchString(reply.Msg)) {
		full := newFault(crawl.Failed, "", maxTries, "FTP %d %s (try a lower --parallel)", reply.Code, reply.Msg)
		full.busy = true
		return nil, full
	}
	return session, ftpFault(err)
}

var saysFull = regexp.MustCompile(`(?i)too many|maximum|try (again )?later`)

func (c *Client) loginFTP(ctx context.Context, address weburl.Parts) (s *ftpSession, err error) {
	s = &ftpSession{}
	s.lifetime, s.close = context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, s.close)()
	_, port, _ := net.SplitHostPort(address.Host)
	server := net.JoinHostPort(address.Hostname(), cmp.Or(port, "21"))
	var forgetData func() bool
	s.ServerConn, err = ftp.Dial(server, ftp.DialWithDialFunc(func(network, target string) (net.Conn, error) {
		// Data connections go to the same host, whichever one the server names.
		_, port, _ := net.SplitHostPort(target)
		socket, err := c.guard.dial(s.lifetime, network, net.JoinHostPort(address.Hostname(), port))
		if err != nil {
			return nil, err
		}
		forget := context.AfterFunc(s.lifetime, func() { _ = socket.Close() })
		if s.ServerConn != nil { // the transfer before this one has closed its own
			if forgetData != nil {
				forgetData()
			}
			forgetData = forget
		}
		return socket, nil
	}))
	if err == nil {
		user := cmp.Or(c.userFor(address), url.UserPassword("anonymous", "sitekeep@"))
		password, _ := user.Password()
		err = s.Login(user.Username(), password)
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (t transfer) listFTP(conn *ftp.ServerConn, folder string) error {
	entries, err := conn.List("")
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b *ftp.Entry) int { return cmp.Compare(a.Name, b.Name) })
	var page strings.Builder
	fmt.Fprintf(
		&page,
		"<!doctype html>\n<meta charset=\"utf-8\">\n<title>Index of %s</title>\n<h1>Index of %[1]s</h1>\n<ul>\n",
		html.EscapeString(weburl.Unescape(folder)),
	)
	for _, entry := range entries {
		if entry.Name == "." || entry.Name == ".." || strings.Contains(entry.Name, "/") {
			continue
		}
		if entry.Type == ftp.EntryTypeFolder {
			entry.Name += "/"
		}
		fmt.Fprintf(&page, "<li><a href=\"%s\">%s</a>\n", weburl.EscapePath(entry.Name), html.EscapeString(entry.Name))
	}
	page.WriteString("</ul>\n")
	t.response.Header.Set("Content-Type", mediatype.HTML+"; charset=utf-8")
	return cmp.Or(t.restart(""), t.receive(strings.NewReader(page.String()), "", int64(page.Len())))
}

func (t transfer) retrieveFTP(conn *ftp.ServerConn, name string) error {
	size, err := conn.FileSize(name)
	if err != nil {
		size = -1
	}
	modified := ""
	if when, err := conn.GetTime(name); err == nil {
		modified = when.UTC().Format(http.TimeFormat)
		t.response.Header.Set("Last-Modified", modified)
	}
	p := t.previous
	if p != nil && modified != "" && p.Size == size && p.Header.Get("Last-Modified") == modified {
		t.response.Status = http.StatusNotModified
		return nil
	}
	t.response.Header.Set("Content-Type", mediatype.ByExtension(weburl.Split(t.req.URL).Ext()))
	held, validator := t.spool.Partial()
	if validator == "" || validator != modified || held >= size {
		held = 0
		if err := t.restart(modified); err != nil {
			return err
		}
	}
	data, err := conn.RetrFrom(name, uint64(held))
	if err != nil {
		return errors.Join(err, t.restart(""))
	}
	err = t.receive(data, "", size-held)
	if err != nil {
		return err
	}
	return data.Close() // the server's word that it sent everything
}

func ftpFault(err error) error {
	reply, ok := errors.AsType[*textproto.Error](err)
	switch {
	case !ok || reply.Code < 500:
		return err
	case reply.Code == ftp.StatusNotLoggedIn:
		return newFault(crawl.Failed, "", 1, "FTP %d %s (see --user)", reply.Code, reply.Msg)
	}
	return newFault(crawl.Dead, "", 1, "FTP %d %s", reply.Code, reply.Msg)
}

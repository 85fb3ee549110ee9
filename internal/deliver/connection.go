package deliver

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/sitekeep/sitekeep/internal/textfile"
)

// A connection on which nothing moves for this long counts as lost.
const stallLimit = 90 * time.Second

// watchedConn gives libraries that take no context or timeout both.
type watchedConn struct {
	net.Conn
	release func() bool
}

// dial opens a connection that is closed when the context ends.
func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 20 * time.Second}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit))
	return c.Conn.Read(p)
}

// Write puts off the deadline of a waiting Read too, since a server may be silent all through an upload.
func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit))
	return c.Conn.Write(p)
}

func (c watchedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

func hostPort(u *url.URL, defaultPort string) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
}

func (c Config) tls(host string) (*tls.Config, error) {
	// FTP servers demand that a data connection resume the session of the control connection.
	config := &tls.Config{ServerName: host, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if c.CACert == "" {
		return config, nil
	}
	var err error
	if config.RootCAs, err = textfile.CertPool(c.CACert); err != nil {
		return nil, fmt.Errorf("--send-ca-cert: %w", err)
	}
	return config, nil
}

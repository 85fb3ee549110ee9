package fetch

// Browsers show answers that net/http refuses. A server that has sent one is asked again, through a connection that
// repairs its heads.

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// maxHead bounds an answer's status line and headers.
const maxHead = 1 << 20

// refusedHead matches what net/http says of a head that may be repaired. It has no error values for these.
var refusedHead = regexp.MustCompile(
	`malformed (MIME header|HTTP (response|status code))|transfer encoding|empty Content-Length`,
)

// repairHeads makes a transport use each connection for one answer, whose head is repaired. Through a proxy, only plain
// HTTP is.
func repairHeads(t *http.Transport) {
	dial, config := t.DialContext, t.TLSClientConfig
	t.DisableKeepAlives, t.ForceAttemptHTTP2 = true, false
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &repairingConn{Conn: conn}, nil
	}
	t.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		own := config.Clone()
		own.ServerName, _, _ = net.SplitHostPort(address)
		secure := tls.Client(conn, own)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return &repairingConn{Conn: secure}, nil
	}
}

type repairingConn struct {
	net.Conn
	repaired io.Reader
}

func (c *repairingConn) Read(b []byte) (int, error) {
	if c.repaired == nil {
		limited := &io.LimitedReader{R: c.Conn, N: maxHead}
		wire := bufio.NewReader(limited)
		head, err := repairedHead(wire)
		if err != nil {
			return 0, err
		}
		c.repaired = io.MultiReader(strings.NewReader(head), io.LimitReader(wire, int64(wire.Buffered())), c.Conn)
	}
	return c.repaired.Read(b)
}

// repairedHead reads a head, and returns it without what browsers pass over.
// Lengths that conflict stay, and are refused.
func repairedHead(wire *bufio.Reader) (string, error) {
	var head strings.Builder
	isChunked := false
	for {
		line, err := wire.ReadString('\n')
		if err != nil {
			return "", err
		}
		// By bytes, since a header may be in any charset.
		line = string(slices.DeleteFunc([]byte(line), func(c byte) bool { return c < ' ' && c != '\t' || c == 0x7f }))
		name, value, hasColon := strings.Cut(line, ":")
		name, value = strings.TrimRight(name, " \t"), strings.TrimSpace(value)
		switch {
		case head.Len() == 0 && strings.TrimSpace(line) == "":
		case head.Len() == 0:
			head.WriteString(strings.TrimSpace(line) + "\r\n")
		case line == "" && isChunked:
			return head.String() + "Transfer-Encoding: chunked\r\n\r\n", nil
		case line == "":
			return head.String() + "\r\n", nil
		case strings.EqualFold(name, "Transfer-Encoding"):
			isChunked = isChunked || strings.Contains(strings.ToLower(value), "chunked")
		case hasColon && httpguts.ValidHeaderFieldName(name) && value != "":
			head.WriteString(name + ": " + value + "\r\n")
		}
	}
}

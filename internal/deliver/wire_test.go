package deliver

import (
	"crypto/tls"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A wire carries all the connections of a test server, and can lose them in the middle of an upload.
type wire struct {
	mu          sync.Mutex
	conns       []net.Conn
	cuts, bytes int
}

// cutAfter is how many bytes reach the server before a cut: more than any handshake, and less than the large file.
const cutAfter = 100 << 10

func (w *wire) cut(times int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cuts, w.bytes = times, 0
}

func (w *wire) cutsLeft() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cuts
}

func (w *wire) listen(t *testing.T) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return wireListener{listener, w}
}

// serve handles each connection in a goroutine, and returns the address.
func (w *wire) serve(t *testing.T, handle func(net.Conn)) string {
	listener := w.listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

type wireListener struct {
	net.Listener
	wire *wire
}

func (l wireListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.wire.mu.Lock()
	defer l.wire.mu.Unlock()
	l.wire.conns = append(l.wire.conns, conn)
	return wireConn{conn, l.wire}, nil
}

type wireConn struct {
	net.Conn
	wire *wire
}

func (c wireConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	w := c.wire
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bytes += n
	if w.cuts == 0 || w.bytes < cutAfter {
		return n, err
	}
	for _, conn := range w.conns {
		_ = conn.Close()
	}
	w.cuts, w.bytes, w.conns = w.cuts-1, 0, nil
	return 0, net.ErrClosed
}

// certificate returns a server's TLS settings for 127.0.0.1, and the file by which to trust it.
func certificate(t *testing.T) (*tls.Config, string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	check(
		os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666),
	)
	return &tls.Config{Certificates: server.TLS.Certificates}, file
}

package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Run answers on a listener until ctx ends, and closes it. On loopback it refuses
// other host names, by which a site that points its own name at this machine would come.
func Run(ctx context.Context, listener net.Listener, handler http.Handler) error {
	isPrivate := IsLoopback(listener.Addr().String())
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isPrivate && !IsLoopback(r.Host) {
				http.Error(w, "wrong host name: use localhost or 127.0.0.1", http.StatusForbidden)
				return
			}
			handler.ServeHTTP(w, r)
		}),
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// IsLoopback reports whether HOST[:PORT] can mean only this machine.
func IsLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

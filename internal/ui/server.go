// Package ui is the web page that runs, watches and steers a mirror. It is a thin layer over package mirror.
//
// It listens on two loopback ports. The page and its routes are on one, behind a token.
// Whatever came from a site is on the other, so that its scripts cannot reach those routes.
package ui

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/shell"
	"github.com/sitekeep/sitekeep/mirror"
)

var (
	//go:embed page/index.html
	pageMarkup string
	//go:embed page/app.css
	pageStyle string
	//go:embed bundle/app.js
	pageScript string
)

// Server is the page's server.
type Server struct {
	token        string
	own, content net.Listener
	desk         *desk
	copies       copyList
}

// Settings are what the program gives the page.
type Settings struct {
	// HistoryFile has the list of earlier copies. Sessions are kept beside it.
	HistoryFile string
	// Chrome is the browser's program, if one is named.
	Chrome string
	// Amend changes options by flags of the command line, so that whatever a message advises can be done from the page.
	Amend func(options *mirror.Options, flags []string) error
}

func (s Settings) applyTo(options mirror.Options) mirror.Options {
	options.Browser.Path = s.Chrome
	return options
}

func (s Settings) amend(options *mirror.Options, typed string) error {
	if flags := shell.Split(typed); len(flags) > 0 {
		return s.Amend(options, flags)
	}
	return nil
}

// Listen opens the ports. address must be on loopback.
func Listen(address string, settings Settings) (*Server, error) {
	own, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	ip := own.Addr().(*net.TCPAddr).IP
	content, err := net.Listen("tcp", net.JoinHostPort(ip.String(), "0"))
	if err != nil {
		return nil, errors.Join(err, own.Close())
	}
	s := &Server{token: rand.Text(), own: own, content: content, copies: copyList{settings.HistoryFile}}
	s.desk = &desk{copies: s.copies, settings: settings}
	return s, nil
}

// URL returns the address to open, token included.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/?token=%s", s.own.Addr(), s.token) }

// Serve answers until ctx ends. It then stops any run, export or send, and waits for it to tidy up.
func (s *Server) Serve(ctx context.Context) error {
	s.desk.edit(func() { s.desk.lifetime = ctx })
	servers, serving := errgroup.WithContext(ctx)
	servers.Go(func() error { return serve.Run(serving, s.own, withoutReferrer(s.guarded(s.routes()))) })
	servers.Go(func() error { return serve.Run(serving, s.content, withoutReferrer(s.contentRoutes())) })
	if err := servers.Wait(); err != nil {
		return err
	}
	s.desk.wait()
	return nil
}

// withoutReferrer keeps the secrets in our addresses from the sites that a page links to.
func withoutReferrer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "no-referrer")
		next.ServeHTTP(w, r)
	})
}

// guarded needs the token, and a request from the page itself.
// The token is not a cookie, since cookies are shared between ports.
func (s *Server) guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		switch token := cmp.Or(r.Header.Get("X-Token"), r.URL.Query().Get("token")); {
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(
				w,
				"Open the address that `sitekeep ui` printed: it has a token that is new each time.",
				http.StatusForbidden,
			)
		case origin != "" && origin != "http://"+r.Host,
			r.URL.Path != "/" && site != "" && site != "same-origin" && site != "none":
			http.Error(w, "this request comes from another origin", http.StatusForbidden)
		default:
			const policy = "default-src 'self'; img-src data: http://%[1]s; frame-src http://%[1]s; " +
				"frame-ancestors 'none'; base-uri 'none'"
			w.Header().Set("Content-Security-Policy", fmt.Sprintf(policy, s.content.Addr()))
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.asset("text/html", pageMarkup))
	mux.Handle("GET /app.css", s.asset("text/css", pageStyle))
	mux.Handle("GET /app.js", s.asset("text/javascript", pageScript))
	mux.Handle("GET /api/state", route(func(context.Context, struct{}) (any, error) {
		return s.desk.view(s.content.Addr().String()), nil
	}))
	mux.Handle("GET /api/history", route(func(context.Context, struct{}) (any, error) {
		return s.copies.inspected(), nil
	}))
	mux.Handle("POST /api/command", route(func(_ context.Context, f form) (any, error) {
		return f.describe(s.desk.settings), nil
	}))
	mux.Handle("POST /api/start", route(s.desk.start))
	mux.Handle("POST /api/stop", route(s.desk.stop))
	mux.Handle("POST /api/again", route(s.desk.again))
	mux.Handle("POST /api/undo", route(s.desk.undo))
	mux.Handle("POST /api/prune", route(s.desk.prune))
	mux.Handle("GET /api/versions", route(s.desk.listVersions))
	mux.Handle("POST /api/changes", route(s.desk.changesOf))
	mux.Handle("POST /api/restore", route(s.desk.restore))
	mux.Handle("POST /api/sign-out", route(s.desk.signOut))
	mux.Handle("POST /api/finish", route(s.desk.finishBrowsing))
	mux.Handle("POST /api/marks", route(s.desk.holdMarks))
	mux.Handle("POST /api/answer", route(s.desk.answer))
	mux.Handle("POST /api/open", route(s.desk.open))
	mux.Handle("POST /api/close", route(s.desk.close))
	mux.Handle("POST /api/tree", route(s.desk.tree))
	mux.Handle("POST /api/export", route(s.desk.export))
	mux.Handle("POST /api/send", route(s.desk.send))
	return mux
}

func (s *Server) asset(mediaType, text string) http.Handler {
	body := strings.ReplaceAll(text, "{{token}}", s.token)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		fmt.Fprint(w, body)
	})
}

// A confirmation is a refusal that the same request overrules if it says "confirmed".
type confirmation struct{ reason, button string }

func (c confirmation) Error() string { return c.reason }

const maxRequestSize = 8 << 20

// route decodes a JSON request, and answers with JSON: the result, or {"error": ...}.
func route[Request any](handle func(context.Context, Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var result any
		var err error
		if r.Method == http.MethodPost {
			err = json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&request)
		}
		if err == nil {
			result, err = handle(r.Context(), request)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			asked, _ := errors.AsType[confirmation](err)
			result = map[string]string{"error": err.Error(), "confirm": asked.button}
		}
		_ = json.NewEncoder(w).Encode(result)
	})
}

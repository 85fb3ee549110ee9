package ui

import (
	"net/http"
	"os"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/serve"
	"github.com/sitekeep/sitekeep/internal/session"
)

// contentRoutes serves the open copy and previews. Each lies below a secret of its
// own, so that a copied page, which knows the one, cannot have us fetch previews.
func (s *Server) contentRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /copy/{secret}/", func(w http.ResponseWriter, r *http.Request) {
		current := s.desk.snapshot()
		root, err := os.OpenRoot(current.options.Output)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer root.Close()
		files := serve.HandlerWithout(root, session.IsUsersCookieFile)
		http.StripPrefix("/copy/"+current.copySecret, files).ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /report/{secret}", func(w http.ResponseWriter, r *http.Request) {
		if current := s.desk.snapshot(); r.PathValue("secret") == current.copySecret && current.report != nil {
			w.Header().Set("Cache-Control", "no-store")
			http.ServeFile(w, r, report.PageIn(current.options.Output))
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /preview/{secret}", func(w http.ResponseWriter, r *http.Request) {
		current := s.desk.snapshot()
		if r.PathValue("secret") != current.previewSecret || current.previewer == nil {
			http.NotFound(w, r)
			return
		}
		picture, err := current.previewer(r.Context(), r.URL.Query().Get("url"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(picture)
	})
	return mux
}

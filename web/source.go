package web

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// source sends a file of LLVM's sources, as HTML for the page's dialog. A client names it by its ID or by a function, never by a path.
func (s *Server) source(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	q := compiler.SourceQuery{Version: asked.Get("llvm"), FileID: asked.Get("file"), Function: asked.Get("function"), Triple: asked.Get("triple")}
	q.Line, _ = strconv.Atoi(asked.Get("line")) // Without one, no line is marked.
	found, err := s.options.Compiler.Source(r.Context(), q)
	if missing, isMissing := errors.AsType[compiler.NoSourceError](err); isMissing {
		templ.Handler(views.NoSource(q, string(missing)), templ.WithStatus(http.StatusNotFound)).ServeHTTP(w, r)
	} else if err != nil {
		s.fail(w, r, err)
	} else {
		templ.Handler(views.Source(q.Version, found)).ServeHTTP(w, r)
	}
}

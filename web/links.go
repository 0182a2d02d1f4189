package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
	"github.com/isel-explorer/isel-explorer/web/internal/export/panel"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// link serves /l/ID, and its other forms by their extensions.
func (s *Server) link(w http.ResponseWriter, r *http.Request) {
	id, form, _ := strings.Cut(r.PathValue("name"), ".")
	record, err := s.links.Get(r.Context(), id)
	if err != nil {
		s.cannotOpen(w, r, "../", err)
		return
	}
	ctx, link := r.Context(), s.linkURL(r, id)
	var body bytes.Buffer
	var contentType string
	switch form {
	case "":
		m := record.Inputs()
		m.Toolchains = s.options.Compiler.Toolchains()
		sc := scene.New(record.State, m)
		sc.Draw(ctx, s.renderer)
		contentType, err = "text/html", views.Page(views.Start{
			State: record.State, Examples: examples.All(),
			Link: &views.Link{ID: id, URL: link, OEmbed: s.root(r) + "oembed?format=json&url=" + url.QueryEscape(link), Scene: sc},
		}).Render(ctx, &body)
	case "html":
		isolate(w)
		contentType, err = "text/html", panel.WriteFile(ctx, &body, s.renderer, record, link)
	case "svg":
		isolate(w)
		var svg []byte
		svg, err = s.renderer.SVG(ctx, record.Scene().Picture())
		contentType, body = "image/svg+xml", *bytes.NewBuffer(svg)
	case "dot":
		contentType = "text/vnd.graphviz"
		body.WriteString(record.Scene().Picture().DOT())
	case "md":
		contentType = "text/markdown"
		body.WriteString(comment.Markdown(record.Scene(), comment.Options{Link: link, Mermaid: r.URL.Query().Has("mermaid")}))
	default:
		err = fmt.Errorf("%w: a link ends in its id, /embed, .html, .md, .svg or .dot", links.ErrNotFound)
	}
	if err != nil {
		s.cannotOpen(w, r, "../", err)
		return
	}
	w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	_, _ = body.WriteTo(w) // fails only once the client has gone
}

func (s *Server) embed(w http.ResponseWriter, r *http.Request) {
	allowFraming(w)
	id, query := r.PathValue("name"), r.URL.Query()
	record, err := s.links.Get(r.Context(), id)
	if err != nil {
		s.cannotOpen(w, r, "../../", err)
		return
	}
	sc := panel.Scene(record)
	if query.Has("stage") {
		block, _ := strconv.Atoi(query.Get("block")) // the first, unless it is a number
		sc = panel.Move(sc, cmp.Or(query.Get("func"), record.State.View.Func), query.Get("stage"), block)
	}
	sc.Draw(r.Context(), s.renderer)
	templ.Handler(views.Embed(sc, record.State.View.Stage, s.linkURL(r, id), query.Get("theme"))).ServeHTTP(w, r)
}

func (s *Server) cannotOpen(w http.ResponseWriter, r *http.Request, root string, err error) {
	templ.Handler(views.Problem(err.Error(), root), templ.WithStatus(s.statusOf(r, err))).ServeHTTP(w, r)
}

// oEmbed tells sites that speak oEmbed how to frame a link.
func (s *Server) oEmbed(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if format := query.Get("format"); format != "" && format != "json" {
		s.failWith(w, http.StatusNotImplemented, errors.New("oEmbed is offered only as JSON"))
		return
	}
	address, _, _ := strings.Cut(query.Get("url"), "#")
	id := strings.TrimSuffix(strings.TrimPrefix(address, s.linkURL(r, "")), "/embed")
	record, err := s.links.Get(r.Context(), id)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	size := func(name string, wanted int) int {
		if most, err := strconv.Atoi(query.Get(name)); err == nil && most > 0 {
			return min(most, wanted)
		}
		return wanted
	}
	title, width, height := record.Scene().Title(), size("maxwidth", 800), size("maxheight", 560)
	writeJSON(w, http.StatusOK, map[string]any{
		"version": "1.0", "type": "rich", "provider_name": "ISel Explorer", "provider_url": s.root(r),
		"title": title, "width": width, "height": height,
		"html": fmt.Sprintf(`<iframe src="%s/embed" title="%s" width="%d" height="%d" frameborder="0"></iframe>`,
			html.EscapeString(s.linkURL(r, id)), html.EscapeString(title), width, height),
	})
}

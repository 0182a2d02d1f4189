package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/isel-explorer/isel-explorer/internal/cache"
	"github.com/isel-explorer/isel-explorer/viz"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
	"github.com/isel-explorer/isel-explorer/web/internal/export/panel"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// formTypes has the content type of each form of a link, by its extension.
var formTypes = map[string]string{"": "text/html", "html": "text/html", "svg": "image/svg+xml", "dot": "text/vnd.graphviz", "md": "text/markdown"}

// nonceMark holds the place of each reader's own nonce in a link's page, which is rendered once for all.
var nonceMark = rand.Text()

// link serves /l/ID, and its other forms by their extensions.
func (s *Server) link(w http.ResponseWriter, r *http.Request) {
	id, form, _ := strings.Cut(r.PathValue("name"), ".")
	nonce := templ.GetNonce(r.Context())
	key := cache.KeyOf(nil, id, form, s.root(r), r.URL.Query().Has("mermaid"), s.options.Compiler.Revision())
	body, err := s.linkForms.Get(r.Context(), key, func(ctx context.Context) ([]byte, bool, error) {
		return s.renderLink(templ.WithNonce(ctx, nonceMark), r, id, form)
	})
	if err != nil {
		s.cannotOpen(w, r, views.UnopenedLink, err)
		return
	}
	if form == "html" || form == "svg" {
		isolate(w)
	}
	w.Header().Set("Content-Type", formTypes[form]+"; charset=utf-8")
	for i, part := range bytes.Split(body, []byte(nonceMark)) {
		if i > 0 {
			_, _ = io.WriteString(w, nonce)
		}
		_, _ = w.Write(part) // fails only once the client has gone
	}
}

// renderLink returns one form of a link. isWhole is false if its picture could not be drawn this time.
func (s *Server) renderLink(ctx context.Context, r *http.Request, id, form string) (body []byte, isWhole bool, err error) {
	record, err := s.links.Get(ctx, id)
	if err != nil {
		return nil, false, err
	}
	link := s.linkURL(r, id)
	var page bytes.Buffer
	switch form {
	case "":
		in := record.Inputs()
		in.Toolchains = s.options.Compiler.Toolchains()
		sc := scene.New(record.State, in)
		sc.Draw(ctx, s.renderer)
		err = views.Page(views.Start{
			State: record.State, Examples: examples.All(),
			Link: &views.Link{ID: id, URL: link, OEmbed: s.root(r) + "oembed?format=json&url=" + url.QueryEscape(link), Scene: sc},
		}).Render(ctx, &page)
		return page.Bytes(), sc.PictureProblem == "", err
	case "html":
		err = panel.WriteFile(ctx, &page, s.renderer, record, link)
		return page.Bytes(), true, err
	case "svg":
		body, err = s.renderer.SVG(ctx, record.Scene().Picture()...)
		return body, true, err
	case "dot":
		return []byte(viz.DOT(record.Scene().Picture()...)), true, nil
	case "md":
		return []byte(comment.Markdown(record.Scene(), comment.Options{Link: link, Mermaid: r.URL.Query().Has("mermaid")})), true, nil
	}
	return nil, false, fmt.Errorf("%w: a link ends in its id, /embed, .html, .md, .svg or .dot", links.ErrNotFound)
}

const embedRoute = "GET /l/{name}/embed"

// authorizePanel is authorize for the panel, whose refusal must show in a frame.
func (s *Server) authorizePanel(w http.ResponseWriter, r *http.Request) bool {
	allowFraming(w)
	if s.isAuthorized(r) {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	explorer := "../" + path.Base(path.Dir(r.URL.EscapedPath()))
	templ.Handler(views.PanelNeedsToken(explorer), templ.WithStatus(http.StatusUnauthorized)).ServeHTTP(w, r)
	return false
}

func (s *Server) embed(w http.ResponseWriter, r *http.Request) {
	id, query := r.PathValue("name"), r.URL.Query()
	record, err := s.links.Get(r.Context(), id)
	if err != nil {
		s.cannotOpen(w, r, views.UnopenedPanel, err)
		return
	}
	linked := panel.Scene(record)
	sc := linked
	if query.Has("stage") {
		block, _ := strconv.Atoi(query.Get("block")) // the first, unless it is a number
		sc = panel.Move(linked, panel.Place{Func: cmp.Or(query.Get("func"), record.State.View.Func), Stage: query.Get("stage"), Block: block, Centre: query.Get("centre")})
	}
	sc.Draw(r.Context(), s.renderer)
	templ.Handler(views.Embed(linked, sc, s.linkURL(r, id), query.Get("theme"))).ServeHTTP(w, r)
}

func (s *Server) cannotOpen(w http.ResponseWriter, r *http.Request, page func(message string) templ.Component, err error) {
	templ.Handler(page(err.Error()), templ.WithStatus(s.statusOf(r, err))).ServeHTTP(w, r)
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

package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/web/internal/export/comment"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// root returns the server's public address, ending in a slash.
func (s *Server) root(r *http.Request) string {
	return strings.TrimSuffix(cmp.Or(s.options.URL, "http://"+r.Host), "/") + "/"
}

func (s *Server) linkURL(r *http.Request, id string) string { return s.root(r) + "l/" + id }

func isLoopback(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

// share stores what a page shows. The text before the last change goes with it only if withEarlier.
func (s *Server) share(r *http.Request, sc *scene.Scene, withEarlier bool) views.Shared {
	record := links.Of(sc, withEarlier)
	shared := views.Shared{Root: s.root(r), Address: s.root(r) + record.State.Fragment(), WithEarlier: withEarlier}
	shared.Included, shared.Earlier = links.Contents(sc, withEarlier)
	if public, err := url.Parse(shared.Root); err == nil {
		shared.Local = isLoopback(public.Hostname())
	}
	refusal := sc.Refusal
	if len(record.State.Inputs()) > 1 {
		refusal = cmp.Or(refusal, sc.BaseRefusal)
	}
	if refusal != "" {
		shared.Problem = "There is no result to store: " + refusal
		return shared
	}
	var err error
	if shared.ID, err = s.links.Put(record); err != nil {
		s.options.Log.ErrorContext(r.Context(), "storing a link failed", "error", err)
		shared.Problem = err.Error()
		return shared
	}
	linked, link := record.Scene(), s.linkURL(r, shared.ID)
	shared.Comment = comment.Markdown(linked, comment.Options{Link: link})
	shared.Mermaid = comment.Markdown(linked, comment.Options{Link: link, Mermaid: true})
	return shared
}

type linkBody struct {
	compileBody
	Base *compileBody `json:"base"`
	View struct {
		Func  string    `json:"func"`
		Block blockName `json:"block"`
		Stage string    `json:"stage"`
	} `json:"view"`
}

// A blockName is a string such as "entry" or "bb.1", or the block's number.
type blockName string

func (b *blockName) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*string)(b)) == nil {
		return nil
	}
	return json.Unmarshal(text, (*json.Number)(b))
}

// sharing fills the fields that the base leaves out from the other side.
func (b compileBody) sharing(other compileBody) compileBody {
	if b.Source == nil && b.SourceBase64 == nil {
		b.Source, b.SourceBase64 = other.Source, other.SourceBase64
	}
	if b.Flags == nil {
		b.Flags = other.Flags
	}
	if b.Functions == nil {
		b.Functions = other.Functions
	}
	b.LLVM = cmp.Or(b.LLVM, other.LLVM)
	return b
}

func (s *Server) createLink(w http.ResponseWriter, r *http.Request) {
	id, err := s.storeLink(w, r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"id": id, "url": s.linkURL(r, id)})
}

func (s *Server) storeLink(w http.ResponseWriter, r *http.Request) (id string, err error) {
	var body linkBody
	if err := s.readJSON(w, r, &body); err != nil {
		return "", err
	}
	e, err := s.compileLink(r.Context(), body)
	if err != nil {
		return "", err
	}
	record, err := e.record()
	if err != nil {
		return "", err
	}
	// The view may have opened on a function that changed, and a link holds the steps of the one that it shows.
	if inView := capture.Only(record.State.View.Func); !e.Capture.Holds(inView, true) {
		e.Request.Wanted, e.Request.Detailed = inView, true
		detailed, err := s.options.Compiler.Capture(r.Context(), e.Request)
		if err != nil {
			return "", err
		}
		record.Capture = record.Capture.With(detailed)
	}
	record.Subtarget, _ = s.options.Compiler.Subtarget(r.Context(), e.Request) // flags that LLVM refused have none
	return s.links.Put(record)
}

// compileLink captures the functions that a link's body lists, or else the one in view, or all of a small module.
func (s *Server) compileLink(ctx context.Context, body linkBody) (e Export, err error) {
	e = Export{Func: body.View.Func, Block: string(body.View.Block), Stage: body.View.Stage}
	bodies := []compileBody{body.compileBody}
	if body.Base != nil {
		bodies = append(bodies, body.Base.sharing(body.compileBody))
	}
	var requests [2]compiler.Request
	var runs [2]lit.RunLine
	for i, b := range bodies {
		if requests[i], runs[i], err = b.request(); err != nil {
			return e, err
		}
		// A link holds what llc read. The compile tells why a tool fails.
		if piped, err := s.options.Compiler.Piped(ctx, requests[i]); err == nil {
			requests[i] = piped
		}
		wanted := &requests[i].Wanted
		if b.Functions == nil {
			*wanted = compiler.Wanting(requests[i].Source)
		}
		wanted.OrFirst = wanted.Limited
		if wanted.Limited && e.Func != "" {
			wanted.Names = append(wanted.Names, e.Func)
		}
	}
	requests[0].Detailed = true
	var captures [2]*capture.Capture
	if llvm := s.options.Compiler; body.Base == nil {
		captures[0], err = llvm.Capture(ctx, requests[0])
	} else {
		captures, err = compiler.CapturePair(ctx, [2]*compiler.Compiler{llvm, llvm}, requests, compare.Options{}, compare.ChangedBudget)
	}
	if err != nil {
		return e, err
	}
	e.Compile = Compile{requests[0], withNotesOf(runs[0], captures[0])}
	if body.Base != nil {
		e.Base = &Compile{requests[1], withNotesOf(runs[1], captures[1])}
	}
	return e, checkFunctions(e.Capture, body.Functions)
}

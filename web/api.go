package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/links"
)

// compileBody is the JSON that asks for a compile.
type compileBody struct {
	Source       *string  `json:"source"`
	SourceBase64 []byte   `json:"source_base64"`
	Flags        []string `json:"flags"`
	LLVM         string   `json:"llvm"`
	Detailed     bool     `json:"detailed"`
	Functions    []string `json:"functions"`
}

func refuse(format string, args ...any) error {
	return &compiler.RefusedError{Reason: fmt.Sprintf(format, args...)}
}

// request also returns the RUN line that it follows, if any.
func (b compileBody) request() (r compiler.Request, run lit.RunLine, err error) {
	r = compiler.Request{Source: b.SourceBase64, Flags: llcflags.Typed(b.Flags), LLVM: b.LLVM, Detailed: b.Detailed}
	if (b.Source == nil) == (b.SourceBase64 == nil) {
		return r, run, refuse(`give either "source" or "source_base64"`)
	}
	if b.Functions != nil {
		r.Wanted = capture.Only(b.Functions...)
	}
	if b.Source != nil {
		r.Source = []byte(*b.Source)
	}
	if b.Flags != nil {
		return r, run, nil
	}
	run, _ = lit.Choose(r.Source, lit.Default) // the default is never an error
	followed, err := compiler.RequestFor(r.Source, run)
	r.Source, r.Flags, r.Through = followed.Source, followed.Flags, followed.Through
	return r, run, err
}

func (s *Server) capture(w http.ResponseWriter, r *http.Request) {
	var body compileBody
	if err := s.readJSON(w, r, &body); err != nil {
		s.fail(w, r, err)
		return
	}
	request, run, err := body.request()
	var c *capture.Capture
	if err == nil {
		c, err = s.options.Compiler.Capture(r.Context(), request)
	}
	if err == nil {
		c, err = withNotesOf(run, c), checkFunctions(c, body.Functions)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, c)
}

// withNotesOf adds what there is to say of the RUN line that a compile followed.
func withNotesOf(run lit.RunLine, c *capture.Capture) *capture.Capture {
	if warning := run.Warning(); warning != "" {
		c = c.Noting(capture.Warning, fmt.Sprintf("line %d: %s", run.Line, warning))
	}
	for _, note := range run.Notes {
		c = c.Noting(capture.Note, fmt.Sprintf("line %d: %s", run.Line, note))
	}
	return c
}

// checkFunctions refuses a name that the compile lacks. One that LLVM refused has no functions, and says why itself.
func checkFunctions(c *capture.Capture, names []string) error {
	for _, name := range names {
		if name != "" && len(c.Functions) > 0 && c.Function(name) == nil {
			return refuse("there is no function %q", name)
		}
	}
	return nil
}

func (s *Server) readJSON(w http.ResponseWriter, r *http.Request, body any) error {
	// Not every writer has deadlines. This one must be lifted again, or it would cancel a long compile.
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Now().Add(s.transferTime))
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, s.maxBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return s.errTooLarge()
	} else if err != nil {
		return refuse("the body is not the JSON that this route takes: %v", err)
	}
	_ = deadlines.SetReadDeadline(time.Time{})
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = capture.WriteJSON(w, body) // fails only once the client has gone
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.failWith(w, s.statusOf(r, err), err)
}

func (s *Server) failWith(w http.ResponseWriter, status int, err error) {
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	body := map[string]string{"error": err.Error()}
	if status == http.StatusRequestEntityTooLarge {
		body["status"] = string(capture.TooLarge)
	}
	writeJSON(w, status, body)
}

func (s *Server) errTooLarge() error {
	return &compiler.RefusedError{Reason: fmt.Sprintf("the request is larger than %d MB", s.maxBody>>20), TooLarge: true}
}

// statusOf also logs the errors that are the server's fault.
func (s *Server) statusOf(r *http.Request, err error) int {
	switch refusal, refused := errors.AsType[*compiler.RefusedError](err); {
	case refused && refusal.TooLarge:
		return http.StatusRequestEntityTooLarge
	case refused:
		return http.StatusBadRequest
	case errors.Is(err, links.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, errTooMany):
		return http.StatusTooManyRequests
	case errors.Is(err, errOverloaded), errors.Is(err, compiler.ErrBusy):
		return http.StatusServiceUnavailable
	case r.Context().Err() == nil:
		s.options.Log.ErrorContext(r.Context(), "request failed", "path", r.URL.Path, "error", err)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, links.ErrQuota) {
		return http.StatusInsufficientStorage
	}
	return http.StatusInternalServerError
}

package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
	"github.com/isel-explorer/isel-explorer/web/internal/views"
)

// An experiment is an explanation or a scan. Like a compile, it outlives changes of view.
type experiment struct {
	request  compiler.Request
	input    state.Input
	question compiler.Question
	cancel   context.CancelFunc

	mu          sync.Mutex
	running     bool
	explanation *compiler.Explanation
	trials      []compiler.Trial
	total       int
	problem     string
}

func (s *Session) start(r compiler.Request, work func(context.Context, *experiment) error) *experiment {
	ctx, cancel := context.WithCancel(s.life)
	e := &experiment{request: r, cancel: cancel, running: true}
	s.spawn(func() {
		var err error
		defer func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			if e.running = false; err != nil && ctx.Err() == nil {
				e.problem = err.Error()
			}
		}()
		err = work(ctx, e)
	})
	return e
}

func (e *experiment) stop() {
	if e != nil {
		e.cancel()
	}
}

// steerScans starts the scan that the update asks for, and stops those that it outdates. Their
// results stay for as long as the code and the target do, since trying one of them changes the settings.
func (s *Session) steerScans(u update, r compiler.Request) {
	input := u.State.Input
	for kind, e := range s.scans {
		if kind == u.Scan || u.Scan == "stop" || !sameCompile(e.request, r) {
			e.stop()
		}
		if e.input.Source != input.Source || e.input.Triple != input.Triple || e.input.LLVM != input.LLVM {
			delete(s.scans, kind)
		}
	}
	if u.Scan != "features" && u.Scan != "processors" {
		return
	}
	r.Detailed = false
	s.scans[u.Scan] = s.start(r, func(ctx context.Context, e *experiment) error {
		return s.compiler.Scan(ctx, r, compiler.ScanOptions{Processors: u.Scan == "processors"}, func(t compiler.Trial, _, total int) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.trials, e.total = append(e.trials, t), total
		})
	})
	s.scans[u.Scan].input = input
}

// steerWhy keeps the explanation in step with what the scene wants explained.
func (s *Session) steerWhy(sc *scene.Scene, r compiler.Request) {
	q, wanted := sc.Question()
	if wanted && s.why != nil && s.why.question == q && sameCompile(s.why.request, r) {
		return
	}
	s.why.stop()
	if s.why = nil; !wanted {
		return
	}
	s.why = s.start(r, func(ctx context.Context, e *experiment) error {
		explanation, err := s.compiler.Why(ctx, r, q)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.explanation = explanation
		return err
	})
	s.why.question = q
}

// findings returns what the experiments have so far, and whether more will come.
func (s *Session) findings(r compiler.Request) (found scene.Experiments, more bool) {
	if e := s.why; e != nil {
		e.mu.Lock()
		found.Why, found.Asking, found.WhyProblem, more = e.explanation, e.running, e.problem, e.running
		e.mu.Unlock()
	}
	for kind, scan := range map[string]**scene.Scan{"features": &found.Features, "processors": &found.Processors} {
		if e := s.scans[kind]; e != nil {
			e.mu.Lock()
			*scan = &scene.Scan{Trials: slices.Clip(e.trials), Total: e.total, Running: e.running, Outdated: !sameCompile(e.request, r), Problem: e.problem}
			more = more || e.running
			e.mu.Unlock()
		}
	}
	return found, more
}

const findingsEvery = 150 * time.Millisecond

// streamFindings keeps the page up to date with the experiments, until they end or a newer update takes over.
func (s *Session) streamFindings(ctx context.Context, seq int, sc *scene.Scene, r compiler.Request) {
	for more := true; more; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(findingsEvery):
			sc.Experiments, more = s.findings(r)
			s.sendPanes(ctx, reply{Seq: seq}, views.ExperimentPanes(sc))
		}
	}
}

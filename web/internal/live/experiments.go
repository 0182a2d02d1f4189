package live

import (
	"context"
	"slices"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
	"github.com/isel-explorer/isel-explorer/compiler/why"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// experiments are a page's explanation, scans and reduction.
type experiments struct {
	life   context.Context
	config Config
	spawn  func(func())
	why    *experiment
	survey *experiment // of one function's false subtarget predicates
	cycles *experiment
	scans  map[string]*experiment // by kind

	reduction *reduction
}

func newExperiments(life context.Context, config Config, spawn func(func())) *experiments {
	return &experiments{life: life, config: config, spawn: spawn, scans: map[string]*experiment{}}
}

// An experiment is an explanation or a scan. Like a compile, it outlives changes of view.
type experiment struct {
	request  compiler.Request
	input    state.Input
	question why.Question
	cancel   context.CancelFunc

	mu          sync.Mutex
	running     bool
	explanation *why.Explanation
	conditions  map[int]capture.Condition
	cycles      []scene.BlockCycles
	trials      []trial.Trial
	total       int
	problem     string
}

func (x *experiments) start(r compiler.Request, work func(context.Context, *experiment) error) *experiment {
	ctx, cancel := context.WithCancel(x.life)
	e := &experiment{request: r, cancel: cancel, running: true}
	x.spawn(func() {
		var err error
		defer func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.running = false
			if err != nil && ctx.Err() == nil {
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

// steer starts the scan that the update asks for, and stops the experiments that it outdates. Scans'
// results stay for as long as the code and the target do, since trying one of them changes the settings.
func (x *experiments) steer(u update, r compiler.Request, isRebuilt bool) {
	if x.why != nil && (isRebuilt || !sameInput(x.why.request, r)) {
		x.why.stop()
		x.why = nil
	}
	if x.survey != nil && (isRebuilt || !sameInput(x.survey.request, r)) {
		x.survey.stop()
		x.survey = nil
	}
	if isRebuilt {
		x.cycles.stop()
		x.cycles = nil
	}
	input := u.State.Input
	for kind, e := range x.scans {
		if kind == u.Scan || u.Scan == "stop" || !sameInput(e.request, r) {
			e.stop()
		}
		if e.input.Source != input.Source || e.input.Triple != input.Triple || e.input.LLVM != input.LLVM {
			delete(x.scans, kind)
		}
	}
	if u.Scan != "features" && u.Scan != "processors" {
		return
	}

	x.scans[u.Scan] = x.start(r, func(ctx context.Context, e *experiment) error {
		return x.config.Scan(ctx, r, scan.Options{Processors: u.Scan == "processors"}, func(t trial.Trial, _, total int) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.trials, e.total = append(e.trials, t), total
		})
	})
	x.scans[u.Scan].input = input
}

// ask keeps the explanation in step with what the scene wants explained.
func (x *experiments) ask(sc *scene.Scene, r compiler.Request) {
	q, wanted := sc.Question()
	if wanted && x.why != nil && x.why.question == q && sameInput(x.why.request, r) {
		return
	}
	x.why.stop()
	x.why = nil
	if !wanted {
		return
	}
	x.why = x.start(r, func(ctx context.Context, e *experiment) error {
		// An explanation that came before TableGen had finished is shown until there is one with names.
		for asked := r; ; asked.NamesLater = false {
			explanation, err := x.config.Explain(ctx, asked, q)
			e.mu.Lock()
			e.explanation = explanation
			e.mu.Unlock()
			if explanation == nil || !explanation.NamesPending {
				return err
			}
		}
	})
	x.why.question = q
}

// askConditions keeps the survey to the function in view, and starts it once the scene needs it.
func (x *experiments) askConditions(sc *scene.Scene, r compiler.Request) {
	c, f := sc.Now.Capture, sc.Now.Function
	if x.survey != nil && f != nil && !sc.Stale && x.survey.question.Func == f.Name {
		return
	}
	x.survey.stop()
	// Merely to open a link compiles nothing.
	x.survey = nil
	if sc.Stored && !sc.State.View.Explain || !sc.NeedsConditions() {
		return
	}
	x.survey = x.start(r, func(ctx context.Context, e *experiment) error {
		found, err := x.config.Conditions(ctx, r, c, f.Name)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.conditions = found[f.Name]
		return err
	})
	x.survey.question.Func = f.Name
}

// findings returns what the experiments have so far, and whether more will come.
func (x *experiments) findings(r compiler.Request) (found scene.Experiments, more bool) {
	if e := x.why; e != nil {
		e.mu.Lock()
		found.Why, found.Asking, found.WhyProblem, more = e.explanation, e.running && e.explanation == nil, e.problem, e.running
		e.mu.Unlock()
	}
	if e := x.survey; e != nil {
		e.mu.Lock()
		found.Conditions, more = e.conditions, more || e.running
		e.mu.Unlock()
	}
	if e := x.cycles; e != nil {
		e.mu.Lock()
		found.Cycles, more = slices.Clone(e.cycles), more || e.running
		e.mu.Unlock()
	}
	for kind, field := range map[string]**scene.Scan{"features": &found.Features, "processors": &found.Processors} {
		if e := x.scans[kind]; e != nil {
			e.mu.Lock()
			*field = &scene.Scan{Trials: slices.Clip(e.trials), Total: e.total, Running: e.running, Settings: e.input.Settings, Outdated: !sameInput(e.request, r), Problem: e.problem}
			more = more || e.running
			e.mu.Unlock()
		}
	}
	found.Reduction = x.reduction.current(r)
	return found, more || found.Reduction != nil && found.Reduction.Running
}

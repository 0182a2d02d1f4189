package suite

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A skipError says that a RUN line cannot be honoured.
type skipError struct{ reason, detail string }

func (e *skipError) Error() string { return e.detail }

// pair returns the compiles of a RUN line.
func (s *Suite) pair(l line) (*pair, error) {
	p := &pair{Suite: s}
	for i, side := range s.sides {
		chosen, err := lit.Choose(l.source, l.Run, side.Flags)
		if err != nil {
			return nil, err
		}
		if chosen.Problem != "" {
			return nil, &skipError{string(chosen.Reason), chosen.Problem}
		}
		r, err := compiler.RequestFor(l.source, chosen)
		if err != nil {
			return nil, &skipError{"its input cannot be made", err.Error()}
		}
		r.LLVM = side.LLVM
		if l.path != "" {
			if r, err = r.ForFile(l.path); err != nil {
				return nil, err
			}
		}
		p.lines[i], p.requests[i] = chosen, r
	}
	// No key covers opt, clang or the headers that source code includes.
	if r := p.requests[0]; r.Through == nil && compiler.Language(r.Source, r.Flags) == "" {
		p.store = s.store
	}
	return p, nil
}

// run compares one RUN line. Its error ends the whole suite; what is wrong with only this line makes it Skipped.
func (s *Suite) run(ctx context.Context, l line) (*Run, error) {
	var run *Run
	p, err := s.pair(l)
	if err == nil {
		run, err = p.cachedRun(ctx)
	}
	skip, isSkip := errors.AsType[*skipError](err)
	refusal, isRefusal := errors.AsType[*compiler.RefusedError](err)
	switch {
	case ctx.Err() != nil, errors.Is(err, ErrRebuilt):
		return nil, cmp.Or(ctx.Err(), err)
	case isSkip:
		run = &Run{Verdict: Skipped, Reason: skip.reason, Detail: skip.detail}
	case isRefusal && refusal.TooLarge:
		run = &Run{Verdict: Skipped, Reason: "the file is too large", Detail: refusal.Reason, Trouble: true}
	case isRefusal: // as for a missing clang
		run = &Run{Verdict: Skipped, Reason: "the compile was refused", Detail: refusal.Reason, Trouble: true}
	case err != nil:
		run = &Run{Verdict: Skipped, Reason: "LLVM could not be run", Detail: err.Error(), Trouble: true}
	}
	own, _ := lit.Choose(l.source, l.Run) // It has no flags where there is no such line.
	run.File, run.Run, run.Flags = l.File, l.Run, own.Flags
	return run, nil
}

func (p *pair) cachedRun(ctx context.Context) (*Run, error) {
	key, run := p.key(0, "run", p.key(1)), &Run{}
	if p.store.get(key, run) {
		return run, nil
	}
	run, err := p.run(ctx)
	if err == nil && !p.isPassing {
		p.store.put(key, run)
	}
	return run, err
}

// run compiles for the assembly alone, and goes back for the stages of the functions that changed.
func (p *pair) run(ctx context.Context) (*Run, error) {
	captures, err := p.capture(ctx, compiler.Request{Wanted: capture.Only()})
	if err != nil {
		return nil, err
	}
	a, b := captures[0], captures[1]
	run := &Run{FailureA: failureOf(a), FailureB: failureOf(b), Trouble: a.PassedLimit() || b.PassedLimit()}
	switch failsA, failsB := a.Status != capture.OK, b.Status != capture.OK; {
	case a.Origin == capture.FromLog:
		return nil, &skipError{"the file is a log", "a log cannot be compiled again"}
	case failsA && failsB:
		run.Verdict = BothFail
	case failsA:
		run.Verdict = NewlyCompiles
	case failsB:
		run.Verdict, run.Reason = NewlyFails, unknownSetting(captures)
	case a.Asm == b.Asm:
		run.Verdict, run.Output = Same, compare.SameOutput
	default:
		err = p.compareOutputs(ctx, run, captures)
	}
	return run, err
}

// particulars matches what tells apart messages of one fault: numbers of virtual registers, addresses, and the function's name.
var particulars = regexp.MustCompile(`(%)\d+|0x[0-9a-f]{8,}| \(in function: .*\)$`)

func failureOf(c *capture.Capture) *Failure {
	if c.Failure == nil {
		return nil
	}
	const longest = 300
	message := []rune(particulars.ReplaceAllString(trial.MessageOf(c.Failure.Message), "$1"))
	return &Failure{c.Status, string(message[:min(len(message), longest)]), c.Failure.Function, c.Failure.Pass}
}

func hasAssembly(f *capture.Function) bool { return f.Assembly() != "" }

func (p *pair) compareOutputs(ctx context.Context, run *Run, captures [2]*capture.Capture) (err error) {
	// Where the flags stop llc early, a function's code is its last stage.
	if !slices.ContainsFunc(slices.Concat(captures[0].Functions, captures[1].Functions), hasAssembly) {
		if captures, err = p.capture(ctx, compiler.Request{}); err != nil {
			return err
		}
	}
	report := compare.Captures(captures[0], captures[1], compare.Options{})
	run.Verdict, run.Output = Changed, report.Output
	if report.Output == compare.SameOutput {
		run.Verdict = Same
		return nil
	}
	run.Reason = unknownSetting(captures)
	byName := [2]map[string]*capture.Function{functionsByName(captures[0]), functionsByName(captures[1])}
	var open []openCause
	for _, compared := range report.Functions {
		if !compared.CodeDiffers {
			continue
		}
		sides := [2]*capture.Function{byName[0][compared.A], byName[1][compared.B]}
		f := judge(compared, sides, captures)
		if run.Reason != "" {
			f.Kind, f.Reason = FalseAlarm, run.Reason
		}
		run.Functions = append(run.Functions, f)
		switch {
		case sides[0] == nil || sides[1] == nil: // A pass made it, on one side.
			open = append(open, openCause{f, len(cmp.Or(sides[0], sides[1]).Assembly())})
		case sides[0].Removed != nil || sides[1].Removed != nil:
			f.Cause = cmp.Or(sides[1].Removed, sides[0].Removed).Pass
		case f.Kind == Directives: // They arise as the output is printed.
			last := compared.Stages[len(compared.Stages)-1]
			f.Cause, f.Parts = cmp.Or(last.B, last.A), compare.ByDirectives
		case compared.AssemblyOnly:
			open = append(open, openCause{f, len(sides[1].Assembly())})
		default:
			f.setCause(causeInStages(compared))
		}
	}
	return p.findCauses(ctx, open)
}

func functionsByName(c *capture.Capture) map[string]*capture.Function {
	byName := make(map[string]*capture.Function, len(c.Functions))
	for _, f := range c.Functions {
		byName[f.Name] = f
	}
	return byName
}

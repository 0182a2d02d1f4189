package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/resume"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

type compileFunc = func(context.Context, compiler.Request) (*capture.Capture, error)

// Each stage that is tried costs two compiles or more.
const mostAlternatives = 16

// MIR returns the module as it is at the stage in view, once LLVM has been seen to resume from it. Where it
// cannot, MIR fails, and sets the scene's Resumable to the nearest stage from which it can.
func MIR(ctx context.Context, compile compileFunc, s *scene.Scene) (File, error) {
	if s.Stale || s.Now.Stage == nil || s.Now.Stage.Kind != capture.KindMIR {
		return File{}, errors.New("choose a MIR stage of an input that compiles")
	}
	request, err := s.State.Request(s.State.Input)
	if err != nil {
		return File{}, err
	}
	request = request.AsIR(s.Latest)
	request.Wanted = capture.Only()
	w := mirWriter{compile, request, s.Latest, s.Now.Function.Stages}
	text, problem, err := w.write(ctx, s.Now.Stage)
	if err != nil || problem == "" {
		return File{fileName(s, "."+s.Now.Stage.Name+".mir"), text}, err
	}
	for _, other := range w.alternatives(s.Now.Stage) {
		if _, otherProblem, err := w.write(ctx, other); err != nil {
			return File{}, err
		} else if otherProblem == "" {
			s.Resumable = other.Name
			break
		}
	}
	return File{}, errors.New(problem)
}

// A mirWriter has LLVM write MIR. A stage's text is for reading; llc writes
// the form that it reads back only where it is told to stop.
type mirWriter struct {
	compile compileFunc
	request compiler.Request
	whole   *capture.Capture // the request's result
	stages  []*capture.Stage
}

// alternatives returns the machine passes that changed something, nearest to a stage first.
func (w mirWriter) alternatives(stage *capture.Stage) []*capture.Stage {
	shown := slices.DeleteFunc(slices.Clone(w.stages), func(s *capture.Stage) bool { return s != stage && (s.Kind != capture.KindMIR || s.Unchanged) })
	at, others := slices.Index(shown, stage), []*capture.Stage{}
	for distance := 1; distance < len(shown) && len(others) < mostAlternatives; distance++ {
		for _, i := range []int{at - distance, at + distance} {
			if i >= 0 && i < len(shown) {
				others = append(others, shown[i])
			}
		}
	}
	return others
}

// write returns a stage's file, or else why LLVM cannot write it or resume from it.
func (w mirWriter) write(ctx context.Context, stage *capture.Stage) (text, problem string, err error) {
	if stage == w.stages[len(w.stages)-1] && isMIR(w.whole) { // the flags stop here already
		return w.resume(ctx, stage, w.whole.Asm, "-run-pass=none")
	}
	problem = "it does not stop there"
	for _, stop := range resume.Places(w.stages, stage) {
		request := w.request
		request.Flags = append(withoutStops(request.Flags, false), "-stop-"+stop)
		stopped, err := w.compile(ctx, request)
		if err != nil {
			return "", "", err
		}
		if isMIR(stopped) {
			return w.resume(ctx, stage, stopped.Asm, "-start-"+stop)
		} else if stopped.Failure != nil {
			problem = firstLine(stopped.Failure.Message)
		}
	}
	return "", fmt.Sprintf("llc cannot write MIR at %s: %s", stage.Name, problem), nil
}

// resume runs the RUN line that it gives the MIR. Failing as the whole compile does is resuming too: that is a reproducer.
func (w mirWriter) resume(ctx context.Context, stage *capture.Stage, mir, start string) (text, problem string, err error) {
	request := w.request
	request.Source, request.Flags = []byte(mir), append(withoutStops(request.Flags, true), start)
	request.Flags = llcflags.Without(request.Flags, llcflags.AttributeFlag) // The MIR's IR has them.
	resumed, err := w.compile(ctx, request)
	if err != nil {
		return "", "", err
	}
	if f, before := resumed.Failure, w.whole.Failure; f != nil && (before == nil || resumed.Status != w.whole.Status || f.Function != before.Function || passOf(f) != passOf(before)) {
		how := map[capture.Status]string{capture.Crashed: "crashes", capture.InvalidInput: "refuses the file"}[resumed.Status]
		how = cmp.Or(how, "fails")
		if f.Pass != "" {
			how += " in " + passOf(f)
		}
		return "", fmt.Sprintf("llc cannot resume after %s, for it then %s: %s", stage.Name, how, firstLine(f.Message)), nil
	}
	command := llcflags.Join(append([]string{"llc"}, request.Flags...))
	header := "# RUN: " + strings.ReplaceAll(command, "%", "%%") + " -o - %s\n"
	if w.whole.Failure == nil && !isMIR(w.whole) && resumed.Asm != w.whole.Asm {
		header += "# From here, llc's output is not exactly that of the whole compile, since MIR does not hold all of LLVM's state.\n"
	}
	return header + mir, "", nil
}

func isMIR(c *capture.Capture) bool { return c.Failure == nil && strings.Contains(c.Asm, "\nbody:") }

// passOf drops the count from a repeated pass, which a pipeline that starts later counts differently.
func passOf(f *capture.Failure) string {
	name, _, _ := strings.Cut(f.Pass, ",")
	return name
}

func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimRight(line, ".")
}

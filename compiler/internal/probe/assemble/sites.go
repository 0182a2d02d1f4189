package assemble

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
	"github.com/isel-explorer/isel-explorer/compiler/internal/symbols"
)

// A callPath is a stack by name, from a pass's own function inwards.
type callPath []symbols.Function

// stacks holds what the report has said of LLVM's stacks.
type stacks struct {
	addresses []report.Stack
	paths     map[int]callPath // of those that were needed, by number
	actions   []report.Action  // for the next step
	stopped   *report.Stopped  // for the next error, or the crash
}

// takeStackEvent returns false for an event that is not about LLVM's stack.
func (a *Assembler) takeStackEvent(event report.Event) bool {
	switch e := event.(type) {
	case report.Stack:
		a.stacks.addresses = append(a.stacks.addresses, e)
	case report.Actions:
		a.stacks.actions = e
	case report.Stopped:
		a.stacks.stopped = &e
	default:
		return false
	}
	return true
}

func (a *Assembler) takeActions() []report.Action {
	actions := a.stacks.actions
	a.stacks.actions = nil
	return actions
}

func (a *Assembler) resolve(stack report.Stack) (path callPath) {
	for _, address := range stack {
		f, isKnown := a.Symbols.At(uint64(address))
		if f.Role == symbols.RunsPasses {
			break
		}
		if isKnown && f.Role != symbols.InProbe && (path == nil || path[len(path)-1] != f) {
			path = append(path, f)
		}
	}
	slices.Reverse(path)
	return path
}

// pathOf returns a numbered stack without the helpers at its inner end.
func (a *Assembler) pathOf(stack int) callPath {
	path, isResolved := a.stacks.paths[stack]
	if !isResolved && stack > 0 {
		if a.stacks.paths == nil {
			a.stacks.paths = map[int]callPath{}
		}
		path = a.resolve(a.stacks.addresses[stack-1]).withoutHelpers()
		a.stacks.paths[stack] = path
	}
	return path
}

func (p callPath) withoutHelpers() callPath {
	for len(p) > 0 && p[len(p)-1].Role == symbols.Helps {
		p = p[:len(p)-1]
	}
	return p
}

func (p callPath) decides() bool { return len(p) > 0 && p[len(p)-1].Role == symbols.Decides }

// commonPath leads to the innermost function under which all the chosen actions took place. If that one
// only dispatches, the last action that says more stands for all, since a result is made after its operands.
func (a *Assembler) commonPath(actions []report.Action, isChosen func(report.Action) bool) callPath {
	var common, last callPath
	for _, action := range actions {
		if !isChosen(action) {
			continue
		}
		path := a.pathOf(action.Stack)
		if common == nil {
			common = path
		}
		shared := 0
		for shared < min(len(common), len(path)) && common[shared] == path[shared] {
			shared++
		}
		common = common[:shared]
		if path.decides() {
			last = path
		}
	}
	if common = common.withoutHelpers(); !common.decides() && last != nil {
		return last
	}
	return common
}

func ofKind(kind report.ActionKind) func(report.Action) bool {
	return func(action report.Action) bool { return action.Kind == kind }
}

// siteOf adds a path to the function's frames.
func (f *function) siteOf(path callPath) (site capture.Site) {
	if f.frameNumbers == nil {
		f.frameNumbers = map[capture.Frame]int{}
	}
	for _, call := range path {
		frame := capture.Frame{Function: call.Name, Caller: site.Stack}
		if f.frameNumbers[frame] == 0 {
			f.Frames = append(f.Frames, frame)
			f.frameNumbers[frame] = len(f.Frames)
		}
		site = capture.Site{Function: call.Name, Stack: f.frameNumbers[frame]}
	}
	return site
}

// makerOfNodes finds the code that made the nodes which outlived a step. Constants count only if there are no others.
func (a *Assembler) makerOfNodes(actions []report.Action) callPath {
	made := func(shared bool) callPath {
		return a.commonPath(actions, func(action report.Action) bool {
			n, lives := a.block.nodes[action.ID]
			return action.Kind == report.Made && lives && isShared(n) == shared
		})
	}
	if path := made(false); len(path) > 0 {
		return path
	}
	return made(true)
}

// siteOfRewrite names the code behind a step of a DAG phase.
func (a *Assembler) siteOfRewrite(r *capture.Rewrite, actions []report.Action) capture.Site {
	if r.Visited < 0 && len(r.Changed) == 0 {
		return a.function.siteOf(a.commonPath(actions, ofKind(report.Erased)))
	}
	if path := a.makerOfNodes(actions); len(path) > 0 {
		return a.function.siteOf(path)
	}
	for _, kind := range []report.ActionKind{report.Found, report.Changed, report.Answered} {
		if path := a.commonPath(actions, ofKind(kind)); path.decides() {
			return a.function.siteOf(path)
		}
	}
	site := a.function.siteOf(a.commonPath(actions, ofKind(report.Changed)))
	// A legalizer does some work itself. The combiner only puts in place what a function has returned to it.
	if r.Action == "" {
		site.Function = ""
	}
	return site
}

// siteOfSelection names the hand-written code that selected a node.
func (a *Assembler) siteOfSelection(s *capture.Selection, actions []report.Action) capture.Site {
	// Erasing the node is often a tail call, whose stack lacks the function that selected it.
	if at := slices.IndexFunc(actions, func(action report.Action) bool { return action.Kind == report.Erased && action.ID == s.Node.ID }); at > 0 {
		actions = actions[:at]
	}
	changer := a.commonPath(actions, func(action report.Action) bool { return action.Kind == report.Changed && action.ID == s.Node.ID })
	if maker := a.makerOfNodes(actions); maker.decides() && (s.Outcome != capture.Morphed || !changer.decides()) {
		return a.function.siteOf(maker)
	}
	if changer.decides() {
		return a.function.siteOf(changer)
	}
	return capture.Site{}
}

// siteOfMachineStep names the code behind a step of GlobalISel. What it did to the visited instruction counts for more than the rest.
func (a *Assembler) siteOfMachineStep(e report.MachineStep, actions []report.Action) capture.Site {
	kept := map[int]bool{}
	for _, t := range e.Touched {
		kept[t.ID] = true
	}
	for _, isChosen := range []func(report.Action) bool{
		func(action report.Action) bool { return action.Kind == report.Made && kept[action.ID] },
		func(action report.Action) bool { return action.Kind == report.Changed && action.ID == e.Visited },
		func(action report.Action) bool { return action.Kind != report.Erased && kept[action.ID] },
		func(action report.Action) bool { return slices.Contains(e.Removed, action.ID) },
	} {
		if path := a.commonPath(actions, isChosen); len(path) > 0 {
			return a.function.siteOf(path)
		}
	}
	return capture.Site{}
}

package scene

import (
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A ReductionWish says what a reduction is to keep. Func and Keep are as in reduce.Options.
type ReductionWish struct {
	Func     string `json:"func,omitempty"`
	Keep     string `json:"keep,omitempty"`
	WithBase bool   `json:"withBase,omitempty"` // keep a difference from the base
}

// A Reduction is the state of a page's reduction. It outlives changes of the input, which it never touches.
type Reduction struct {
	Wish *ReductionWish // nil while the user is still choosing
	reduce.Progress
	Running  bool
	Outdated bool // the input or the settings have changed since it started
	Problem  string

	// These come in turn, once the search has ended.
	Result          *reduce.Result
	Address         string // opens the result; it starts with "#"
	LitTest, Report Document
}

// A Document is a text that is written from a reduction's result. Both fields are empty until then.
type Document struct{ Text, Problem string }

// StateOf returns the state that shows a reduction's result.
func StateOf(r *reduce.Result) state.State {
	input := func(side reduce.Side) state.Input {
		return state.InputOf([]byte(r.File()), state.SettingsOf(side.LLVM.Name, side.Flags))
	}
	s := state.State{Version: state.Version, Input: input(r.Sides[len(r.Sides)-1])}
	if len(r.Sides) > 1 {
		s.Compare = state.Comparison{Against: state.Pinned, Base: new(input(r.Sides[0]))}
	}
	if r.Goal.Counts != nil {
		s.View.Stage = capture.Asm
	}
	return s
}

// CanReduce reports whether the input is one that LLVM compiles, or fails in.
func (s *Scene) CanReduce() bool {
	return !s.ReadOnly && !s.Stale && !s.IsLog() && Parsed(s.Latest) && !s.Latest.PassedLimit() && s.Now.Function != nil
}

// TroubleToReduce returns the wish that keeps the compile's failure, or else the trouble or the spills of the function in view. It may be nil.
func (s *Scene) TroubleToReduce() *ReductionWish {
	switch {
	case !s.CanReduce():
		return nil
	case s.Latest.Failure != nil:
		return &ReductionWish{}
	case reduce.TroubleOf(s.Latest, s.Now.Function.Name) != reduce.Trouble{}:
		return &ReductionWish{Func: s.Now.Function.Name}
	case s.Spills():
		return &ReductionWish{Func: s.Now.Function.Name, Keep: "spills"}
	}
	return nil
}

// changedCounts returns the figures, and then the mnemonics, in which the function in view differs from a base that has the same text.
// isComparable is false without such a base.
func (s *Scene) changedCounts() (figures, mnemonics []string, isComparable bool) {
	inputs := s.State.Inputs()
	isSameText := len(inputs) > 1 && inputs[0].Source == inputs[1].Source && inputs[0].Run == inputs[1].Run
	if !isSameText || !s.CanReduce() || !Parsed(s.Base) || s.Base.PassedLimit() || s.State.Compare.PinnedFunction() != "" {
		return nil, nil, false
	}
	now, then := reduce.CountsOf(s.Latest, s.Now.Function.Name), reduce.CountsOf(s.Base, s.Now.Function.Name)
	if now == nil || then == nil {
		return nil, nil, true
	}
	all := maps.Clone(now)
	maps.Copy(all, then)
	maps.DeleteFunc(all, func(name string, _ int) bool { return now[name] == then[name] })
	for _, figure := range compare.Measure(s.Latest, s.Now.Function) {
		if _, differs := all[figure.Name]; differs {
			figures = append(figures, figure.Name)
			delete(all, figure.Name)
		}
	}
	return figures, slices.Sorted(maps.Keys(all)), true
}

// DifferenceToReduce returns the wish that keeps how the function in view differs from the base, or nil if no reduction can.
func (s *Scene) DifferenceToReduce() *ReductionWish {
	figures, mnemonics, isComparable := s.changedCounts()
	if !isComparable || s.Partial {
		return nil
	}
	name := s.Now.Function.Name
	switch endsOtherwise := reduce.TroubleOf(s.Latest, name).Message != reduce.TroubleOf(s.Base, name).Message; {
	case endsOtherwise && (s.Latest.Failure != nil || s.Base.Failure != nil):
		return &ReductionWish{WithBase: true}
	case endsOtherwise || mnemonics != nil:
		return &ReductionWish{Func: name, WithBase: true}
	case figures != nil:
		return &ReductionWish{Func: name, Keep: figures[0], WithBase: true}
	}
	return nil
}

// A ReductionChoice is something that a reduction could keep.
type ReductionChoice struct {
	Label string
	Wish  ReductionWish
}

// ReductionChoices lists all that could be kept of the function in view.
func (s *Scene) ReductionChoices() (choices []ReductionChoice) {
	if !s.CanReduce() {
		return nil
	}
	if wish := s.TroubleToReduce(); wish != nil && wish.Keep != "" {
		choices = append(choices, ReductionChoice{"the " + wish.Keep, *wish})
	} else if wish != nil {
		choices = append(choices, ReductionChoice{"the failure", *wish})
	}
	if wish := s.DifferenceToReduce(); wish != nil && wish.Keep == "" {
		choices = append(choices, ReductionChoice{"the difference from the base", *wish})
	}
	f := s.Now.Function
	figures, mnemonics, _ := s.changedCounts()
	for _, name := range slices.Concat(figures, mnemonics) {
		choices = append(choices, ReductionChoice{"the difference in " + name, ReductionWish{Func: f.Name, Keep: name, WithBase: true}})
	}
	if s.Latest.Failure == nil {
		for _, name := range slices.Sorted(maps.Keys(reduce.MnemonicsOf(f))) {
			choices = append(choices, ReductionChoice{"the instruction " + name, ReductionWish{Func: f.Name, Keep: name}})
		}
	}
	return choices
}

package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
)

// phaseOrder numbers the DAG phases from 1.
var phaseOrder = func() map[string]int {
	order := map[string]int{}
	for i, phase := range capture.Phases() {
		order[phase.Name] = i + 1
	}
	return order
}()

func isPhase(s *capture.Stage) bool {
	return s.Kind == capture.KindDAG || s.Kind == capture.KindTrace
}

// withoutCount drops the count from the name of a repeated pass, which another pipeline counts differently.
func withoutCount(stage string) string {
	pass, _, _ := strings.Cut(stage, ",")
	return pass
}

// passName returns the name by which a stage pairs with one of another pipeline.
func passName(s *capture.Stage) string {
	// A log that shows only the end of selection cannot name the target's selector.
	if s.Kind == capture.KindMIR && strings.HasSuffix(s.Title, "Instruction Selection") {
		return "isel"
	}
	return withoutCount(s.Name)
}

// Align pairs the stages of two functions as Function.Stages does, without comparing them.
func Align(a, b *capture.Function) (rows []Stage) {
	for _, pair := range alignStages(a.Stages, b.Stages) {
		var row Stage
		if pair[0] >= 0 {
			row.A = a.Stages[pair[0]].Name
		}
		if pair[1] >= 0 {
			row.B = b.Stages[pair[1]].Name
		}
		rows = append(rows, row)
	}
	return rows
}

// alignStages pairs the stages of two pipelines. Passes that changed the code
// on both sides weigh most, and pair even across a change of name.
func alignStages(a, b []*capture.Stage) []align.Pair {
	order := slices.CompareFunc(a, b, func(x, y *capture.Stage) int { return strings.Compare(x.Name, y.Name) })
	if order > 0 {
		return align.Mirror(alignStages(b, a))
	}
	var pairs []align.Pair
	if order == 0 {
		for i := range a {
			pairs = append(pairs, align.Pair{i, i})
		}
		return pairs
	}
	numbers, sides := map[string]int{}, []int{0} // sides has a bit for each side that runs the pass
	var passes [2][]int
	for side, stages := range [2][]*capture.Stage{a, b} {
		for _, s := range stages {
			name := passName(s)
			if numbers[name] == 0 {
				numbers[name], sides = len(sides), append(sides, 0)
			}
			sides[numbers[name]] |= 1 << side
			passes[side] = append(passes[side], numbers[name])
		}
	}
	weight := func(i, j int) int32 {
		x, y := a[i], b[j]
		bothChanged := !x.Unchanged && !y.Unchanged
		switch p, q := passes[0][i], passes[1][j]; {
		case p == q && x.Kind == y.Kind:
			w := int32(4)
			if bothChanged {
				w += 4
			}
			if x.Name == y.Name {
				w++
			}
			return w
		case bothChanged && sides[p] != 3 && sides[q] != 3 && x.Kind == y.Kind && !isPhase(x) && x.Name != capture.Input && y.Name != capture.Input:
			return 1
		}
		return 0
	}
	width := len(b) + 1
	best := make([]int32, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			best[i*width+j] = max(best[(i+1)*width+j], best[i*width+j+1], best[(i+1)*width+j+1]+weight(i, j))
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		skipA := i < len(a) && best[i*width+j] == best[(i+1)*width+j]
		skipB := j < len(b) && best[i*width+j] == best[i*width+j+1]
		switch {
		case skipA && (!skipB || progress(a[i]) <= progress(b[j])):
			pairs = append(pairs, align.Pair{i, -1})
			i++
		case skipB:
			pairs = append(pairs, align.Pair{-1, j})
			j++
		default:
			pairs = append(pairs, align.Pair{i, j})
			i, j = i+1, j+1
		}
	}
	return pairs
}

// progress orders the stages that only one side has.
func progress(s *capture.Stage) int {
	switch s.Kind {
	case capture.KindIR:
		return 0
	case capture.KindMIR:
		return len(phaseOrder) + 1
	case capture.KindAsm:
		return len(phaseOrder) + 2
	}
	return phaseOrder[s.Name]
}

// An ending says where and why a compile went wrong. The zero value is a good end.
type ending struct {
	stage, reason string
	elsewhere     bool // another function is to blame
}

var incidental = regexp.MustCompile(`\b(t\d+|0x[0-9a-f]+|\w+ISD::)|%\d+|^\S+:\d+:\d+:`)

func failureOf(c *capture.Capture) ending {
	if c.Failure == nil {
		return ending{}
	}
	stage := cmp.Or(c.Failure.Phase, c.Failure.Pass)
	switch {
	case stage == capture.Trace:
		stage = capture.Selected
	case c.Status == capture.InvalidInput:
		stage = capture.Input
	}
	message, _, _ := strings.Cut(c.Failure.Message, "\n")
	return ending{stage: stage, reason: string(c.Status) + incidental.ReplaceAllString(message, "")}
}

func endingOf(c *capture.Capture, f *capture.Function) ending {
	switch {
	case f != nil && f.Removed != nil:
		return ending{stage: f.Removed.Pass, reason: "removed"}
	case c.Failure == nil:
		return ending{}
	case f != nil && c.Failure.Function == f.Name:
		return failureOf(c)
	case f != nil && f.Stage(capture.Asm) != nil:
		return ending{}
	}
	e := failureOf(c)
	e.elsewhere = c.Failure.Function != ""
	return e
}

package scan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A judge says how trials differ from the request's own compile.
type judge struct {
	base     *capture.Capture
	function string // empty for all
	// stopsEarly says that the flags end the pipeline before there is assembly.
	stopsEarly bool
	failure    setback
	removals   []setback
	code       string // the base's; empty if it has none

	// One compile of each code so far, by its figures. Code with other figures is other code.
	samples map[string][]codeSample
	codes   int
	byText  map[string]string // codes by a hash of the exact text
}

type codeSample struct {
	code     string
	assembly *capture.Capture
}

// A setback is a failure or a removal. The zero value is neither.
type setback struct {
	outcome           trial.Outcome
	function, message string
}

func newJudge(base *capture.Capture, function string) *judge {
	j := &judge{base: base, function: function, samples: map[string][]codeSample{}, byText: map[string]string{}}
	j.stopsEarly = stopsEarly(base.Flags)
	if j.failure, j.removals = j.setbacks(base); j.failure == (setback{}) {
		j.code = j.codeOf(base)
	}
	return j
}

// outcome fills all that the assembly, the failure and the removals of a compile tell.
func (j *judge) outcome(t trial.Trial, c *capture.Capture) trial.Trial {
	failure, removals := j.setbacks(c)
	newRemoval := slices.IndexFunc(removals, func(s setback) bool { return !slices.ContainsFunc(j.removals, s.sameFunction) })
	switch {
	case failure.outcome != "" && failure.alike(j.failure):
		t.Outcome, t.Message = trial.NoEffect, failure.message
	case failure.outcome != "":
		t.Outcome, t.Message = failure.outcome, failure.message
	case newRemoval >= 0:
		t.Outcome, t.Message = trial.Removed, removals[newRemoval].message
	default:
		switch t.Code = j.codeOf(c); {
		case j.code == "" || len(removals) < len(j.removals):
			t.Outcome = trial.Compiles
		case t.Code != j.code:
			t.Outcome = trial.DifferentCode
		default:
			t.Outcome = trial.NoEffect
			if len(removals) > 0 {
				t.Message = removals[0].message
			}
		}
	}
	return t
}

func (j *judge) setbacks(c *capture.Capture) (failure setback, removals []setback) {
	for _, f := range c.Functions {
		if f.Removed != nil && cmp.Or(j.function, f.Name) == f.Name {
			removals = append(removals, setback{trial.Removed, f.Name, cmp.Or(f.Removed.Reason, f.Removed.Pass+" removed "+f.Name)})
		}
	}
	if c.Failure == nil {
		return failure, removals
	}
	line := trial.MessageOf(c.Failure.Message)
	failure = setback{trial.Fails, c.Failure.Function, line}
	if j.function != "" && failure.function != "" && failure.function != j.function {
		if f := c.Function(j.function); len(removals) > 0 || f != nil && f.Stage(capture.Asm) != nil {
			return setback{}, removals
		}
		failure.message = "in " + failure.function + ": " + line
	}
	switch {
	case c.Status != capture.Failed && c.Status != capture.InvalidInput:
		failure.outcome = trial.Crashes
	case trial.IsUnselected(line):
		failure.outcome = trial.CannotSelect
	}
	return failure, removals
}

func (s setback) sameFunction(other setback) bool { return s.function == other.function }

var incidentalNumber = regexp.MustCompile(`\b(t\d+|0x[0-9a-f]+)\b|%\d+`)

func (s setback) alike(other setback) bool {
	return s.outcome == other.outcome && s.sameFunction(other) &&
		incidentalNumber.ReplaceAllString(s.message, "") == incidentalNumber.ReplaceAllString(other.message, "")
}

func (j *judge) options() compare.Options {
	return compare.Options{FuncA: j.function, AnyProcessor: true}
}

// codeOf names a compile's code.
func (j *judge) codeOf(c *capture.Capture) string {
	assembly := j.assemblyOf(c)
	sum := sha256.New()
	fmt.Fprintln(sum, len(assembly.Asm), assembly.Asm)
	for _, f := range assembly.Functions {
		fmt.Fprintln(sum, f.Name, f.Stages[0].Text)
	}
	text := string(sum.Sum(nil))
	if j.byText[text] == "" {
		j.byText[text] = j.codeByMeaning(assembly)
	}
	return j.byText[text]
}

func (j *judge) codeByMeaning(assembly *capture.Capture) string {
	var measured []compare.Figures
	for _, f := range assembly.Functions {
		if cmp.Or(j.function, f.Name) == f.Name {
			measured = append(measured, compare.Measure(assembly, f))
		}
	}
	figures := fmt.Sprint(measured)
	for _, sample := range j.samples[figures] {
		if !compare.Captures(sample.assembly, assembly, j.options()).Differs {
			return sample.code
		}
	}
	j.codes++
	j.samples[figures] = append(j.samples[figures], codeSample{strconv.Itoa(j.codes), assembly})
	return strconv.Itoa(j.codes)
}

// assemblyOf keeps only the last stage of each function. That
// is its assembly, unless the flags stop the pipeline early.
func (j *judge) assemblyOf(c *capture.Capture) *capture.Capture {
	kept := &capture.Capture{Status: capture.OK, Triple: c.Triple, Origin: c.Origin, LLVM: c.LLVM, Asm: c.Asm}
	for _, f := range c.Functions {
		if f.Removed != nil || len(f.Stages) == 0 {
			continue
		}
		last := f.Stage(capture.Asm)
		if last == nil && !j.stopsEarly {
			continue
		} else if last == nil {
			last = f.Stages[len(f.Stages)-1]
			last = &capture.Stage{Name: "last", Kind: last.Kind, Text: f.Text(last)}
		}
		kept.Functions = append(kept.Functions, &capture.Function{
			Name: f.Name, Stages: []*capture.Stage{last}, Opcodes: f.Opcodes, Values: f.Values, LaneSpills: f.LaneSpills,
		})
	}
	return kept
}

// difference adds where a Capture with stages first differs from the base, and how its figures changed.
func (j *judge) difference(t trial.Trial, base, c *capture.Capture) trial.Trial {
	r := compare.Captures(base, c, j.options())
	t.First = cmp.Or(r.First, capture.Asm)
	var changes compare.Figures
	unknown := map[string]bool{} // A difference of lower bounds is no bound.
	for _, f := range r.Functions {
		if t.Func == "" && f.First == t.First {
			t.Func = cmp.Or(f.B, f.A)
		}
		for _, figure := range f.FiguresB {
			named := func(other compare.Figure) bool { return other.Name == figure.Name }
			before := slices.IndexFunc(f.FiguresA, named)
			if before < 0 || figure.AtLeast+f.FiguresA[before].AtLeast != "" {
				unknown[figure.Name] = unknown[figure.Name] || f.FiguresA != nil
				continue
			}
			if !slices.ContainsFunc(changes, named) {
				changes = append(changes, compare.Figure{Name: figure.Name})
			}
			changes[slices.IndexFunc(changes, named)].Value += figure.Value - f.FiguresA[before].Value
		}
	}
	if changes = slices.DeleteFunc(changes, func(f compare.Figure) bool { return f.Value == 0 || unknown[f.Name] }); len(changes) > 0 {
		t.Changes = changes
	}
	return t
}

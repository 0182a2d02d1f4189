package why

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// Kind tells apart the troubles that a function can have.
type Kind int

// The kinds of Subject.
const (
	Nothing             Kind = iota // to experiment on
	SelectedStep                    // a step of the trace that did select
	UnselectedNode                  // SelectionDAG's "Cannot select"
	UnselectedGeneric               // GlobalISel's "cannot select"
	UnlegalizedGeneric              // GlobalISel's "unable to legalize"
	UntranslatedGeneric             // any other failure of GlobalISel's
	RemovedFunction
	OtherError
	Crash
	Spilling // it compiles
)

// A Subject is what a question is about.
type Subject struct {
	Kind     Kind
	Function *capture.Function // nil if none is to blame
	Problem  string
	Text     string // the node or instruction
	Opcode   string // or the intrinsic's name
	Stage    string
	Node     *capture.Place
	Step     *capture.Selection
	Ordinal  int            // of Step among all of the function's, from 1
	Value    *capture.Value // known for an instruction only in a detailed Capture
	FellBack bool           // to SelectionDAG, so the compile went on
	Line     int            // of the source, where a failure knows it
}

var (
	intrinsicName = regexp.MustCompile(`intrinsic(?: %|\(@)(llvm\.[\w.]+)`)
	genericOpcode = regexp.MustCompile(`\bG_\w+`)
)

// firstLine returns a message up to its first line break.
func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimSpace(line)
}

// isFinished reports whether the function came through the compile.
func isFinished(c *capture.Capture, f *capture.Function) bool {
	blamed := c.Failure != nil && c.Failure.Function == f.Name
	return f.Removed == nil && !blamed && (c.Failure == nil || c.Failure.Function != "" && f.Stage(capture.Asm) != nil && !hasError(c, f))
}

// isMissing reports whether a compile that printed assembly has none for the
// function. That is all that llc shows of a removal.
func isMissing(c *capture.Capture, f *capture.Function) bool {
	isAssembly := c.Asm != "" && !strings.HasPrefix(c.Asm, "---")
	return isAssembly && (f == nil || f.Stage(capture.Asm) == nil)
}

func hasError(c *capture.Capture, f *capture.Function) bool {
	return slices.ContainsFunc(c.Diagnostics, func(d capture.Diagnostic) bool { return d.Severity == capture.Error && d.Function == f.Name })
}

// DefaultSubject returns what the zero Question is about.
func DefaultSubject(c *capture.Capture) Subject { return troubleOf(c, nil) }

// troubleOf returns the trouble of a function, or with nil, of the compile.
func troubleOf(c *capture.Capture, f *capture.Function) Subject {
	isGone := func(f *capture.Function) bool {
		return f.Removed != nil || c.Origin == capture.FromLLC && isMissing(c, f)
	}
	if f == nil && c.Failure != nil {
		f = c.Function(c.Failure.Function)
	} else if i := slices.IndexFunc(c.Functions, isGone); f == nil && i >= 0 {
		f = c.Functions[i]
	} else if fallback := c.Fallback(""); f == nil && fallback != nil {
		f = c.Function(fallback.Function)
	} else if f == nil {
		f = firstThatSpills(c)
	}
	s := Subject{Function: f}
	switch {
	case c.Status == capture.InvalidInput:
		s.Problem, s.Line = "LLVM refused the input before any pass ran: "+sentence(c.Failure.Message), c.Failure.Line
	case f != nil && f.Removed != nil:
		s.Kind, s.Stage = RemovedFunction, f.Removed.Pass
		s.Problem = fmt.Sprintf("The pass %s removed @%s without an error.", f.Removed.Pass, f.Name)
		if f.Removed.Reason != "" {
			s.Problem = strings.TrimSuffix(s.Problem, ".") + ": " + sentence(reasonOf(f.Removed))
		}
	case c.Origin == capture.FromLLC && c.Failure == nil && f != nil && isMissing(c, f):
		s.Kind, s.Problem = RemovedFunction, fmt.Sprintf("LLVM dropped @%s without an error; -pass-remarks=.* may say why.", f.Name)
	case f != nil && isFinished(c, f) && c.Fallback(f.Name) != nil:
		s.readFallback(c.Fallback(f.Name))
	case f != nil && isFinished(c, f) && Spills(c, f) > 0:
		s.Kind, s.Problem = Spilling, fmt.Sprintf("@%s compiles, but it lacks registers, and spills.", f.Name)
	case f != nil && isFinished(c, f):
		s.Problem = fmt.Sprintf("Nothing is wrong: @%s compiles.", f.Name)
	case c.Failure == nil && c.Origin == capture.FromLog:
		s.Problem = "The log shows no failure."
	case c.Failure == nil:
		s.Problem = "Nothing is wrong: every function compiles."
	case f != nil && c.Failure.Function != "" && c.Failure.Function != f.Name:
		s.Problem = fmt.Sprintf("The compile stopped in @%s, before it finished @%s.", c.Failure.Function, f.Name)
	default:
		s.readFailure(c)
	}
	return s
}

// verb says what the function does that a fix would end.
func (s Subject) verb() string {
	if s.FellBack {
		return "falls back"
	}
	return "fails"
}

func sentence(message string) string { return strings.TrimRight(firstLine(message), ".!") + "." }

// The verifier's error only counts its complaints. The first follows it.
var (
	verifierComplaint = regexp.MustCompile(`\*\*\* Bad machine code: (.*) \*\*\*`)
	verifierDetail    = regexp.MustCompile(`(?m)^- (instruction|operand \d+): +(.*)`)
)

func (s *Subject) readFailure(c *capture.Capture) {
	failure, message := c.Failure, firstLine(c.Failure.Message)
	s.Line, s.Value = failure.Line, failure.Instruction
	if f := s.Function; f != nil && len(f.Stages) > 0 {
		s.Stage = f.StageOf(failure).Name
		if failure.Node != nil {
			s.findNode(*failure.Node)
		}
	}
	if name := intrinsicName.FindStringSubmatch(message); name != nil {
		s.Opcode = name[1]
	}
	where := ""
	if place := cmp.Or(failure.Phase, failure.Pass); place != "" {
		where = " in " + place
	}
	complaint := verifierComplaint.FindStringSubmatch(failure.Message)
	switch generic := trial.GenericFailure.FindStringSubmatch(message); {
	case c.PassedLimit():
		s.Problem = "The compile passed a limit, so no trials were run: " + sentence(message)
	case strings.HasPrefix(message, "Cannot select"):
		s.Kind, s.Text = UnselectedNode, cmp.Or(s.Text, strings.TrimPrefix(message, "Cannot select: "))
		s.Problem = fmt.Sprintf("SelectionDAG cannot select %s.", cmp.Or(s.Opcode, s.Text))
	case generic != nil:
		s.Problem = "GlobalISel " + s.readGeneric(generic[1], generic[2]) + "."
	case complaint != nil:
		s.Kind, s.Problem = OtherError, fmt.Sprintf("The machine verifier found an error%s: %s", strings.Replace(where, " in ", " after ", 1), sentence(complaint[1]))
		if details := verifierDetail.FindAllStringSubmatch(failure.Message, 2); details != nil {
			s.Text = cmp.Or(s.Text, details[0][2])
			if len(details) > 1 {
				s.Problem = strings.TrimSuffix(s.Problem, ".") + fmt.Sprintf(", in %s, %s.", details[1][1], details[1][2])
			}
		}
	case c.Status == capture.Crashed:
		s.Kind, s.Problem = Crash, strings.TrimSuffix(sentence(message), ".")+where+"."
	default:
		s.Kind, s.Problem = OtherError, fmt.Sprintf("LLVM reported an error%s: %s", where, sentence(message))
	}
}

// readGeneric takes in the groups of a trial.GenericFailure, and returns what GlobalISel could not do.
func (s *Subject) readGeneric(complaint, instruction string) string {
	verb := strings.Fields(strings.TrimPrefix(complaint, "unable "))[1]
	s.Kind = cmp.Or(map[string]Kind{"select": UnselectedGeneric, "legalize": UnlegalizedGeneric}[verb], UntranslatedGeneric)
	opcode := genericOpcode.FindString(instruction)
	if before, quoted, isIR := strings.Cut(instruction, ": '"); isIR && verb == "translate" {
		opcode, instruction = before, strings.TrimSpace(strings.TrimSuffix(quoted, "'"))
	}
	if name := intrinsicName.FindStringSubmatch(instruction); name != nil {
		opcode = name[1]
	}
	s.Text, s.Opcode = instruction, cmp.Or(opcode, instruction)
	return fmt.Sprintf("cannot %s %s", verb, s.Opcode)
}

func (s *Subject) readFallback(d *capture.Diagnostic) {
	prefix := capture.FallbackPrefix(d.Function)
	s.Kind, s.FellBack, s.Problem, s.Value = UntranslatedGeneric, true, sentence(d.Message), d.Instruction
	if generic := trial.GenericFailure.FindStringSubmatch(strings.TrimPrefix(d.Message, prefix)); generic != nil {
		s.Problem = prefix + "it " + s.readGeneric(generic[1], generic[2]) + "."
	}
	if stage := s.Function.StageOf(&capture.Failure{Pass: d.Pass, Instruction: d.Instruction}); stage != nil {
		s.Stage = stage.Name
	}
}

func (s *Subject) findNode(place capture.Place) {
	s.Node = &place
	if stage := s.Function.Stage(s.Stage); stage.Kind == capture.KindDAG && stage.DAG(place.Block) != nil {
		if nodes := stage.DAG(place.Block).Index(); nodes[place.ID] != nil {
			s.Text = nodes.Line(nodes[place.ID])
		}
	} else if trace := s.Function.Stage(capture.Trace); trace != nil && trace.DAG(place.Block) != nil {
		for i, step := range slices.Backward(trace.DAG(place.Block).Trace) {
			if step.Node.ID == place.ID {
				s.readStep(trace, place.Block, i+1)
				return
			}
		}
	}
}

// stepSubject returns the subject that is a step of a block's trace, from 1.
func stepSubject(f *capture.Function, block, step int) (Subject, error) {
	trace := f.Stage(capture.Trace)
	if trace == nil || trace.DAG(block) == nil {
		return Subject{}, fmt.Errorf("@%s has no SelectionDAG trace for that block", f.Name)
	}
	if steps := len(trace.DAG(block).Trace); step > steps {
		return Subject{}, fmt.Errorf("there is no step %d: the trace of %s in @%s has %d", step, f.Blocks[block], f.Name, steps)
	}
	s := Subject{Kind: SelectedStep, Function: f}
	s.readStep(trace, block, step)
	s.Problem = fmt.Sprintf("Step %d selected %s as %s.", step, s.Opcode, chosenAt(f, s.Ordinal))
	if s.Step.Outcome == capture.Kept {
		s.Problem = fmt.Sprintf("Step %d kept %s, which needs no selection.", step, s.Opcode)
	}
	return s, nil
}

func (s *Subject) readStep(trace *capture.Stage, block, number int) {
	s.Ordinal = number
	for _, dag := range trace.DAGs {
		if dag.Block < block {
			s.Ordinal += len(dag.Trace)
		}
	}
	var nodes capture.Index
	s.Step, nodes = stepAt(s.Function, s.Ordinal)
	n := &s.Step.Node
	s.Stage, s.Opcode, s.Text = capture.Trace, n.Opcode, nodes.Line(n)
	s.Node, s.Value = &capture.Place{Block: block, ID: n.ID}, &capture.Value{Kind: capture.KindDAG, Block: block, ID: n.ID}

	// Leaves show their own types.
	var typed []string
	for _, op := range n.Operands {
		if spelled, kind := nodes.Operand(op), nodes.Type(op); kind != "" && !nodes[op.Node].IsLeaf() && kind != "ch" && kind != "glue" {
			if entry := spelled + ": " + kind; !slices.Contains(typed, entry) {
				typed = append(typed, entry)
			}
		}
	}
	if len(typed) > 0 {
		s.Text += " (" + strings.Join(typed, ", ") + ")"
	}
}

// stepAt returns the function's Nth selection, from 1, and the nodes as it found them.
func stepAt(f *capture.Function, ordinal int) (*capture.Selection, capture.Index) {
	if trace := f.Stage(capture.Trace); trace != nil {
		for _, dag := range trace.DAGs {
			if ordinal <= len(dag.Trace) {
				nodes := dag.Index()
				for _, earlier := range dag.Trace[:ordinal-1] {
					nodes.Apply(earlier.Edit)
				}
				return &dag.Trace[ordinal-1], nodes
			}
			ordinal -= len(dag.Trace)
		}
	}
	return nil, nil
}

// chosenAt names what the function's Nth selection gave, or is "" if it failed.
func chosenAt(f *capture.Function, ordinal int) string {
	step, nodes := stepAt(f, ordinal)
	if step == nil || step.Outcome == capture.Unselectable {
		return ""
	}
	var made, results []string
	for _, n := range step.Changed {
		if was := nodes[n.ID]; n.Machine && (was == nil || !was.Machine) && !slices.Contains(made, n.Opcode) {
			made = append(made, n.Opcode)
		}
	}
	nodes.Apply(step.Edit)
	for _, id := range step.Results {
		if n := nodes[id]; n != nil && !slices.Contains(results, n.Opcode) {
			results = append(results, n.Opcode)
		}
	}
	return cmp.Or(strings.Join(made, ", "), strings.Join(results, ", "), step.Node.Opcode)
}

// falsePredicates returns the numbers of the step's false subtarget predicates, in the order tried.
func falsePredicates(step *capture.Selection) (numbers []int) {
	for _, check := range step.Checks {
		if check.Kind == capture.SubtargetPredicate && !check.Holds && !slices.Contains(numbers, check.Number) {
			numbers = append(numbers, check.Number)
		}
	}
	return numbers
}

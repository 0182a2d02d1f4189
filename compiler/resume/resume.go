// Package resume stops one compile after a pass, and has two LLVMs go on from its MIR. What still
// differs then is the work of their later passes, and no consequence of an earlier difference.
package resume

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A Side is one of two compiles of an input.
type Side struct {
	Name    string // what a message calls it
	Compile func(context.Context, compiler.Request) (*capture.Capture, error)
	Request compiler.Request
	Capture *capture.Capture // with the stages of the function
}

// Either lets Continue choose whose MIR to take.
const Either = -1

// Opening starts the first of a Continuation's Notes.
const Opening = "Both sides go on from "

// A Continuation is both sides' way on from one side's MIR.
type Continuation struct {
	From     int                 // the side that wrote the MIR
	Stage    string              // after which it did
	IsIR     bool                // that is before selection, so the source is IR
	Requests [2]compiler.Request // they have the same source, and each its side's LLVM and flags
	Notes    []string            // sentences on whose MIR it is, what came of it, and what limits that
}

// Continue has both sides go on from the MIR that one has after a stage. A phase of the DAG stands for the end of selection.
// With Either, that is A's MIR, or B's if B cannot go on from A's. The error says why there is no continuation.
func Continue(ctx context.Context, sides [2]Side, function, stage string, from int) (*Continuation, error) {
	if obstacle := Obstacle(sides[0].Request, sides[1].Request); obstacle != "" {
		return nil, errors.New(obstacle)
	}
	passes, err := passesAt(sides, function, stage)
	if err != nil {
		return nil, err
	}
	var stops [2]stop
	for i, side := range sides {
		if stops[i], err = side.stopAfter(ctx, function, passes[i]); err != nil {
			return nil, err
		}
	}
	var problems []string
	for writer := range sides {
		if from != Either && from != writer {
			continue
		}
		c, problem, err := continueFrom(ctx, sides, stops, writer, function)
		if err != nil || problem == "" {
			return c, err
		}
		problems = append(problems, problem)
	}
	return nil, errors.New(strings.Join(problems, "; and "))
}

// Obstacle says why one compile's MIR means nothing to another, or is empty.
func Obstacle(a, b compiler.Request) string {
	subtarget := func(r compiler.Request) string {
		s := llcflags.ParseSettings(r.Flags)
		attributes, _ := llcflags.Attributes(r.Flags) // The compile reports those that cannot be read.
		return fmt.Sprint(s.Triple, llcflags.Value(r.Flags, "march"), s.CPU, s.Features, attributes)
	}
	switch {
	case !bytes.Equal(a.Source, b.Source):
		return "the sides have different inputs, so one's MIR is no stage of the other"
	case subtarget(a) != subtarget(b):
		return "MIR holds its processor, features and attributes, so both sides must have the same"
	}
	return ""
}

// passesAt returns each side's last pass up to a stage of either.
func passesAt(sides [2]Side, function, stage string) (passes [2]*capture.Stage, err error) {
	var functions [2]*capture.Function
	for i, side := range sides {
		functions[i] = side.Capture.Function(function)
		if side.Capture.Origin == capture.FromLog {
			return passes, errors.New("a log cannot be compiled again")
		} else if functions[i] == nil || functions[i].AssemblyOnly {
			return passes, fmt.Errorf("%s has no stages of @%s", side.Name, function)
		}
	}
	rows := compare.Align(functions[0], functions[1])
	at := slices.IndexFunc(rows, func(row compare.Stage) bool { return row.B == stage })
	if at < 0 {
		at = slices.IndexFunc(rows, func(row compare.Stage) bool { return row.A == stage })
	}
	switch {
	case at < 0:
		return passes, fmt.Errorf("@%s has no stage %q", function, stage)
	case stage == capture.Input || stage == capture.Asm:
		return passes, fmt.Errorf("choose a stage after %s and before %s", capture.Input, capture.Asm)
	}
	// The sides must hold the same kind of code, so one that is further on has the other catch up.
	var last [2]*capture.Stage
	for i, row := range rows {
		last = [2]*capture.Stage{cmp.Or(functions[0].Stage(row.A), last[0]), cmp.Or(functions[1].Stage(row.B), last[1])}
		if i >= at && last[0] != nil && last[1] != nil && last[0].Kind == last[1].Kind && (last[0].Kind == capture.KindIR || last[0].Kind == capture.KindMIR) {
			return last, nil
		}
	}
	return passes, fmt.Errorf("only one side gets past %s", stage)
}

// A stop is where a side's pipeline is cut, and the MIR that it has there, or the IR before selection.
type stop struct {
	stage       *capture.Stage
	place, text string
}

// Places returns what -stop- and -start- may be followed by, to cut a pipeline after one of its stages.
// A pass that only runs because another needs it is no place to stop, but just before the next one is.
func Places(stages []*capture.Stage, stage *capture.Stage) []string {
	at, places := slices.Index(stages, stage), []string{"after=" + stage.Name}
	for _, next := range stages[at+1 : min(at+4, len(stages))] {
		places = append(places, "before="+next.Name)
		if !next.Unchanged {
			break
		}
	}
	return places
}

func (s Side) stopAfter(ctx context.Context, function string, stage *capture.Stage) (stop, error) {
	whole, problem := s.Capture.Function(function), "it does not stop there"
	places := Places(whole.Stages, stage)
	for _, place := range places {
		r := s.Request
		// Releases disagree most on how to spell the fields that are empty, and -simplify-mir leaves those out.
		r.Flags = llcflags.Layer(llcflags.Without(r.Flags, "stop-after", "stop-before"), []string{"-stop-" + place, "-simplify-mir"})
		r.Wanted, r.Detailed, r.Preview = capture.Only(function), false, nil
		c, err := s.Compile(ctx, r)
		if err != nil {
			return stop{}, err
		}
		// Told to stop after a pass that it does not add itself, llc runs them all.
		if f := c.Function(function); c.Failure == nil && f != nil && len(f.Stages) <= slices.Index(whole.Stages, stage)+len(places) {
			if stage.Kind == capture.KindIR {
				return stop{stage, place, syntax.IRWithin(c.Asm)}, nil
			}
			return stop{stage, place, c.Asm}, nil
		} else if c.Failure != nil {
			problem = firstLine(c.Failure.Message)
		}
	}
	return stop{}, fmt.Errorf("%s cannot stop after %s: %s", s.Name, stage.Name, problem)
}

var unknownKey = regexp.MustCompile(`unknown key '(\w+)'`)

// A newer release's MIR has a few fields that an older one does not know. Each costs a compile to find.
const mostUnknownKeys = 16

// continueFrom returns a continuation from one side's MIR, or else why LLVM has none.
func continueFrom(ctx context.Context, sides [2]Side, stops [2]stop, from int, function string) (c *Continuation, problem string, err error) {
	writer, reader, mir := sides[from], sides[1-from], stops[from].text
	c = &Continuation{From: from, Stage: stops[from].stage.Name, IsIR: stops[from].stage.Kind == capture.KindIR}
	var captures [2]*capture.Capture
	run := func(side int) (err error) {
		r := sides[side].Request.AsIR(sides[side].Capture)
		flags := llcflags.Without(r.Flags, "start-after", "start-before", "x", llcflags.AttributeFlag)
		c.Requests[side] = compiler.Request{Source: []byte(mir), LLVM: r.LLVM, Flags: append(flags, "-start-"+stops[side].place), Wanted: capture.Only()}
		captures[side], err = sides[side].Compile(ctx, c.Requests[side])
		return err
	}
	var dropped []string
	for isMended := true; isMended; {
		if err := errors.Join(run(0), run(1)); err != nil {
			return nil, "", err
		}
		before := mir
		for _, got := range captures {
			message := cmp.Or(got.Failure, &capture.Failure{}).Message
			mir = cmp.Or(target.RespellMIR(mir, message), mir)
			if found := unknownKey.FindStringSubmatch(message); found != nil && len(dropped) < mostUnknownKeys {
				mir, dropped = regexp.MustCompile(`(?m)^ *`+found[1]+`: +\S.*\n`).ReplaceAllString(mir, ""), append(dropped, found[1])
			}
		}
		isMended = mir != before
	}
	language := strings.ToUpper(string(stops[from].stage.Kind))
	whose := fmt.Sprintf("the %s that %s has after %s", language, writer.Name, c.Stage)
	for _, side := range []int{from, 1 - from} {
		// Failing as its whole compile does is going on too. Any other failure may be the fault of the MIR.
		got, whole := captures[side], sides[side].Capture
		if got.Failure == nil || got.Status == whole.Status && firstLine(got.Failure.Message) == firstLine(whole.Failure.Message) {
			continue
		}
		verb := "cannot go on from"
		if got.Failure.Pass == "" {
			verb = "cannot read"
		}
		if side == from {
			whose = fmt.Sprintf("its own %s after %s", language, c.Stage)
		}
		return nil, fmt.Sprintf("%s %s %s: %s", sides[side].Name, verb, whose, complaint(got, mir)), nil
	}

	c.Notes = append([]string{Opening + whose + "."}, outcome([2]*capture.Capture{sides[0].Capture, sides[1].Capture}, captures, function)...)
	if compare.Captures(writer.Capture, captures[from], compare.Options{FuncA: function}).Output == compare.CodeDiffers {
		c.Notes = append(c.Notes, fmt.Sprintf("%s does not hold all of LLVM's state: from it, even %s gives other instructions than in its whole compile.", language, writer.Name))
	}
	if dropped != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("Left out of the MIR, since %s does not know them: %s.", reader.Name, strings.Join(dropped, ", ")))
	}
	return c, "", nil
}

var verifierFinding = regexp.MustCompile(`Bad machine code: (.*) \*\*\*(?:\n.*){0,3}?\n- instruction: (.*)`)

// complaint returns LLVM's message with the line that it is about, since nobody has seen the source.
func complaint(failed *capture.Capture, source string) string {
	message, lines := firstLine(failed.Failure.Message), strings.Split(source, "\n")
	if found := verifierFinding.FindStringSubmatch(failed.Failure.Message + "\n" + failed.Stderr); found != nil {
		return fmt.Sprintf("%s, in `%.160s`", found[1], strings.TrimSpace(found[2]))
	} else if n := failed.Failure.Line; n > 0 && n <= len(lines) {
		return fmt.Sprintf("%s, in `%.160s`", message, strings.TrimSpace(lines[n-1]))
	}
	return message
}

// outcome says in sentences what became of a function's difference.
func outcome(whole, continued [2]*capture.Capture, function string) (sentences []string) {
	switch compare.Captures(continued[0], continued[1], compare.Options{FuncA: function}).Output {
	case compare.UnknownOutput, compare.OutcomeDiffers:
	case compare.CodeDiffers:
		sentences = append(sentences, fmt.Sprintf("@%s still differs, which is the work of their later passes.", function))
	default:
		sentences = append(sentences, fmt.Sprintf("They then give @%s the same instructions, so a difference has its cause up to here.", function))
	}
	var counts []any
	for _, c := range append(whole[:], continued[:]...) {
		figures := compare.Measure(c, c.Function(function))
		if figures == nil {
			return sentences
		}
		counts = append(counts, figures[0].Value)
	}
	return append(sentences, fmt.Sprintf("Instructions: %d → %d in the whole compiles, and %d → %d from here.", counts...))
}

func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimRight(line, ".")
}

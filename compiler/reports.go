package compiler

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// withInputNotes adds what was taken from a paste and supplied to a fragment, what a refused input lacks,
// and whether the failure that a report tells of was reproduced.
func (c *Compiler) withInputNotes(ctx context.Context, r Request, in source.Input, result *capture.Capture) (*capture.Capture, error) {
	if result.Status == capture.InvalidInput {
		if language := in.ForeignLanguage(); language != nil {
			return &capture.Capture{
				Version: capture.Version, LLVM: result.LLVM, Origin: result.Origin, Status: capture.InvalidInput, Flags: result.Flags, Functions: []*capture.Function{},
				Failure: &capture.Failure{Message: fmt.Sprintf("This is %s, which the explorer does not compile. %s", language.Name, language.Advice)},
			}, nil
		}
		result = withAdvice(result, adviceOn(r, in, result.Failure))
	}
	for _, note := range in.Notes {
		result = withNote(result, capture.Diagnostic{Kind: capture.AboutInput, Message: note})
	}
	if reported := reportedIn(in); reported != nil {
		note, llvm, err := c.reproduction(ctx, r, reported, result)
		return withNote(result, capture.Diagnostic{Kind: capture.Reproduction, Message: note, LLVM: llvm}), err
	}
	return result, nil
}

func withNote(c *capture.Capture, note capture.Diagnostic) *capture.Capture {
	noted := new(*c)
	note.Severity = capture.Note
	noted.Diagnostics = append(slices.Clip(c.Diagnostics), note)
	return noted
}

// adviceOn says what to do about an input or flags that LLVM refused, or returns "".
func adviceOn(r Request, in source.Input, failure *capture.Failure) string {
	if advice := llcflags.Advice(r.Flags, failure.Message); advice != "" || failure.Line == 0 && in.Kind != source.MIR {
		return advice
	}
	if lacks := in.Lacks(); lacks != "" {
		return lacks
	}
	if in.Kind == source.MIR && failure.Line > 0 && !llcflags.NamesTarget(r.Flags) && source.Triple(in.Text) == "" {
		return "This MIR names no target, so it was read as this machine's. Choose its target and processor, as with -mtriple=amdgcn -mcpu=gfx900."
	}
	return ""
}

// withAdvice adds a line to a failure's message.
func withAdvice(c *capture.Capture, advice string) *capture.Capture {
	if advice == "" {
		return c
	}
	advised := new(*c)
	advised.Failure, advised.Diagnostics = new(*c.Failure), slices.Clone(c.Diagnostics)
	advised.Failure.Message += "\n" + advice
	for i, d := range advised.Diagnostics {
		if d.Message == c.Failure.Message {
			advised.Diagnostics[i].Message = advised.Failure.Message
		}
	}
	return advised
}

// A reportedFailure is the one that a bug report tells of.
type reportedFailure struct {
	*capture.Failure
	status capture.Status
	report *source.Report
}

func reportedIn(in source.Input) *reportedFailure {
	if in.Report == nil || in.Report.FailureLine == 0 {
		return nil
	}
	status, failure := logs.FailureIn(in.Report.Rest)
	if failure == nil {
		return nil
	}
	return &reportedFailure{failure, status, in.Report}
}

// InputNotes says what is taken from the source and supplied to it, for a caller that shows no Capture.
func (r Request) InputNotes() []string {
	if r.unpiped != nil {
		return r.unpiped.Notes
	}
	return source.Read(r.Source, nil).Notes
}

// ReportsFailure reports whether the source is a bug report that has code, and tells of a failure.
func (r Request) ReportsFailure() bool {
	if r.unpiped != nil {
		return reportedIn(*r.unpiped) != nil
	}
	return reportedIn(source.Clean(r.Source, nil)) != nil
}

var (
	// The part of a message that tells one failure from another.
	gistOfMessage = regexp.MustCompile(`\*\*\* Bad machine code.*|Cannot select: (\w+: .*? = [\w:]+|intrinsic \S+)|Assertion .*|unable to \w+ instruction.*?\bG_\w+`)
	// What differs between two runs or two releases.
	incidentals = regexp.MustCompile(`\b0x[0-9a-f]+\b|\bt\d+\b|%\d+|^\S+:\d+:\d+: |\s+`)
)

func gist(message string) string {
	essential := gistOfMessage.FindString(message)
	if essential == "" {
		essential, _, _ = strings.Cut(message, "\n")
	}
	return strings.ToLower(strings.TrimRight(incidentals.ReplaceAllLiteralString(essential, ""), "."))
}

// isIn reports whether a compile failed in the same way. A crash says little, so there the stack must agree.
func (f *reportedFailure) isIn(c *capture.Capture) bool {
	if c.Failure == nil || c.PassedLimit() {
		return false
	}
	if f.status == capture.Crashed && !strings.Contains(f.Message, "Assertion ") {
		return c.Status == capture.Crashed && len(c.Failure.Stack) > 0 && strings.Contains(f.report.Rest, c.Failure.Stack[0]+"(")
	}
	// A report may cut a message short, but not down to the words that many failures share.
	told, got := gist(f.Message), gist(c.Failure.Message)
	const shortestTelling = 24
	return told == got || len(told) >= shortestTelling && !gistOfMessage.MatchString(f.Message) && strings.HasPrefix(gist(strings.ReplaceAll(c.Failure.Message, "\n", " ")), told)
}

// reproduction says whether a compile failed as a report says, and if not, which of the other LLVMs does.
func (c *Compiler) reproduction(ctx context.Context, r Request, reported *reportedFailure, result *capture.Capture) (note, reproducer string, err error) {
	subject := fmt.Sprintf("The failure on line %d", reported.report.FailureLine)
	if reported.isIn(result) {
		return fmt.Sprintf("%s is reproduced by LLVM %s.", subject, result.LLVM), "", nil
	}
	note = fmt.Sprintf("%s is not reproduced: LLVM %s %s.", subject, result.LLVM, outcomeOf(result))
	if reported.status == capture.Crashed && result.Status == capture.Crashed {
		note = fmt.Sprintf("%s may be reproduced: LLVM %s crashes too, but the report does not tell whether in the same place.", subject, result.LLVM)
	}
	own, err := c.installNamed(r.LLVM)
	if err != nil {
		return "", "", err
	}
	var reproducing, outcomes []string
	for _, llvm := range c.installs {
		if llvm == own {
			continue
		}
		other, err := c.outcomeOn(ctx, r, llvm)
		switch {
		case ctx.Err() != nil:
			return "", "", ctx.Err()
		case err != nil:
			outcomes = append(outcomes, fmt.Sprintf("LLVM %s could not be tried", llvm.name))
		case reported.isIn(other):
			reproducing = append(reproducing, llvm.name)
		default:
			outcomes = append(outcomes, fmt.Sprintf("LLVM %s %s", llvm.name, outcomeOf(other)))
		}
	}
	switch {
	case reproducing != nil:
		return fmt.Sprintf("%s It is reproduced by LLVM %s.", note, strings.Join(reproducing, " and LLVM ")), reproducing[0], nil
	case outcomes != nil:
		note += " " + strings.Join(outcomes, ", and ") + "."
	default:
		note += " There is no other LLVM to try."
	}
	if strings.Contains(reported.Message, "Assertion ") || strings.Contains(reported.Message, "UNREACHABLE") {
		note += " Only an LLVM that is built with assertions makes that check."
	}
	return note, "", nil
}

func outcomeOf(c *capture.Capture) string {
	switch {
	case c.Status == capture.OK:
		return "compiles this"
	case c.PassedLimit():
		return "passes a limit first"
	case c.Status == capture.InvalidInput:
		return "refuses the input or the flags"
	case c.Status == capture.Crashed:
		return "crashes"
	}
	return "fails in another way"
}

// outcomeOn compiles a request with another LLVM, for the outcome alone. It builds no probe for that.
func (c *Compiler) outcomeOn(ctx context.Context, r Request, llvm *install) (*capture.Capture, error) {
	r = Request{Source: r.Source, Flags: r.Flags, Folders: r.Folders, LLVM: llvm.name, Wanted: capture.Only()}
	key := cache.KeyOf(r.Source, "outcome", llvm.name, c.Revision(), r.Flags, r.Folders)
	return c.captures.Get(ctx, key, func(ctx context.Context) (*capture.Capture, bool, error) {
		result, err := c.Run(ctx, r, backend.Job{NoBuild: true})
		if err != nil {
			return nil, false, err
		}
		return result.Capture, result.Capture.Status != capture.Timeout, nil
	})
}

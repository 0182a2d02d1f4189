package reduce

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"

	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A reduction is the work on one input. Its Result is always the best so far.
type reduction struct {
	Result
	compiler *compiler.Compiler
	options  Options
	tool     *tool
	oldest   Side // whose llvm-reduce runs, since a later LLVM reads what an earlier one writes

	isOneSidesIR bool // clang or opt made other IR for each side, and this is the oldest's

	// The function's own processor and features, which only dropSettings may change.
	processor, features string
	needed              []string // a candidate that lacks one of these is not worth a compile
	verdicts            map[[32]byte]bool
	isBackground        bool
	hasBegun            bool // llvm-reduce has read the input, and the goal holds for what it made of it
}

// start finds the goal.
func (r *reduction) start(ctx context.Context, requests []compiler.Request) error {
	if err := r.read(ctx, requests); err != nil {
		return err
	}
	captures, err := r.compileSides(ctx, r.Text)
	if err != nil {
		return err
	}
	// Another function's failure would hide what becomes of this one.
	stopsElsewhere := func(c *capture.Capture) bool {
		return c.PassedLimit() || c.Failure != nil && c.Failure.Function != "" && c.Failure.Function != r.options.Func
	}
	if r.options.Func != "" && slices.ContainsFunc(captures, stopsElsewhere) {
		r.Text = cmp.Or(r.extracted(r.options.Func), r.Text)
		if captures, err = r.compileSides(ctx, r.Text); err != nil {
			return err
		}
	}
	if r.Goal, err = goalOf(captures, r.options.Func, r.options.Keep); err != nil && r.isOneSidesIR {
		return refusal("the sides differ before llc starts, and only one IR can be reduced. On that of the first, or the older LLVM, %v", err)
	} else if err != nil {
		return err
	}
	if f := captures[0].Function(r.Goal.Func); f != nil {
		r.processor, r.features = f.TargetCPU, f.TargetFeatures
	}
	r.needed = []string{r.processor, r.features}
	for _, t := range r.Goal.Troubles {
		r.needed = append(r.needed, intrinsicName.FindAllString(t.Message, -1)...)
	}
	r.needed = slices.DeleteFunc(r.needed, func(text string) bool { return !strings.Contains(r.Text, text) })
	r.nameSides()
	r.report()
	return nil
}

func linesIn(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// nameSides names each side by what the other lacks, and words the goal with those names.
func (r *reduction) nameSides() {
	var names []string
	for i, side := range r.Sides {
		other := r.Sides[len(r.Sides)-1-i]
		own := func(a, b Side) []string {
			return slices.DeleteFunc(settingsOf(a.Flags), func(s string) bool { return slices.Contains(settingsOf(b.Flags), s) })
		}
		words := own(side, other)
		if side.LLVM.Name != other.LLVM.Name || len(r.Sides) == 1 {
			version := side.LLVM.Version
			if version == other.LLVM.Version && len(r.Sides) > 1 {
				version += " (side " + "AB"[i:i+1] + ")"
			}
			words = slices.Insert(words, 0, "LLVM "+version)
		} else if len(words) == 0 {
			words = slices.Insert(own(other, side), 0, "no")
		}
		r.Sides[i].Name = strings.Join(words, " ")
		names = append(names, r.Sides[i].Name)
	}
	r.Keeps = r.Goal.Describe(names)
}

func (r *reduction) report() {
	if r.options.Progress != nil {
		r.options.Progress(r.Progress)
	}
}

// compile waits its turn, however full the queue is.
func (r *reduction) compile(ctx context.Context, request compiler.Request) (*capture.Capture, error) {
	for {
		result, err := r.compiler.Run(ctx, request, backend.Job{Background: r.isBackground})
		if err == nil {
			return result.Capture, nil
		} else if !errors.Is(err, compiler.ErrBusy) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func (r *reduction) compileSide(ctx context.Context, side Side, text string) (*capture.Capture, error) {
	request := side.Request(text)
	request.Wanted = capture.Only()
	return r.compile(ctx, request)
}

func (r *reduction) compileSides(ctx context.Context, text string) (captures []*capture.Capture, err error) {
	for _, side := range r.Sides {
		c, err := r.compileSide(ctx, side, text)
		if err != nil {
			return nil, err
		}
		captures = append(captures, c)
	}
	return captures, nil
}

// holds reports whether the goal is true of a text. It returns the function as it was compiled, or nil.
func (r *reduction) holds(ctx context.Context, text string, sides []Side) (f *capture.Function, holds bool, err error) {
	var captures []*capture.Capture
	for i, side := range sides {
		c, err := r.compileSide(ctx, side, text)
		if _, isRefused := errors.AsType[*compiler.RefusedError](err); isRefused { // It has grown past the limit on a source.
			return nil, false, nil
		} else if err != nil || TroubleOf(c, r.Goal.Func) != r.Goal.Troubles[i] {
			return nil, false, err
		}
		captures = append(captures, c)
	}
	return captures[0].Function(r.Goal.Func), r.Goal.countsHold(captures), nil
}

// offer makes a text the best so far, if the goal is true of it on the same subtarget.
func (r *reduction) offer(ctx context.Context, text string) (isKept bool, err error) {
	key := sha256.Sum256([]byte(text))
	isKept, isKnown := r.verdicts[key]
	if !isKnown && !slices.ContainsFunc(r.needed, func(part string) bool { return !strings.Contains(text, part) }) {
		f, holds, err := r.holds(ctx, text, r.Sides)
		if err != nil {
			return false, err
		}
		isKept = holds && (f == nil || f.TargetCPU == r.processor && f.TargetFeatures == r.features)
		r.verdicts[key] = isKept
	}
	if r.Candidates++; isKept {
		r.Text, r.Lines = text, linesIn(text)
	}
	r.report()
	return isKept, nil
}

// extracted returns the text with only one function, or "".
func (r *reduction) extracted(function string) string {
	if r.IsMIR || function == "" {
		return ""
	}
	text, _ := syntax.ExtractFunction(r.Text, function)
	return text
}

// shrink extracts the function, and then lets llvm-reduce do what it can.
func (r *reduction) shrink(ctx context.Context) error {
	if alone := r.extracted(r.Goal.Func); alone != "" {
		if _, err := r.offer(ctx, alone); err != nil {
			return err
		}
	}
	// Left to itself, llvm-reduce turns each loop into one without an end, whose code is dead.
	if len(syntax.IRDefinitions(r.Text)) == 1 && !r.IsMIR && strings.Contains(r.Text, "  ret ") {
		r.needed = append(r.needed, "  ret ")
	}
	var args []string
	if r.IsMIR {
		args = slices.Concat([]string{"-x=mir", "-simplify-mir"}, llcflags.Spell(slices.DeleteFunc(llcflags.Options(r.oldest.Flags),
			func(o llcflags.Option) bool { return !o.Is("mtriple", "march", "mcpu", "mattr") })))
	} else if err := r.addDataLayout(ctx); err != nil {
		return err
	} else {
		args = r.tool.skipping(ctx, "operands-poison") // What a backend does with poison convinces nobody.
	}
	for {
		before := len(r.Text)
		err := r.tool.reduce(ctx, r.Text, args, func(candidate string) (bool, error) {
			isKept, err := r.offer(ctx, candidate)
			if r.hasBegun = r.hasBegun || isKept; !r.hasBegun && err == nil {
				err = refusal("the input cannot be reduced: once llvm-reduce has read it and written it out, this is no longer true: %s", r.Keeps)
			}
			return isKept, err
		})
		// What made llvm-reduce crash may be gone from the smaller text.
		if _, isTools := errors.AsType[toolError](err); !isTools || len(r.Text) >= before {
			return err
		}
	}
}

var dataLayout = regexp.MustCompile(`(?m)^ *(target datalayout = .*\n)`)

// addDataLayout gives a module the layout that llc assumes. Without one, llvm-reduce would write out other alignments.
func (r *reduction) addDataLayout(ctx context.Context) error {
	if strings.Contains(r.Text, "target datalayout") {
		return nil
	}
	settings := llcflags.ParseSettings(r.oldest.Flags)
	empty := Side{LLVM: r.oldest.LLVM, Flags: append(llcflags.Without(r.oldest.Flags, "start-after", "start-before", "stop-after", "stop-before"), "-stop-after=finalize-isel")}
	c, err := r.compileSide(ctx, empty, "target triple = "+strconv.Quote(cmp.Or(settings.Triple, source.Triple(r.Text)))+"\n")
	if err != nil {
		return err
	}
	if layout := dataLayout.FindStringSubmatch(c.Asm); layout != nil {
		_, err = r.offer(ctx, layout[1]+r.Text)
	}
	return err
}

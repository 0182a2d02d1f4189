package why

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/reduce"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

const mostOverloads = 6

// tryOverloads compiles the instruction at fault with other types, in a function of its own.
func (i *inquiry) tryOverloads(ctx context.Context) error {
	f := i.subject.Function
	if f == nil || !isFromIR(f) {
		return nil
	}
	operation := syntax.ReadOperation(i.lineAtFault())
	attributes := ""
	for key, value := range map[string]string{"target-cpu": f.TargetCPU, "target-features": f.TargetFeatures} {
		if value != "" {
			attributes += fmt.Sprintf("%q=%q ", key, value)
		}
	}
	troubleWith := func(ctx context.Context, types map[string]string) (reduce.Trouble, error) {
		module := fmt.Sprintf("target triple = %q\n%s", i.base.Triple, operation.WithTypes(types).Function("f", attributes))
		result, err := i.compiler.Run(ctx, compiler.Request{Source: []byte(module), Flags: i.request.AsIR(i.base).Flags, LLVM: i.request.LLVM, Wanted: capture.Only()}, backend.Job{})
		if err != nil {
			return reduce.Trouble{}, err
		}
		return reduce.TroubleOf(result.Capture, "f"), nil
	}
	// Unless it fails alone as it does in its place, other types prove nothing.
	if alone, err := troubleWith(ctx, nil); err != nil || alone.Message == "" || alone.Message != reduce.TroubleOf(i.base, f.Name).Message {
		return err
	}
	changes := otherTypes(operation.Types())
	works := make([]bool, len(changes))
	err := inParallel(ctx, len(changes), func(ctx context.Context, n int) error {
		if i.isLate() {
			return nil
		}
		trouble, err := troubleWith(ctx, changes[n])
		works[n] = trouble == reduce.Trouble{}
		return err
	})
	for n, change := range changes {
		if works[n] && len(i.answer.Overloads) < mostOverloads {
			var parts []string
			for _, old := range operation.Types() {
				if change[old] != "" {
					parts = append(parts, change[old]+" in place of "+old)
				}
			}
			i.answer.Overloads = append(i.answer.Overloads, strings.Join(parts, ", and "))
		}
	}
	return err
}

// lineAtFault returns the line of IR that the subject came from, or else the first call of its intrinsic, or "".
func (i *inquiry) lineAtFault() string {
	line, ir := cmp.Or(i.subject.Line, i.answer.Line), i.request.AsIR(i.base).Source
	if i.base.Clang != nil {
		line = cmp.Or(i.base.Failure, &capture.Failure{}).IRLine
	}
	if lines := strings.Split(compiler.CleanText(ir), "\n"); line > 0 && line <= len(lines) && !compiler.IsBitcode(ir) {
		return lines[line-1]
	}
	for line := range strings.Lines(i.subject.Function.Stages[0].Text) {
		if strings.HasPrefix(i.subject.Opcode, "llvm.") && strings.Contains(line, "@"+i.subject.Opcode) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

var vectorType = regexp.MustCompile(`^(<(?:vscale x )?)(\d+) x (.*)>$`)

// familyOf returns the scalar types that could stand in for one.
func familyOf(scalar string) []string {
	switch {
	case scalar == "i1":
		return nil
	case strings.HasPrefix(scalar, "i"):
		return []string{"i32", "i64", "i16", "i8"}
	case strings.HasPrefix(scalar, "ptr"):
		return []string{"ptr", "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(4)", "ptr addrspace(5)"}
	}
	return []string{"half", "bfloat", "float", "double"}
}

// otherTypes returns replacements for some types, the likeliest to be meant first: other lengths, and then other elements.
func otherTypes(types []string) (changes []map[string]string) {
	for _, scale := range []float64{0.5, 2, 0.25} {
		all := map[string]string{}
		for _, t := range types {
			if vector := vectorType.FindStringSubmatch(t); vector != nil {
				length, _ := strconv.ParseFloat(vector[2], 64) // It is digits.
				if length *= scale; length >= 1 {
					all[t] = fmt.Sprintf("%s%d x %s>", vector[1], int(length), vector[3])
					changes = append(changes, map[string]string{t: all[t]})
				}
			}
		}
		if len(all) > 1 {
			changes = append(changes, all)
		}
	}
	for _, t := range types {
		element := t
		if vector := vectorType.FindStringSubmatch(t); vector != nil {
			element = vector[3]
		}
		for _, other := range familyOf(element) {
			if other != element {
				changes = append(changes, map[string]string{t: strings.Replace(t, element, other, 1)})
			}
		}
	}
	return changes
}

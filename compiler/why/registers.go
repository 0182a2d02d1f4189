package why

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// An AttributeFix is a change of a function's attributes with which it compiles, or spills less.
type AttributeFix struct {
	Change  string          `json:"change"`           // `without "amdgpu-num-vgpr"="12"`
	Caveat  string          `json:"caveat,omitempty"` // what else it asks of the user
	Lines   map[int]string  `json:"lines"`            // of the source, by number, as they are with the change
	Figures compare.Figures `json:"figures"`          // with the change
}

var spillRemark = regexp.MustCompile(`(\d+) (?:folded )?spills `)

// Spills returns how many spills the register allocators say that they made in a function.
// Those of callee-saved registers are not among them. A plain llc says nothing of it.
func Spills(c *capture.Capture, f *capture.Function) (count int) {
	for _, d := range c.Diagnostics {
		if d.Function == f.Name && d.Severity == capture.Remark && strings.HasSuffix(d.Message, "generated in function") {
			for _, found := range spillRemark.FindAllStringSubmatch(d.Message, -1) {
				n, _ := strconv.Atoi(found[1]) // It is digits.
				count += n
			}
		}
	}
	return count
}

// firstThatSpills returns nil if no function does.
func firstThatSpills(c *capture.Capture) *capture.Function {
	for _, d := range c.Diagnostics {
		if d.Severity == capture.Remark && spillRemark.MatchString(d.Message) && strings.HasSuffix(d.Message, "generated in function") {
			return c.Function(d.Function)
		}
	}
	return nil
}

var lacksRegisters = regexp.MustCompile(`ran out of registers|requires more registers|no registers from class|register allocation failed|couldn't allocate`)

// registerFigures measures a function. Where the target has no figure for spills, the allocators' count stands in.
func registerFigures(c *capture.Capture, f *capture.Function) compare.Figures {
	figures := compare.Measure(c, f)
	if !slices.ContainsFunc(figures, func(f compare.Figure) bool { return f.Name == "spills" }) {
		figures = append(figures, compare.Figure{Name: "spills", Value: Spills(c, f)})
	}
	return figures
}

// tryRegisterAttributes tries the function without each attribute that bears on its registers, and with other values.
func (i *inquiry) tryRegisterAttributes(ctx context.Context) error {
	f := i.base.Function(i.answer.Func)
	if f == nil {
		return nil
	}
	source, spills := compiler.CleanText(i.request.Source), -1
	if i.subject.Kind == Spilling {
		i.answer.Figures, spills = registerFigures(i.base, f), Spills(i.base, f)
	}
	tried, fewest := 0, spills
	// try returns the spills that are left, or -1 if the function does not compile.
	try := func(fix AttributeFix, toBeat int) (left int, err error) {
		if fix.Lines == nil || i.isLate() {
			return toBeat, nil
		}
		tried++
		r := i.request
		r.Source, r.Wanted = []byte(syntax.WithLines(source, fix.Lines)), capture.Only()
		c, err := i.runWanted(ctx, r, i.experiment)
		if err != nil {
			return toBeat, err
		}
		after := c.Function(f.Name)
		if outcome, _ := i.judge(c); outcome != trial.Compiles || after == nil || toBeat >= 0 && Spills(c, after) >= toBeat {
			return toBeat, nil
		}
		fix.Figures, left = registerFigures(c, after), Spills(c, after)
		if i.answer.Attributes = append(i.answer.Attributes, fix); fewest < 0 || left < fewest {
			fewest = left
		}
		return left, nil
	}

	own := stringAttributes(source, f.Line)
	var limits []string
	withoutAll := map[int]string{}
	for _, attribute := range target.RegisterAttributes(i.base.Triple) {
		var fixes []AttributeFix
		if at := slices.IndexFunc(own, func(text string) bool { return strings.HasPrefix(text, strconv.Quote(attribute.Key)+"=") }); at >= 0 {
			limits = append(limits, own[at])
			fixes = append(fixes, AttributeFix{Change: "without " + own[at], Lines: syntax.EditAttribute(source, f.Line, attribute.Key, "")})
			maps.Copy(withoutAll, syntax.EditAttribute(syntax.WithLines(source, withoutAll), f.Line, attribute.Key, ""))
		}
		for _, value := range attribute.Values {
			fixes = append(fixes, AttributeFix{Change: fmt.Sprintf("with %q=%q", attribute.Key, value), Caveat: attribute.Caveat, Lines: syntax.EditAttribute(source, f.Line, attribute.Key, value)})
		}
		// A further value is offered only if it does better than the milder ones.
		for n, left := 0, spills; n < len(fixes) && left != 0; n++ {
			var err error
			if left, err = try(fixes[n], left); err != nil {
				return err
			}
		}
	}
	if len(limits) > 1 && fewest != 0 && len(withoutAll) > 0 {
		if _, err := try(AttributeFix{Change: "without " + listOf(limits, "and"), Lines: withoutAll}, fewest); err != nil {
			return err
		}
	}
	switch {
	case i.answer.Attributes != nil:
	case tried > 0:
		i.note("No change of its attributes helps, of the %d tried.", tried)
	case limits == nil && f.Line > 0 && isFromIR(i.subject.Function):
		i.note("No attribute was tried: it has none that limits its registers.")
	default:
		i.note("No attribute was tried: that needs IR as text, with the function's header on one line.")
	}
	return nil
}

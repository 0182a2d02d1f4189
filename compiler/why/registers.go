package why

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// An AttributeFix is a change of a function's attributes with which it compiles, or spills less.
type AttributeFix struct {
	Change  string          `json:"change"`           // `without "amdgpu-num-vgpr"="12"`
	Caveat  string          `json:"caveat,omitempty"` // what else it asks of the user
	Flags   []string        `json:"flags,omitempty"`  // that make the change, in every function
	Lines   map[int]string  `json:"lines"`            // of IR, by number, as they are with the change in this function alone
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
	own, spills := i.attributesInForce(), -1
	if i.subject.Kind == Spilling {
		i.answer.Figures, spills = registerFigures(i.base, f), Spills(i.base, f)
	}
	tried, fewest := 0, spills
	// try returns the spills that are left, or -1 if the function does not compile.
	try := func(changes []llcflags.Attribute, caveat string, toBeat int) (left int, err error) {
		if own == nil || i.isLate() {
			return toBeat, nil
		}
		tried++
		fix, c, err := i.tryChanges(ctx, own, changes)
		if fix == nil || toBeat >= 0 && Spills(c, c.Function(f.Name)) >= toBeat {
			return toBeat, err
		}
		fix.Caveat, left = caveat, Spills(c, c.Function(f.Name))
		i.answer.Attributes = append(i.answer.Attributes, *fix)
		if fewest < 0 || left < fewest {
			fewest = left
		}
		return left, nil
	}

	var withoutAll []llcflags.Attribute
	for _, attribute := range target.RegisterAttributes(i.base.Triple) {
		values := attribute.Values
		if own[attribute.Key] != "" {
			values, withoutAll = append([]string{""}, values...), append(withoutAll, llcflags.Attribute{Key: attribute.Key})
		}
		// A further value is offered only if it does better than the milder ones.
		for n, left := 0, spills; n < len(values) && left != 0; n++ {
			caveat := attribute.Caveat
			if values[n] == "" {
				caveat = ""
			}
			var err error
			if left, err = try([]llcflags.Attribute{{Key: attribute.Key, Value: values[n]}}, caveat, left); err != nil {
				return err
			}
		}
	}
	if len(withoutAll) > 1 && fewest != 0 {
		if _, err := try(withoutAll, "", fewest); err != nil {
			return err
		}
	}
	switch {
	case i.answer.Attributes != nil:
	case tried > 0:
		i.note("No change of its attributes helps, of the %d tried.", tried)
	case own != nil && withoutAll == nil:
		i.note("No attribute was tried: it has none that limits its registers.")
	default:
		i.note("No attribute was tried: that needs IR as text.")
	}
	return nil
}

package scene

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Notice is something that the user must know to trust what is in view.
type Notice struct {
	Severity   capture.Severity
	Title      string
	Text       string
	Line       int         // in the source
	Place      *state.View // where to look
	LLVM       string      // one to switch to
	Correction *Correction
	Failure    *capture.Failure // that it tells of
}

const maxWarnings = 5

// Notices returns the notices, gravest first.
func (s *Scene) Notices() (notices []Notice) {
	if wanted := s.State.Input.LLVM; s.Refusal != "" && s.nearestLLVM(wanted) != "" {
		notices = append(notices, Notice{
			Severity: capture.Error, Title: "This explorer has no LLVM " + wanted, LLVM: s.nearestLLVM(wanted),
			Text: "Another version may give other results. A permalink or an HTML file from the sender shows exactly what they saw.",
		})
	} else if s.Refusal != "" {
		notices = append(notices, Notice{Severity: capture.Error, Title: "Not compiled", Text: s.Refusal})
	}
	notices = append(notices, s.ofBothSides(s.unknownSettings)...)
	if s.Latest != nil && s.Latest.Failure != nil {
		notices = append(notices, failureNotice(s.Latest))
	}
	notices = append(notices, s.inputNotices()...)
	if notes := s.notes(); notes != "" {
		n := Notice{Severity: capture.Note, Text: notes}
		if s.Latest.Origin == capture.FromLLC && len(s.Toolchains) > 0 && s.Toolchains[0].Version != s.Latest.LLVM {
			n.Title, n.LLVM = "This LLVM shows less", s.Toolchains[0].Name
		}
		notices = append(notices, n)
	}
	notices = append(notices, s.missingStages()...)
	if s.Stale || s.Now.Capture == nil {
		return notices
	}
	notices = slices.Concat(notices, s.ofBothSides(s.warnings), s.overrides())
	if text := strings.TrimSpace(s.Now.Capture.Stderr); text != "" {
		notices = append(notices, Notice{Severity: capture.Note, Title: "LLVM also printed", Text: text})
	}
	return notices
}

// ofBothSides returns the input's notices of some kind, and then those that only the base has.
func (s *Scene) ofBothSides(noticesOf func(*capture.Capture) []Notice) (notices []Notice) {
	if s.Latest != nil {
		notices = noticesOf(s.Latest)
	}
	if s.Base == nil || s.Stale {
		return notices
	}
	for _, n := range noticesOf(s.Base) {
		if !slices.ContainsFunc(notices, func(own Notice) bool { return own.Title == n.Title && own.Text == n.Text }) {
			n.Title, n.Place, n.Correction = "In the base: "+n.Title, nil, nil
			notices = append(notices, n)
		}
	}
	return notices
}

// warnings returns what a compile has to say beside its failure: removals, fallbacks, and LLVM's first few warnings and other errors.
func (s *Scene) warnings(c *capture.Capture) (notices []Notice) {
	for _, f := range c.Functions {
		if f.Removed != nil {
			notices = append(notices, Notice{
				Severity: capture.Warning, Title: fmt.Sprintf("LLVM removed @%s in %s, without an error", f.Name, f.Removed.Pass), Text: f.Removed.Reason,
			})
		}
	}
	notices = append(notices, s.fallbacks(c)...)
	for _, d := range c.Diagnostics {
		isSaid := d.IsUnknownSetting() || d.Kind == capture.FellBack || c.Failure != nil && c.Failure.Message == d.Message ||
			slices.ContainsFunc(notices, func(n Notice) bool { return n.Text == d.Message })
		if (d.Severity == capture.Warning || d.Severity == capture.Error) && !isSaid && len(notices) < maxWarnings {
			notices = append(notices, Notice{Severity: d.Severity, Title: titleOf(d), Text: d.Message, Line: d.Line})
		}
	}
	return notices
}

func titleOf(d capture.Diagnostic) string {
	switch d.Kind {
	case capture.FromClang:
		return "clang's " + string(d.Severity)
	case capture.Unresolved:
		return "The figures are not real"
	}
	return "LLVM's " + string(d.Severity)
}

// unknownSettings says that LLVM did not compile for the machine that was asked for.
func (s *Scene) unknownSettings(c *capture.Capture) []Notice {
	var messages []string
	for _, d := range c.UnknownSettings() {
		messages = append(messages, d.Message)
	}
	if messages == nil {
		return nil
	}
	title := map[string]string{
		capture.UnknownTriple: "This LLVM spells the target differently", capture.UnknownProcessor: "LLVM ignored the processor",
		capture.UnknownFeature: "LLVM ignored a feature",
	}[c.Diagnostics[0].Kind]
	return []Notice{{Severity: capture.Warning, Title: title, Text: strings.Join(messages, "\n"), Correction: s.correction(c)}}
}

// A Correction is what was probably meant by the settings that LLVM does not know.
type Correction struct {
	Flags    string         // the new ones
	Settings state.Settings // all, once those are in place
}

// correction returns nil if there is nothing to suggest.
func (s *Scene) correction(c *capture.Capture) *Correction {
	flags, err := s.State.Input.Flags()
	if err != nil || s.ReadOnly {
		return nil
	}
	settings := llcflags.ParseSettings(flags)
	var instead []string
	for _, d := range c.UnknownSettings() {
		if d.Instead != "" {
			settings.Features = slices.DeleteFunc(settings.Features, func(entry string) bool { return strings.EqualFold(entry, d.Unknown) })
			instead = append(instead, strings.Fields(d.Instead)...)
		}
	}
	if instead == nil {
		return nil
	}
	// They are not layered, since another spelling of the triple would count as another target.
	return &Correction{strings.Join(instead, " "), s.State.Input.WithFlags(append(settings.Flags(), instead...))}
}

// fallbacks warns of the functions that GlobalISel left to SelectionDAG: the one in view, or else the first.
func (s *Scene) fallbacks(c *capture.Capture) []Notice {
	d := c.Fallback("")
	if d == nil {
		return nil
	}
	if s.Now.Function != nil {
		d = cmp.Or(c.Fallback(s.Now.Function.Name), d)
	}
	n := Notice{Severity: capture.Warning, Title: "GlobalISel fell back to SelectionDAG in @" + d.Function, Text: strings.TrimPrefix(d.Message, capture.FallbackPrefix(d.Function))}
	if others := len(slices.DeleteFunc(slices.Clone(c.Diagnostics), func(other capture.Diagnostic) bool {
		return other.Kind != capture.FellBack || other.Function == d.Function
	})); others > 0 {
		n.Title += fmt.Sprintf(" and %d more", others)
	}
	if f := c.Function(d.Function); f != nil && f != s.Now.Function {
		n.Place = &state.View{Func: f.Name, Stage: "irtranslator"}
	}
	return []Notice{n}
}

// missingStages says why the function in view lacks its earlier stages, or the details that the view asks for.
func (s *Scene) missingStages() []Notice {
	f := s.Now.Function
	if f == nil || s.Partial || !f.AssemblyOnly && (s.Pending || f.Detailed || s.Stale || s.ReadOnly || !s.State.View.NeedsDetail() || s.Now.Capture.Origin != capture.FromProbe) {
		return nil
	}
	n := Notice{Severity: capture.Note, Title: "This function has no steps and no lineage"}
	if f.AssemblyOnly {
		n.Title = "This function has only its assembly"
	}
	switch {
	case s.Pending:
		n.Title = "Capturing the earlier stages of this function…"
	case s.Stale:
		n.Text = "Its other stages return once the input compiles."
	case s.ReadOnly:
		n.Text = "Its earlier stages were not captured. Open it in the explorer to see them."
	case s.Stored:
		n.Text = fmt.Sprintf("The link holds no more of it, and this explorer has no LLVM %s that gives the same code.", s.Now.Capture.LLVM)
	case s.Now.Capture.PassedLimit():
		n.Text = "The compile passed a limit before more could be captured."
	default:
		n.Text = "Capturing more of it passes the limit on time or size."
	}
	return []Notice{n}
}

// notes returns what the Capture says of itself, such as what a log or a plain llc cannot show.
func (s *Scene) notes() string {
	var notes []string
	for _, d := range cmp.Or(s.Latest, &capture.Capture{}).Diagnostics {
		if d.Severity == capture.Note && !d.IsAboutInput() && d.Kind != capture.DidNotFit { // missingStages speaks of the function in view
			notes = append(notes, d.Message)
		}
	}
	return strings.Join(notes, "\n")
}

// nearestLLVM returns the version on offer that is closest to one that is not, or else "".
func (s *Scene) nearestLLVM(wanted string) string {
	if wanted == "" || len(s.Toolchains) == 0 || slices.ContainsFunc(s.Toolchains, func(t compiler.Toolchain) bool { return t.Name == wanted }) {
		return ""
	}
	major := func(name string) int {
		digits, _, _ := strings.Cut(name, "-")
		n, _ := strconv.Atoi(digits) // any other name is as far from one as from another
		return n
	}
	distance := func(t compiler.Toolchain) int { return max(major(t.Name)-major(wanted), major(wanted)-major(t.Name)) }
	return slices.MinFunc(s.Toolchains, func(a, b compiler.Toolchain) int { return distance(a) - distance(b) }).Name
}

// NearestBaseLLVM returns the version to offer where the base asks for one that is missing.
func (s *Scene) NearestBaseLLVM() string {
	if inputs := s.State.Inputs(); s.BaseRefusal != "" && len(inputs) > 1 {
		return s.nearestLLVM(inputs[1].LLVM)
	}
	return ""
}

var failureTitles = map[capture.Status]string{
	capture.InvalidInput: "LLVM refused the input", capture.Failed: "LLVM failed", capture.Crashed: "LLVM crashed",
	capture.Timeout: "LLVM ran out of time", capture.TooLarge: "The compile grew too large",
}

// GlobalISel quotes the instruction at fault, which starts with the register that it defines.
var failedInstruction = regexp.MustCompile(`: (%\d+):`)

func failureNotice(c *capture.Capture) Notice {
	f := c.Failure
	n := Notice{Severity: capture.Error, Title: failureTitles[c.Status], Text: f.Message, Line: f.Line, Failure: f}
	if c.Origin == capture.FromLog && c.Status == capture.InvalidInput {
		n.Title = "This log has nothing to show"
	} else if c.Clang != nil && c.Clang.IR == "" {
		n.Title = "clang made no IR"
	}
	if f.Pass != "" {
		n.Title += " in " + f.Pass
	}
	if function := c.Function(f.Function); function != nil && len(function.Stages) > 0 {
		n.Title += ", on @" + f.Function
		n.Place = &state.View{Func: f.Function, Stage: function.StageOf(f).Name}
		if f.Block != nil {
			n.Place.Block = *f.Block
		}
		if f.Node != nil {
			n.Place.Block, n.Place.Node = f.Node.Block, NodeName(f.Node.ID)
		} else if f.Instruction != nil {
			n.Place.Node = ValueName(*f.Instruction)
		} else if defined := failedInstruction.FindStringSubmatch(f.Message); defined != nil {
			n.Place.Node = defined[1]
		}
	}
	return n
}

// overrides warns where the function's own processor is not the picker's.
func (s *Scene) overrides() []Notice {
	f := s.Now.Function
	if f == nil || s.IsLog() {
		return nil
	}
	conflict := compiler.ProcessorConflict(s.Now.Capture, f)
	if conflict == "" {
		return nil
	}
	return []Notice{{Severity: capture.Warning, Title: fmt.Sprintf("@%s names a processor of its own", f.Name), Text: conflict}}
}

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
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A Notice is something that the user must know to trust what is in view.
type Notice struct {
	Severity capture.Severity
	Title    string
	Text     string
	Line     int         // in the source
	Place    *state.View // where to look
	LLVM     string      // one to switch to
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
	if s.Latest != nil && s.Latest.Failure != nil {
		notices = append(notices, failureNotice(s.Latest))
	}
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
	for _, f := range s.Now.Capture.Functions {
		if f.Removed != nil {
			notices = append(notices, Notice{
				Severity: capture.Warning, Title: fmt.Sprintf("LLVM removed @%s in %s, without an error", f.Name, f.Removed.Pass), Text: f.Removed.Reason,
			})
		}
	}
	notices = append(notices, s.overrides()...)
	for _, d := range s.Now.Capture.Diagnostics {
		repeats := slices.ContainsFunc(notices, func(n Notice) bool { return n.Text == d.Message })
		if (d.Severity == capture.Warning || d.Severity == capture.Error) && !repeats && len(notices) <= maxWarnings {
			notices = append(notices, Notice{Severity: d.Severity, Title: "LLVM's " + string(d.Severity), Text: d.Message})
		}
	}
	if text := strings.TrimSpace(s.Now.Capture.Stderr); text != "" {
		notices = append(notices, Notice{Severity: capture.Note, Title: "LLVM also printed", Text: text})
	}
	return notices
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
		if d.Severity == capture.Note && d.Kind != capture.DidNotFit { // missingStages speaks of the function in view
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
	n := Notice{Severity: capture.Error, Title: failureTitles[c.Status], Text: f.Message, Line: f.Line}
	if c.Origin == capture.FromLog && c.Status == capture.InvalidInput {
		n.Title = "This log has nothing to show"
	}
	if f.Pass != "" {
		n.Title += " in " + f.Pass
	}
	if function := c.Function(f.Function); function != nil && len(function.Stages) > 0 {
		n.Title += ", on @" + f.Function
		n.Place = &state.View{Func: f.Function, Stage: function.Stages[len(function.Stages)-1].Name}
		if f.Node != nil {
			n.Place.Block, n.Place.Node = f.Node.Block, NodeName(f.Node.ID)
		} else if defined := failedInstruction.FindStringSubmatch(f.Message); defined != nil {
			n.Place.Node = defined[1]
		}
	}
	return n
}

// overrides warns where the function's own attributes, not the pickers, choose the subtarget.
func (s *Scene) overrides() (notices []Notice) {
	f := s.Now.Function
	if f == nil || s.IsLog() {
		return nil
	}
	if f.TargetCPU != "" && f.TargetCPU != s.Settings().CPU {
		notices = append(notices, Notice{
			Severity: capture.Warning, Title: "The processor picker has no effect on @" + f.Name,
			Text: fmt.Sprintf(`Its "target-cpu"=%q attribute overrides it. Delete the attribute to choose a processor here.`, f.TargetCPU),
		})
	}
	if f.TargetFeatures != "" {
		notices = append(notices, Notice{
			Severity: capture.Warning, Title: "@" + f.Name + " sets features of its own",
			Text: fmt.Sprintf(`"target-features"=%q overrides the processor's defaults in the feature list. Your toggles apply after it.`, f.TargetFeatures),
		})
	}
	return notices
}

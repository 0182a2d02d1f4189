package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// Title names the place in view.
func (s *Scene) Title() string {
	if s.Now.Stage == nil {
		return "ISel Explorer"
	}
	return fmt.Sprintf("@%s at %s · ISel Explorer", s.Now.Function.Name, s.Now.Stage.Name)
}

// Summary says in a few sentences what was compiled, and what came of it.
func (s *Scene) Summary() string {
	text := fmt.Sprintf("%s, on LLVM %s.", s.Command(), s.Latest.LLVM)
	if s.IsLog() {
		text = "A log of llc's."
	}
	if f := s.Latest.Failure; f != nil {
		message, _, _ := strings.Cut(f.Message, "\n")
		text += fmt.Sprintf(" %s: %.200s.", failureNotice(s.Latest).Title, message)
	}
	if s.Diff != nil && s.Diff.Report != nil {
		verdict := "no difference"
		if s.Diff.Report.Differs {
			verdict = "first difference at " + s.Diff.Report.First
		} else if s.Diff.Report.AssemblyOnly > 0 {
			verdict = "the same assembly"
		}
		text += fmt.Sprintf(" Against %s: %s.", s.Against(), verdict)
		if s.Diff.Report.Differs {
			text += " " + s.Diff.Report.OutputSentence()
		}
	}
	return text
}

// Against names the other side of the diff, or is empty if there is none.
func (s *Scene) Against() string {
	switch against := s.State.Compare.Against; {
	case against == state.PreviousStage:
		return "the previous stage"
	case against == state.OtherFunction && s.Now.Function != nil:
		return "@" + s.OtherFunction()
	case s.Base == nil:
		return ""
	}
	return s.BaseSummary()
}

// SourceLines returns the input as text.
func (s *Scene) SourceLines() []string {
	text := string(s.State.Input.Bytes())
	if strings.ContainsRune(text, 0) && s.State.Input.Base64 {
		return []string{fmt.Sprintf("; %d bytes of bitcode. The input stage shows it as IR.", len(text))}
	}
	return strings.Split(strings.TrimRight(strings.ToValidUTF8(text, "\uFFFD"), "\n"), "\n")
}

// BaseSummary says in what the base's input differs from the one in view.
func (s *Scene) BaseSummary() string {
	inputs := s.State.Inputs()
	now, base := inputs[0], inputs[len(inputs)-1]
	var parts []string
	if s.Base != nil && s.Latest != nil && s.Base.LLVM != s.Latest.LLVM {
		parts = append(parts, "LLVM "+s.Base.LLVM)
	}
	// Flags that cannot be read are reported as the compile's problem.
	nowFlags, _ := now.Flags()
	baseFlags, _ := base.Flags()
	for _, flag := range baseFlags {
		if !slices.Contains(nowFlags, flag) {
			parts = append(parts, flag)
		}
	}
	for _, flag := range nowFlags {
		name, _, _ := strings.Cut(strings.TrimRight(flag, "0123"), "=")
		if key, isAttribute := strings.CutPrefix(flag, "-"+llcflags.AttributeFlag+"="); isAttribute {
			key, _, _ = strings.Cut(key, "=")
			name += "=" + key + "="
		}
		if !slices.ContainsFunc(baseFlags, func(other string) bool { return strings.HasPrefix(other, name) }) {
			parts = append(parts, "the same without "+flag)
		}
	}
	if name := s.State.Compare.Func; name != "" {
		parts = append(parts, "@"+name)
	}
	if s.Base != nil && s.Base != s.Latest && len(parts) == 0 && base.Source == now.Source && s.Rebuilt {
		return "LLVM before it was rebuilt"
	}
	if base.Source != now.Source {
		parts = append(parts, "other "+s.TextName())
	}
	return cmp.Or(strings.Join(parts, ", "), "the same input")
}

// BaseProblem says why the base did not compile to the end, if it did not.
func (s *Scene) BaseProblem() string {
	if s.BaseRefusal != "" {
		return "The base was not compiled: " + s.BaseRefusal
	}
	if s.Base == nil || s.Base.Failure == nil {
		return ""
	}
	n := failureNotice(s.Base)
	if n.Line > 0 {
		n.Title += fmt.Sprintf(" on line %d", n.Line)
	}
	return fmt.Sprintf("In the base, %s: %s", strings.Replace(n.Title, "The ", "the ", 1), n.Text)
}

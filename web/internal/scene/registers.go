package scene

import (
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// RegisterFacts lists where the selected register or IR value appears.
type RegisterFacts struct {
	Name              string
	Definitions, Uses []Line
	Others            []Line   // where it is not known which of the two it is
	Spellings         []string // of it and of the registers that overlap it
}

// Register describes the selected register, or returns nil if the text in view has none such.
func (s *Scene) Register() *RegisterFacts {
	name := s.State.View.Node
	if name == "" || s.State.View.Ref().Kind == state.ListingLine || s.Selected != nil || s.Now.Stage == nil || s.Now.IsDAG() {
		return nil
	}
	var mentions []lineage.Mention
	texts := s.Lines()
	if kind := s.Now.Stage.Kind; kind == capture.KindAsm || kind == capture.KindMIR && name[0] == '$' {
		mentions = lineage.Mentions(s.Now.Capture.Triple, s.Now.Function, s.Now.Stage, s.lines(), name)
	} else {
		mentions = valueMentions(kind, texts, name)
	}
	if mentions == nil {
		return nil
	}
	facts := &RegisterFacts{Name: name}
	for _, m := range mentions {
		if m.Line > len(texts) {
			break
		}
		line := Line{m.Line, strings.TrimSpace(texts[m.Line-1])}
		if m.Defines {
			facts.Definitions = append(facts.Definitions, line)
		}
		if m.Uses {
			facts.Uses = append(facts.Uses, line)
		}
		if !m.Defines && !m.Uses {
			facts.Others = append(facts.Others, line)
		}
		facts.Spellings = append(facts.Spellings, m.Spellings...)
	}
	slices.Sort(facts.Spellings)
	facts.Spellings = slices.Compact(facts.Spellings)
	return facts
}

// valueMentions finds an IR value or a virtual register.
func valueMentions(kind capture.Kind, lines []string, name string) (mentions []lineage.Mention) {
	ends := `[^\w]`
	if kind == capture.KindIR {
		ends = `[^-\w.$]`
	}
	pattern, err := regexp.Compile(`(?:^|[^\w%$.])(implicit-def (?:\w+ )*)?` + regexp.QuoteMeta(name) + `(?:$|` + ends + `)`)
	if err != nil {
		return nil
	}
	for i, text := range lines {
		m := lineage.Mention{Line: i + 1}
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if at[2] >= 0 || at[0] < strings.Index(text, " = ") || strings.HasPrefix(text, "define ") {
				m.Defines = true
			} else {
				m.Uses = true
			}
		}
		if m.Defines || m.Uses {
			mentions = append(mentions, m)
		}
	}
	return mentions
}

package llcflags

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// Settings are llc flags sorted into those that have a picker, and the rest.
// An empty field leaves the choice to LLVM.
type Settings struct {
	Triple   string
	CPU      string
	Opt      string   // what follows -O: "0" to "3"
	Selector string   // "dag", "fast" or "global"
	Features []string // each with its sign, such as "+avx", in the order llc applies them
	Clang    string   // a line of clang's flags
	Rest     []string
}

// ParseSettings sorts flags. Their Flags mean the same to llc as these do, so
// a flag that only rules out one selector, such as -global-isel=0, stays in Rest.
func ParseSettings(flags []string) Settings {
	var s Settings
	var rest []Option
	fields := map[string]*string{"mtriple": &s.Triple, "mcpu": &s.CPU, "O": &s.Opt}
	for _, o := range Options(flags) {
		switch field := fields[o.Name]; {
		case field != nil && o.HasValue:
			*field = o.Value
		case o.Name == "mattr" && o.HasValue:
			s.Features = append(s.Features, Features(o.Value)...)
		case o.Name == Clang && o.HasValue:
			s.Clang = strings.TrimSpace(s.Clang + " " + o.Value)
		default:
			rest = append(rest, o)
		}
	}

	last := func(name string) Option {
		if i := lastOption(rest, name); i >= 0 {
			return rest[i]
		}
		return Option{}
	}
	// In LLVM's order of precedence.
	switch fast, global := last("fast-isel"), last("global-isel"); {
	case fast.isOn():
		s.Selector = "fast"
	case global.isOn():
		s.Selector = "global"
	case fast.isOff() && global.isOff():
		s.Selector = "dag"
	}
	for _, chosen := range Options(selectorFlags[s.Selector]) {
		rest = slices.DeleteFunc(rest, func(o Option) bool { return o.Name == chosen.Name })
	}
	if len(rest) > 0 {
		s.Rest = Spell(rest)
	}
	return s
}

// At -O0 and in optnone functions, targets default to either of the others.
var selectorFlags = map[string][]string{
	"dag":    {"-global-isel=0", "-fast-isel=0"},
	"fast":   {"-fast-isel"},
	"global": {"-global-isel"},
}

// Flags spells the settings as llc takes them. The result is never nil.
func (s Settings) Flags() []string {
	flags := []string{}
	add := func(prefix, value string) {
		if value != "" {
			flags = append(flags, prefix+value)
		}
	}
	add("-mtriple=", s.Triple)
	add("-mcpu=", s.CPU)
	add("-mattr=", strings.Join(s.Features, ","))
	if len(s.Opt) == 1 && s.Opt != "=" {
		add("-O", s.Opt)
	} else {
		add("-O=", s.Opt) // no valid level, but it must still read as -O's value
	}
	flags = append(flags, selectorFlags[s.Selector]...)
	add(ClangFlag(""), s.Clang)
	rest := Options(s.Rest)
	for _, chosen := range Options(selectorFlags[s.Selector]) {
		// A RUN line's -global-isel=0 must not undo a later choice of GlobalISel.
		rest = slices.DeleteFunc(rest, func(o Option) bool { return o.Name == chosen.Name && o.isOff() })
	}
	return append(flags, Spell(rest)...)
}

// ForAnyProcessor returns settings for the same machine in which the processor can be changed.
// From LLVM 23 a triple such as amdgpu9.00 names a processor, and refuses any other.
// sourceTriple counts where the settings have none.
func (s Settings) ForAnyProcessor(sourceTriple string) Settings {
	if triple, processor := target.OlderSpelling(cmp.Or(s.Triple, sourceTriple)); processor != "" {
		s.Triple, s.CPU = triple, cmp.Or(s.CPU, processor)
	}
	return s
}

// TripleProcessor returns the processor that a triple names, such as gfx900 for amdgpu9.00, or "".
func TripleProcessor(triple string) string {
	_, processor := target.OlderSpelling(triple)
	return processor
}

// Features returns the entries of a value of -mattr, each with its sign.
func Features(list string) []string {
	var features []string
	for feature := range strings.SplitSeq(list, ",") {
		switch {
		case feature == "":
		case feature[0] == '+' || feature[0] == '-':
			features = append(features, feature)
		default:
			features = append(features, "+"+feature)
		}
	}
	return features
}

func (o Option) isOn() bool { return o.isSwitch("", "1", "true", "True", "TRUE") }

func (o Option) isOff() bool { return o.isSwitch("0", "false", "False", "FALSE") }

// isSwitch reports whether o has one of the values. LLVM's booleans never take theirs from the next word.
func (o Option) isSwitch(values ...string) bool {
	return len(o.Words) == 1 && slices.Contains(values, o.Value)
}

package compiler

import (
	"slices"
	"strings"
)

// Settings are llc flags sorted into those that have a picker, and the rest.
// An empty field leaves the choice to LLVM.
type Settings struct {
	Triple   string
	CPU      string
	Opt      string   // what follows -O: "0" to "3"
	Selector string   // "dag", "fast" or "global"
	Features []string // each with its sign, such as "+avx", in the order llc applies them
	Rest     []string
}

// ParseSettings sorts flags. Their Flags mean the same to llc as these do, so
// a flag that only rules out one selector, such as -global-isel=0, stays in Rest.
func ParseSettings(flags []string) Settings {
	var s Settings
	var rest []llcOption
	fields := map[string]*string{"mtriple": &s.Triple, "mcpu": &s.CPU, "O": &s.Opt}
	for _, o := range splitOptions(flags) {
		switch field := fields[o.name]; {
		case field != nil && o.hasValue:
			*field = o.value
		case o.name == "mattr" && o.hasValue:
			s.Features = append(s.Features, signedFeatures(o.value)...)
		default:
			rest = append(rest, o)
		}
	}

	last := func(name string) llcOption {
		if i := lastOption(rest, name); i >= 0 {
			return rest[i]
		}
		return llcOption{}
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
	for _, chosen := range splitOptions(selectorFlags[s.Selector]) {
		rest = slices.DeleteFunc(rest, func(o llcOption) bool { return o.name == chosen.name })
	}
	if len(rest) > 0 {
		s.Rest = spellOptions(rest)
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
	rest := splitOptions(s.Rest)
	for _, chosen := range splitOptions(selectorFlags[s.Selector]) {
		// A RUN line's -global-isel=0 must not undo a later choice of GlobalISel.
		rest = slices.DeleteFunc(rest, func(o llcOption) bool { return o.name == chosen.name && o.isOff() })
	}
	return append(flags, spellOptions(rest)...)
}

func signedFeatures(list string) []string {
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

func (o llcOption) isOn() bool { return o.isSwitch("", "1", "true", "True", "TRUE") }

func (o llcOption) isOff() bool { return o.isSwitch("0", "false", "False", "FALSE") }

// isSwitch reports whether o has one of the values. LLVM's booleans never take theirs from the next word.
func (o llcOption) isSwitch(values ...string) bool {
	return len(o.words) == 1 && slices.Contains(values, o.value)
}

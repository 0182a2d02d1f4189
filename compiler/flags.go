package compiler

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// An llcOption is one option on llc's command line.
type llcOption struct {
	name     string // without dashes; empty for a word that is no option
	value    string
	hasValue bool
	words    []string // as it was spelled
}

// alwaysValued lists options whose next word is their value even if it starts
// with a dash, as in "-mattr -avx" and "-o -".
var alwaysValued = []string{"mtriple", "march", "mcpu", "mtune", "mattr", "O", "o"}

// splitOptions groups flags by option. The input file is never among them, so
// a word without a dash is the value of the option before it.
func splitOptions(flags []string) []llcOption {
	var options []llcOption
	for i := 0; i < len(flags); i++ {
		o := llcOption{words: []string{flags[i]}}
		if spelled, ok := strings.CutPrefix(flags[i], "-"); ok {
			o.name, o.value, o.hasValue = strings.Cut(strings.TrimPrefix(spelled, "-"), "=")
		}
		if len(o.name) == 2 && o.name[0] == 'O' && !o.hasValue {
			o.name, o.value, o.hasValue = "O", o.name[1:], true
		}
		if o.name != "" && !o.hasValue && i+1 < len(flags) {
			if next := flags[i+1]; !strings.HasPrefix(next, "-") || o.is(alwaysValued...) {
				o.value, o.hasValue, o.words = next, true, append(o.words, next)
				i++
			}
		}
		options = append(options, o)
	}
	return options
}

func (o llcOption) is(names ...string) bool { return slices.Contains(names, o.name) }

func spellOptions(options []llcOption) []string {
	flags := []string{}
	for _, o := range options {
		flags = append(flags, o.words...)
	}
	return flags
}

// lastOption returns the index of the occurrence that llc obeys, or -1.
func lastOption(options []llcOption, name string) int {
	for i, o := range slices.Backward(options) {
		if o.name == name {
			return i
		}
	}
	return -1
}

// LayerFlags merges lists of llc flags, lowest layer first. A later layer
// replaces an option, and appends to -mattr. Naming another architecture drops
// the earlier layers' processor and features. The result is never nil.
func LayerFlags(layers ...[]string) []string {
	var merged []llcOption
	for _, flags := range layers {
		layer := splitOptions(flags)
		replaced := map[string]bool{}
		for _, o := range layer {
			replaced[o.name] = o.name != "" && o.name != "mattr"
		}
		if was, now := architecture(merged), architecture(layer); was != "" && now != "" && was != now {
			// An earlier -march would overrule the new triple.
			for _, name := range []string{"march", "mcpu", "mtune", "mattr"} {
				replaced[name] = true
			}
		}
		merged = slices.DeleteFunc(merged, func(o llcOption) bool { return replaced[o.name] })
		features := lastOption(merged, "mattr")
		for _, o := range layer {
			if o.name == "mattr" && o.value != "" && features >= 0 && merged[features].value != "" {
				merged[features].value += "," + o.value
				merged[features].words = []string{"-mattr=" + merged[features].value}
			} else {
				merged = append(merged, o)
			}
		}
	}
	return spellOptions(merged)
}

// architecture returns the architecture that the options name, or "".
func architecture(options []llcOption) string {
	value := func(name string) string {
		if i := lastOption(options, name); i >= 0 {
			return options[i].value
		}
		return ""
	}
	fromTriple, _, _ := strings.Cut(value("mtriple"), "-")
	name := cmp.Or(value("march"), fromTriple)
	for _, alias := range architectureAliases {
		if alias.spellings.MatchString(name) {
			return alias.spellings.ReplaceAllString(name, alias.name)
		}
	}
	return name
}

// architectureAliases unites the spellings that triples and -march have for one architecture.
var architectureAliases = []struct {
	spellings *regexp.Regexp
	name      string
}{
	{regexp.MustCompile(`^(x86[-_]64h?|amd64)$`), "x86_64"},
	{regexp.MustCompile(`^i[3-9]86$`), "x86"},
	{regexp.MustCompile(`^arm64(ec?)?$`), "aarch64"},
	{regexp.MustCompile(`^arm64_32$`), "aarch64_32"},
	{regexp.MustCompile(`^(?:arm|thumb)(eb)?(v\d.*)?$`), "arm${1}"},
	{regexp.MustCompile(`^(?:powerpc|ppc)(?:32)?(.*)$`), "ppc${1}"},
	{regexp.MustCompile(`^s390x$`), "systemz"},
	{regexp.MustCompile(`^sparc64$`), "sparcv9"},
}

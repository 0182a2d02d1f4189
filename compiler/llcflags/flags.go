// Package llcflags reads, layers and spells llc's command line.
package llcflags

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// An Option is one option on llc's command line.
type Option struct {
	Name     string // without dashes; empty for a word that is no option
	Value    string
	HasValue bool
	Words    []string // as it was spelled
}

// alwaysValued lists options whose next word is their value even if it starts
// with a dash, as in "-mattr -avx" and "-o -".
var alwaysValued = []string{"mtriple", "march", "mcpu", "mtune", "mattr", "O", "o", "target-feature", Clang}

// Clang names an option of the explorer's own, which never reaches llc. Its value is a line of clang's flags, for an input that is source code.
const Clang = "clang"

// ClangFlag returns the flag that carries a line of clang's.
func ClangFlag(line string) string { return "-" + Clang + "=" + line }

// Options groups flags by option. The input file is never among them, so
// a word without a dash is the value of the option before it.
func Options(flags []string) []Option {
	var options []Option
	for i := 0; i < len(flags); i++ {
		o := Option{Words: []string{flags[i]}}
		if spelled, ok := strings.CutPrefix(flags[i], "-"); ok {
			o.Name, o.Value, o.HasValue = strings.Cut(strings.TrimPrefix(spelled, "-"), "=")
		}
		if len(o.Name) == 2 && o.Name[0] == 'O' && !o.HasValue {
			o.Name, o.Value, o.HasValue = "O", o.Name[1:], true
		}
		if o.Name != "" && !o.HasValue && i+1 < len(flags) {
			if next := flags[i+1]; !strings.HasPrefix(next, "-") || o.Is(alwaysValued...) {
				o.Value, o.HasValue, o.Words = next, true, append(o.Words, next)
				i++
			}
		}
		options = append(options, o)
	}
	return options
}

// Is reports whether the option has one of the names.
func (o Option) Is(names ...string) bool { return slices.Contains(names, o.Name) }

// Spell is the inverse of Options.
func Spell(options []Option) []string {
	flags := []string{}
	for _, o := range options {
		flags = append(flags, o.Words...)
	}
	return flags
}

// lastOption returns the index of the occurrence that llc obeys, or -1.
func lastOption(options []Option, name string) int {
	for i, o := range slices.Backward(options) {
		if o.Name == name {
			return i
		}
	}
	return -1
}

// Layer merges lists of llc flags, lowest layer first. A later layer
// replaces an option, and appends to -mattr, -clang and -attribute. Naming another architecture drops
// the earlier layers' processor and features. The result is never nil.
func Layer(layers ...[]string) []string {
	var merged []Option
	for _, flags := range layers {
		layer := Options(flags)
		replaced := map[string]bool{}
		for _, o := range layer {
			replaced[o.Name] = o.Name != "" && !o.Is("mattr", Clang, AttributeFlag)
		}
		if was, now := architecture(merged), architecture(layer); was != "" && now != "" && was != now {
			// An earlier -march would overrule the new triple.
			for _, name := range []string{"march", "mcpu", "mtune", "mattr", AttributeFlag} {
				replaced[name] = true
			}
		}
		merged = slices.DeleteFunc(merged, func(o Option) bool { return replaced[o.Name] })
		features := lastOption(merged, "mattr")
		for _, o := range layer {
			if o.Name == "mattr" && o.Value != "" && features >= 0 && merged[features].Value != "" {
				merged[features].Value += "," + o.Value
				merged[features].Words = []string{"-mattr=" + merged[features].Value}
			} else {
				merged = append(merged, o)
			}
		}
	}
	return Spell(merged)
}

// architecture returns the architecture that the options name, or "".
func architecture(options []Option) string {
	flags := Spell(options)
	fromTriple, _, _ := strings.Cut(Value(flags, "mtriple"), "-")
	return target.Architecture(cmp.Or(Value(flags, "march"), fromTriple))
}

// Has reports whether the flags hold an option with one of the names.
func Has(flags []string, names ...string) bool {
	return slices.ContainsFunc(Options(flags), func(o Option) bool { return o.Is(names...) })
}

// Value returns the value that llc takes for an option, or "".
func Value(flags []string, name string) string {
	options := Options(flags)
	if i := lastOption(options, name); i >= 0 {
		return options[i].Value
	}
	return ""
}

// Without returns the flags less the options with those names.
func Without(flags []string, names ...string) []string {
	return Spell(slices.DeleteFunc(Options(flags), func(o Option) bool { return o.Is(names...) }))
}

// NamesTarget reports whether the flags choose a target.
func NamesTarget(flags []string) bool { return Has(flags, "mtriple", "march") }

// IsInputName reports whether a word looks like the name of a module's file. Compiler Explorer calls its own <source>.
func IsInputName(word string) bool {
	return !strings.HasPrefix(word, "-") && (word == "<source>" || slices.Contains([]string{".ll", ".mir", ".bc", ".ir"}, path.Ext(word)))
}

package capture

import "slices"

// Wanted says which functions a compile captures the stages of. The others have
// only their assembly. The zero value wants every function.
type Wanted struct {
	Limited bool // to Names
	Names   []string
	OrFirst bool // the first function stands in if the source has none of Names
	// AllIfSmall wants every function of source code whose IR turns out to be small.
	AllIfSmall bool
}

// Only wants the named functions, and without names, none.
func Only(names ...string) Wanted { return Wanted{Limited: true, Names: names} }

// Any reports whether some function may be wanted.
func (w Wanted) Any() bool { return !w.Limited || len(w.Names) > 0 || w.OrFirst }

// Has reports whether a function is wanted by its name.
func (w Wanted) Has(name string) bool { return !w.Limited || slices.Contains(w.Names, name) }

// Equal reports whether both want the same.
func (w Wanted) Equal(other Wanted) bool {
	return w.Limited == other.Limited && w.OrFirst == other.OrFirst && w.AllIfSmall == other.AllIfSmall && slices.Equal(w.Names, other.Names)
}

// With returns c with the functions of which another compile of the same input has more: stages, or
// details. A function is taken only if it came to the same assembly there, on the same LLVM.
func (c *Capture) With(other *Capture) *Capture {
	if other == nil || other.LLVM != c.LLVM {
		return c
	}
	byName := make(map[string]*Function, len(other.Functions))
	for _, f := range other.Functions {
		byName[f.Name] = f
	}
	merged := c
	for i, f := range c.Functions {
		more := byName[f.Name]
		if more == nil || more.AssemblyOnly || !f.AssemblyOnly && (f.Detailed || !more.Detailed) || more.Assembly() != f.Assembly() {
			continue
		}
		if other.PassedLimit() && more.Assembly() == "" {
			continue // the limit cut it short
		}
		if merged == c {
			merged = new(*c)
			merged.Functions = slices.Clone(c.Functions)
		}
		merged.Functions[i], merged.Detailed = more, merged.Detailed || more.Detailed
	}
	// Only a detailed compile looks at the sources, so only that has this note.
	isOnSources := func(d Diagnostic) bool { return d.Kind == SourcesDoNotMatch }
	if i := slices.IndexFunc(other.Diagnostics, isOnSources); i >= 0 && merged != c && !slices.ContainsFunc(c.Diagnostics, isOnSources) {
		merged.Diagnostics = append(slices.Clip(c.Diagnostics), other.Diagnostics[i])
	}
	return merged
}

// Lacking returns the wanted functions to which another compile of the same input could add stages, or details.
func (c *Capture) Lacking(w Wanted, detailed bool) (names []string) {
	firstStandsIn := w.OrFirst && !slices.ContainsFunc(c.Functions, func(f *Function) bool { return w.Has(f.Name) })
	for i, f := range c.Functions {
		if (w.Has(f.Name) || i == 0 && firstStandsIn) && (f.AssemblyOnly || detailed && !f.Detailed && c.Origin == FromProbe) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Holds reports whether no wanted function is Lacking.
func (c *Capture) Holds(w Wanted, detailed bool) bool { return c.Lacking(w, detailed) == nil }

// PassedLimit reports whether the compile was ended for its time or its size.
func (c *Capture) PassedLimit() bool { return c.Status == Timeout || c.Status == TooLarge }

// Assembly returns the function's part of the assembly, or "" if it has none.
func (f *Function) Assembly() string {
	if last := len(f.Stages) - 1; last >= 0 && f.Stages[last].Kind == KindAsm {
		return f.Stages[last].Text
	} else if stage := f.Stage(Asm); stage != nil {
		return stage.Text
	}
	return ""
}

// FunctionAt returns the function whose definition starts last on or before a line of the source, or nil.
// In source code, which inlining spreads over several, it is the first that has code from that line.
func (c *Capture) FunctionAt(line int) (found *Function) {
	for _, f := range c.Functions {
		if slices.Contains(f.SourceLines, line) {
			return f
		} else if c.Clang == nil && 0 < f.Line && f.Line <= line && (found == nil || f.Line > found.Line) {
			found = f
		}
	}
	return found
}

package tablegen

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
)

// Names are what a target's .td files say of its SelectionDAG matcher table and its instructions.
type Names struct {
	Patterns     Shared[int, Pattern]             // by the offset of the MorphNodeTo or CompleteMatch
	Checks       Shared[int, capture.CheckSource] // by the offset of the check
	Operands     Shared[string, capture.OperandNames]
	CombineRules map[string]checkout.Place
	// Anonymous has the class of each fragment that is written in place, as in DivergentBinFrag<add>. That stands for its name.
	Anonymous map[string]string
}

// A Pattern is a pattern's source, with the last instruction that its entry in the table makes.
type Pattern struct {
	capture.PatternSource
	Instruction string
}

// Shared is a map in which many keys have one value, which is stored once.
type Shared[K comparable, V any] struct {
	Index  map[K]int
	Values []V
	known  map[any]int
}

// Get returns a key's value.
func (s *Shared[K, V]) Get(key K) (value V, ok bool) {
	if i, ok := s.Index[key]; ok {
		return s.Values[i], true
	}
	return value, false
}

// put takes values with the same identity as equal.
func (s *Shared[K, V]) put(key K, value V, identity any) {
	if s.Index == nil {
		s.Index, s.known = map[K]int{}, map[any]int{}
	}
	i, isKnown := s.known[identity]
	if !isKnown {
		i, s.Values = len(s.Values), append(s.Values, value)
		s.known[identity] = i
	}
	s.Index[key] = i
}

// A namer joins a matcher table to the records that it was made from.
type namer struct {
	*matcher
	records     records
	patternsAt  map[checkout.Place][]*record
	patternsFor map[string][]*record // by patternOf
	predicates  map[string][]*record // by their C++, in brackets
	complex     map[string][]*record // by their C++ function
	placeOf     map[*patternEnd]checkout.Place
}

func namesOf(m *matcher, all records, files fileNames) *Names {
	names := &Names{CombineRules: map[string]checkout.Place{}, Anonymous: map[string]string{}}
	n := namer{m, all, map[checkout.Place][]*record{}, map[string][]*record{}, map[string][]*record{}, map[string][]*record{}, map[*patternEnd]checkout.Place{}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		r := all[name]
		switch {
		case r.is("Instruction"):
			names.Operands.put(name, all.operands(r), r.fields["OutOperandList"]+r.fields["InOperandList"])
		case r.is("Predicate"):
			condition := "(" + r.text("CondString") + ")"
			n.predicates[condition] = append(n.predicates[condition], r)
		case r.is("ComplexPattern"):
			n.complex[r.text("SelectFunc")] = append(n.complex[r.text("SelectFunc")], r)
		case r.is("PatFrags") && anonymous.MatchString(name):
			names.Anonymous[name] = r.class
		case r.is("GICombineRule"):
			names.CombineRules[name] = r.place
		}
		if pattern := patternOf(r); pattern != "" {
			n.patternsAt[r.origin], n.patternsFor[pattern] = append(n.patternsAt[r.origin], r), append(n.patternsFor[pattern], r)
		}
	}
	first, texts := map[int]*patternEnd{}, map[int]string{}
	for _, end := range m.ends {
		place := files.place(m.places[end.number])
		if earlier := first[end.number]; earlier == nil {
			source, result, _ := strings.Cut(m.texts[end.number], " -> ")
			first[end.number], texts[end.number] = end, names.patternText(source, result)
		} else if earlier.condition != end.condition {
			place = n.placeOfTwin(end, place)
		}
		n.placeOf[end] = place
		pattern := Pattern{capture.PatternSource{Text: texts[end.number], File: place.File, Line: place.Line}, end.instruction}
		names.Patterns.put(end.offset, pattern, pattern)
	}
	for _, c := range m.checks {
		source := n.describe(c)
		source.Name = cmp.Or(names.Anonymous[source.Name], source.Name)
		names.Checks.put(c.offset, source, source)
	}
	return names
}

// patternOf returns the pattern of a Pat or an instruction as it was written, or "".
func patternOf(r *record) string {
	if r.is("Pattern") {
		return r.fields["PatternToMatch"] + r.fields["ResultInstrs"]
	} else if r.is("Instruction") && len(r.fields["Pattern"]) > len("[]") {
		return r.fields["Pattern"] + r.name
	}
	return ""
}

// placeOfTwin is for a pattern with the text of an earlier one, and other predicates.
// TableGen gives both the earlier one's place. The result is empty where the records do not settle it.
func (n *namer) placeOfTwin(end *patternEnd, given checkout.Place) checkout.Place {
	conditions := splitOutsideBrackets(end.condition, "&&")
	place := n.placeWith(conditions, end.instruction, given)
	if place.File == "" && conditions != nil { // The last may be that of a hardware mode, which no pattern lists.
		place = n.placeWith(conditions[:len(conditions)-1], end.instruction, given)
	}
	return place
}

// placeWith returns the one place at which a pattern of the given place is written with just these conditions.
func (n *namer) placeWith(conditions []string, instruction string, given checkout.Place) (place checkout.Place) {
	wanted := slices.Compact(slices.Sorted(slices.Values(conditions)))
	for _, earlier := range n.patternsAt[given] {
		if !strings.Contains(patternOf(earlier), instruction) {
			continue
		}
		for _, twin := range n.patternsFor[patternOf(earlier)] {
			if !slices.Equal(n.conditionsOf(twin), wanted) {
				continue
			}
			if place.File != "" && place != twin.origin {
				return checkout.Place{}
			}
			place = twin.origin
		}
	}
	return place
}

func (n *namer) conditionsOf(pattern *record) (conditions []string) {
	for _, name := range pattern.list("Predicates") {
		if r := n.records[name]; r != nil && r.text("CondString") != "" {
			conditions = append(conditions, "("+r.text("CondString")+")")
		}
	}
	slices.Sort(conditions)
	return slices.Compact(conditions)
}

func (n *namer) describe(c *check) capture.CheckSource {
	var source capture.CheckSource
	var defs []*record
	switch c.kind {
	case capture.NodePredicate:
		source.Name = strings.TrimPrefix(c.comment, "Predicate_")
		source.Expression = n.code.node[source.Name]
		if r := n.records[source.Name]; r != nil {
			defs = []*record{r}
		}
	case capture.ComplexPattern:
		source.Expression, _, _ = strings.Cut(c.comment, ":$")
		defs = preferring(n.complex[source.Expression], func(r *record) bool {
			return len(c.guarded) > 0 && strings.Contains(n.texts[c.guarded[0].number], r.name+":")
		})
		source.Name = eitherName(defs)
	case capture.SubtargetPredicate:
		var names []string
		parts := splitOutsideBrackets(c.comment, "&&")
		for _, part := range parts {
			condition, not := part, ""
			if inner, isNegated := strings.CutPrefix(part, "!("); isNegated { // as for the default hardware mode
				condition, not = strings.TrimSuffix(inner, ")"), "!"
			}
			same := preferring(n.predicates[condition], func(r *record) bool { return n.isNamedUnder(c, r) })
			if name := eitherName(same); name != "" {
				part, defs = not+name, append(defs, same...)
			}
			names = append(names, part)
		}
		source.Name, source.Expression = strings.Join(slices.Compact(names), ", "), c.comment
		if len(parts) == 1 && strings.HasPrefix(c.comment, "(") {
			source.Expression = c.comment[1 : len(c.comment)-1]
		}
		if defs == nil {
			source.Name = ""
		}
	}
	if len(defs) > 0 {
		source.File, source.Line = defs[0].place.File, defs[0].place.Line
	}
	return source
}

// isNamedUnder reports whether a pattern that a check guards lists the predicate.
func (n *namer) isNamedUnder(c *check, predicate *record) bool {
	return slices.ContainsFunc(c.guarded, func(end *patternEnd) bool {
		return slices.ContainsFunc(n.patternsAt[n.placeOf[end]], func(r *record) bool {
			return strings.Contains(r.fields["Predicates"], predicate.name) && slices.Contains(r.list("Predicates"), predicate.name)
		})
	})
}

// preferring narrows defs that have the same C++ to those that are meant, if it can tell any.
func preferring(defs []*record, isMeant func(*record) bool) []*record {
	if len(defs) > 1 {
		if meant := slices.DeleteFunc(slices.Clone(defs), func(r *record) bool { return !isMeant(r) }); len(meant) > 0 {
			return meant
		}
	}
	return defs
}

func eitherName(defs []*record) string {
	var names []string
	for _, r := range defs {
		if !anonymous.MatchString(r.name) {
			names = append(names, r.name)
		}
	}
	return strings.Join(names, " or ")
}

var (
	anonymous    = regexp.MustCompile(`\banonymous_\d+`)
	operatorType = regexp.MustCompile(`(\(\w+):\{ \*:\[(\w+)\] \}`)
	typeSet      = regexp.MustCompile(`:\{[^{}]*\}`)
	fragmentCall = regexp.MustCompile(`<<P:(\d+:)?Predicate_`)
	operandScope = regexp.MustCompile(`:\$pred:\d+:\w+`)
)

// patternText writes a pattern as TableGen prints it, but with types only on the source's operators.
func (n *Names) patternText(source, result string) string {
	text := typeSet.ReplaceAllString(operatorType.ReplaceAllString(source, "$1:$2")+" => "+result, "")
	text = operandScope.ReplaceAllString(fragmentCall.ReplaceAllString(text, "<<"), "")
	text = anonymous.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(n.Anonymous[name], "?") })
	return strings.ReplaceAll(text, "?:$", "$")
}

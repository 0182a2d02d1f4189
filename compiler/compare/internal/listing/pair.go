// Package listing pairs the lines of two texts of IR, MIR or assembly.
package listing

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/align"
	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// Equal reports whether two texts mean the same, and if so under which renaming.
func Equal(a, b []syntax.Line) (renaming.Map, bool) {
	names := renaming.New()
	inA, inB := meaningful(a), meaningful(b)
	return names, slices.EqualFunc(inA, inB, func(i, j int) bool { return Same(a[i], b[j], names) })
}

// Same reports whether two lines mean the same. It binds the names that are still free.
func Same(a, b syntax.Line, names renaming.Map) bool {
	return slices.EqualFunc(a.Tokens, b.Tokens, func(x, y syntax.Token) bool { return sameToken(x, y, names) })
}

func sameShape(a, b syntax.Line) bool {
	return slices.EqualFunc(a.Tokens, b.Tokens, func(x, y syntax.Token) bool { return shapeOf(x) == shapeOf(y) })
}

func sameToken(a, b syntax.Token, names renaming.Map) bool {
	return shapeOf(a) == shapeOf(b) && (a.Class == "" || names.Bind(a.Text, b.Text))
}

func shapeOf(t syntax.Token) string {
	if t.Class != "" {
		return t.Class
	}
	return t.Text
}

func meaningful(lines []syntax.Line) []int {
	indexes := make([]int, 0, len(lines))
	for i, line := range lines {
		if len(line.Tokens) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Pair aligns the lines that carry meaning, and says which name stands for which.
func Pair(a, b []syntax.Line) ([]align.Pair, renaming.Map) {
	inA, inB := meaningful(a), meaningful(b)
	names, equal := Equal(a, b)
	if equal {
		pairs := make([]align.Pair, len(inA))
		for k := range pairs {
			pairs[k] = align.Pair{inA[k], inB[k]}
		}
		return pairs, names
	}
	x, y := describe(a, inA), describe(b, inB)
	pairs := align.Sequences(
		align.Keys{A: x.contexts, B: y.contexts, Anchors: true},
		align.Keys{A: x.values, B: y.values, Anchors: true},
		align.Keys{A: x.shapes, B: y.shapes, Anchors: true},
		align.Keys{A: x.shapes, B: y.shapes},
		align.Keys{A: x.opcodes, B: y.opcodes},
		align.Keys{A: x.families, B: y.families},
		align.Keys{A: x.roles, B: y.roles})
	for k, p := range pairs {
		for side, in := range [2][]int{inA, inB} {
			if p[side] >= 0 {
				pairs[k][side] = in[p[side]]
			}
		}
	}
	names = renaming.New()
	// A value that both sides compute alike is the same value, even if it has moved.
	for value, i := range x.definitions {
		if j, found := y.definitions[value]; found && i >= 0 && j >= 0 {
			bindDefinitions(a[i], b[j], names)
		}
	}
	bind(a, b, pairs, names)
	return pairs, names
}

// bind lets definitions choose first, so that a use of another value is the line that differs.
func bind(a, b []syntax.Line, pairs []align.Pair, names renaming.Map) {
	var alike, unlike []align.Pair
	for _, p := range pairs {
		switch {
		case p[0] < 0 || p[1] < 0:
		case sameShape(a[p[0]], b[p[1]]):
			alike = append(alike, p)
		default:
			unlike = append(unlike, p)
		}
	}
	for _, p := range alike {
		bindDefinitions(a[p[0]], b[p[1]], names)
	}
	for _, p := range alike {
		for k, t := range a[p[0]].Tokens {
			sameToken(t, b[p[1]].Tokens[k], names)
		}
	}
	for _, p := range unlike {
		bindDefinitions(a[p[0]], b[p[1]], names)
	}
}

func bindDefinitions(a, b syntax.Line, names renaming.Map) {
	others := b.Tokens
	for _, t := range a.Tokens {
		if !t.Defines {
			continue
		}
		k := slices.IndexFunc(others, func(t syntax.Token) bool { return t.Defines })
		if k < 0 {
			return
		}
		sameToken(t, others[k], names)
		others = others[k+1:]
	}
}

// keys describe each line, from the most exact to the loosest.
type keys struct {
	contexts    []string // the value, and the lines that use it
	values      []string // the shape, and the values of the names it uses
	shapes      []string // the tokens, with a class for each name
	opcodes     []string
	families    []string       // the opcode without its variant: V_FMA for V_FMA_F16_e64
	roles       []string       // whether it is an instruction
	definitions map[uint64]int // the line that alone defines names from a value, or -1
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func describe(lines []syntax.Line, in []int) keys {
	k := keys{definitions: map[uint64]int{}}
	valueOf, timesDefined := map[string]uint64{}, map[string]int{}
	values := make([]uint64, len(in))
	for n, i := range in {
		line := lines[i]
		var shape strings.Builder
		for _, t := range line.Tokens {
			shape.WriteString(shapeOf(t))
			shape.WriteByte(' ')
			if t.Class != "" && !t.Defines {
				values[n] = mix(values[n], valueOf[t.Text])
			}
		}
		values[n] = mix(values[n], maphash.String(seed, shape.String()))
		for position, t := range line.Tokens {
			if t.Defines {
				valueOf[t.Text] = mix(values[n], uint64(position))
				timesDefined[t.Text]++
			}
		}
		opcode, role := line.Opcode, "instruction"
		if opcode == "" {
			opcode, role = shapeOf(line.Tokens[0]), ""
		}
		family := opcode
		if parts := strings.SplitN(opcode, "_", 3); len(parts) == 3 && role != "" {
			family = parts[0] + parts[1]
		}
		k.values, k.shapes = append(k.values, strconv.FormatUint(values[n], 36)), append(k.shapes, shape.String())
		k.opcodes, k.families, k.roles = append(k.opcodes, opcode), append(k.families, family), append(k.roles, role)
	}
	k.contexts = make([]string, len(in))
	usedBy := map[string]uint64{}
	for n, i := range slices.Backward(in) {
		context, once := values[n], true
		for _, t := range lines[i].Tokens {
			if t.Defines {
				context, once = mix(context, usedBy[t.Text]), once && timesDefined[t.Text] == 1
			}
		}
		for position, t := range lines[i].Tokens {
			if t.Class != "" && !t.Defines {
				usedBy[t.Text] += mix(values[n], uint64(position))
			}
		}
		k.contexts[n] = strconv.FormatUint(context, 36)
		if _, seen := k.definitions[values[n]]; seen || !once || lines[i].Opcode == "" {
			i = -1
		}
		k.definitions[values[n]] = i
	}
	return k
}

// Marks returns the byte ranges of the operands in which two paired lines differ.
func Marks(a, b syntax.Line, names renaming.Map) (marks [2][][2]int) {
	var pairs []align.Pair
	if len(a.Tokens) == len(b.Tokens) {
		for k := range a.Tokens {
			pairs = append(pairs, align.Pair{k, k})
		}
	} else {
		spell := func(side int, line syntax.Line) (exact, shapes []string) {
			for _, t := range line.Tokens {
				exact, shapes = append(exact, shapeOf(t)+names.Shared(side, t.Text)), append(shapes, shapeOf(t))
			}
			return exact, shapes
		}
		var exact, shapes align.Keys
		exact.A, shapes.A = spell(0, a)
		exact.B, shapes.B = spell(1, b)
		pairs = align.Sequences(exact, shapes)
	}
	for _, p := range pairs {
		if p[0] >= 0 && p[1] >= 0 && sameToken(a.Tokens[p[0]], b.Tokens[p[1]], names) {
			continue
		}
		for side, line := range [2]syntax.Line{a, b} {
			if p[side] >= 0 {
				marks[side] = mark(line, marks[side], line.Tokens[p[side]])
			}
		}
	}
	return marks
}

// mark adds the whole operand that a token is part of.
func mark(l syntax.Line, marks [][2]int, t syntax.Token) [][2]int {
	if n := len(marks); n > 0 && t.End <= marks[n-1][1] {
		return marks
	}
	start, end := strings.LastIndexAny(l.Text[:t.Start], " \t,")+1, len(l.Text)
	if length := strings.IndexAny(l.Text[t.End:], " \t,"); length >= 0 {
		end = t.End + length
	}
	if n := len(marks); n > 0 && strings.TrimSpace(l.Text[min(marks[n-1][1], start):start]) == "" {
		marks[n-1][1] = end
		return marks
	}
	return append(marks, [2]int{start, end})
}

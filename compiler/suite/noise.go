package suite

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// noiseBetween returns Directives, Registers or Order if that is all that differs between two texts of assembly, and else "".
func noiseBetween(texts [2]string, triple string) Kind {
	a, b := readCode(texts[0], triple), readCode(texts[1], triple)
	switch {
	case slices.Equal(a.spellings, b.spellings):
		return Directives
	case slices.Equal(a.values, b.values):
		return Registers
	}
	slices.Sort(a.values)
	slices.Sort(b.values)
	if slices.Equal(a.values, b.values) {
		return Order
	}
	return ""
}

// code has two hashes for each instruction and label of a function.
type code struct {
	spellings []uint64 // of its text
	// values hash what it computes: each register that it reads counts as the value that was last written there.
	// So registers may be renamed, but an instruction that reads another value differs.
	values []uint64
}

var seed = maphash.MakeSeed()

func mix(sum, value uint64) uint64 { return maphash.Comparable(seed, [2]uint64{sum, value}) }

func hashOf(text string) uint64 { return maphash.String(seed, text) }

// codeLines returns the instructions of a function's assembly, and the local labels that something uses.
func codeLines(asm string) []syntax.Line {
	return slices.DeleteFunc(syntax.Parse(capture.KindAsm, asm), func(l syntax.Line) bool {
		return len(l.Tokens) == 0 || !l.Tokens[0].Defines && (l.Tokens[0].Start == 0 || l.Tokens[0].Text[0] == '.')
	})
}

func readCode(asm, triple string) (c code) {
	lines := codeLines(asm)
	labels := map[string]string{} // by their order
	for _, line := range lines {
		if line.Tokens[0].Defines {
			labels[line.Tokens[0].Text] = "label " + strconv.Itoa(len(labels))
		}
	}
	registers, operands := target.NewRegisterReader(triple), make([][]target.Operand, len(lines))
	for i, line := range lines {
		words, spelling := make([]string, len(line.Tokens)), uint64(0)
		for k, t := range line.Tokens {
			words[k] = cmp.Or(labels[t.Text], t.Text)
			spelling = mix(spelling, hashOf(words[k]))
		}
		c.spellings, operands[i] = append(c.spellings, spelling), registers.Operands(words)
	}
	held := incomingValues(operands)
	for _, instruction := range operands {
		var value uint64
		for _, o := range instruction {
			value = mix(value, hashOf(o.Shape))
			for _, part := range o.Parts {
				if !o.IsWritten {
					value = mix(value, held[part])
				}
			}
		}
		for _, o := range instruction {
			for i, part := range o.Parts {
				if o.IsWritten {
					held[part] = mix(value, uint64(i))
				}
			}
		}
		c.values = append(c.values, value)
	}
	return c
}

var digits = regexp.MustCompile(`\d+`)

// incomingValues gives a value to each register that is read before it is written. That is its place among those
// of its kind, so that all arguments may move to other registers, but two may not change places.
func incomingValues(instructions [][]target.Operand) map[string]uint64 {
	var incoming []string
	seen := map[string]bool{}
	for _, instruction := range instructions {
		for _, isWritten := range []bool{false, true} {
			for _, o := range instruction {
				for _, part := range o.Parts {
					if o.IsWritten == isWritten && !seen[part] {
						seen[part] = true
						if !isWritten {
							incoming = append(incoming, part)
						}
					}
				}
			}
		}
	}
	slices.SortFunc(incoming, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	values, places := map[string]uint64{}, map[string]uint64{}
	for _, part := range incoming {
		kind := digits.ReplaceAllString(part, "#")
		places[kind]++
		values[part] = mix(hashOf(kind), places[kind])
	}
	return values
}

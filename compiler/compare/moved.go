package compare

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/compare/internal/renaming"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// withMoves finds the instructions that one place loses and another gains, and sets their Moved.
// A row that paired such an instruction with another as Changed becomes two.
func withMoves(rows []Row, sides [2][]syntax.Line, names renaming.Map) []Row {
	renamed := func(side int, t syntax.Token) string {
		if shared := names.Shared(side, t.Text); t.Class != "" && shared != "" {
			return shared
		} else if t.Class != "" {
			return t.Class + string(rune('A'+side)) // A name without a partner matches none.
		}
		return t.Text
	}
	spellings := []func(int, syntax.Token) string{renamed}
	if keepsNames(names) { // Then the exceptions are likely from lines that were paired by their place alone.
		spellings = slices.Insert(spellings, 0, func(_ int, t syntax.Token) string { return t.Text })
	}
	for _, spell := range spellings {
		keyOf := func(side int, row Row, line Line) string {
			if row.State == Same || line.Number == 0 || line.Moved != 0 || sides[side][line.Number-1].Opcode == "" {
				return ""
			}
			var key strings.Builder
			for _, t := range sides[side][line.Number-1].Tokens {
				// A subregister's definition is undef while it is the first, which a move can change.
				if t.Text != "undef" || !definesSubregister(sides[side][line.Number-1]) {
					key.WriteString(spell(side, t) + " ")
				}
			}
			return key.String()
		}
		lost := map[string][]int{} // rows, by the key of their A
		for i, row := range rows {
			if key := keyOf(0, row, row.A); key != "" && key != keyOf(1, row, row.B) {
				lost[key] = append(lost[key], i)
			}
		}
		for i, row := range rows {
			if key := keyOf(1, row, row.B); len(lost[key]) > 0 && key != keyOf(0, row, row.A) {
				from := &rows[lost[key][0]].A
				from.Moved, rows[i].B.Moved, lost[key] = row.B.Number, from.Number, lost[key][1:]
			}
		}
	}
	parted := make([]Row, 0, len(rows))
	for _, row := range rows {
		if row.State == Changed && (row.A.Moved != 0 || row.B.Moved != 0) {
			row.A.Marks, row.B.Marks = nil, nil
			parted = append(parted, Row{State: Removed, A: row.A}, Row{State: Added, B: row.B})
		} else {
			parted = append(parted, row)
		}
	}
	return parted
}

// keepsNames reports whether most names stand for themselves, as they do from one pass to the next.
func keepsNames(names renaming.Map) bool {
	kept := 0
	for name, partner := range names[0] {
		if name == partner {
			kept++
		}
	}
	return 2*kept > len(names[0])
}

func definesSubregister(line syntax.Line) bool {
	definitions, _, defines := strings.Cut(line.Text, " = ")
	return defines && strings.Contains(definitions, ".")
}

// Moves counts the instructions that moved, and the other rows that differ.
func (d *TextDiff) Moves() (moved, others int) {
	for _, row := range d.Rows {
		if row.B.Moved != 0 {
			moved++
		} else if row.State != Same && row.A.Moved == 0 {
			others++
		}
	}
	return moved, others
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

const diffContext = 3

// verdict says "no difference" only if every stage in view was compared.
func verdict(first string, assemblyOnly int) string {
	text := "first difference: " + first + "\n"
	switch {
	case first == "" && assemblyOnly == 0:
		return "no difference\n"
	case first == "":
		text = "same in all that was compared\n"
	}
	if assemblyOnly > 0 {
		text += (&compare.Report{AssemblyOnly: assemblyOnly}).Caveat() + " -func compares every stage of one.\n"
	}
	return text
}

// verdict also says what became of the final code, unless "no difference" covers that, and from where it differs for good.
func (r *diffResult) verdict() string {
	first, caveat, _ := strings.Cut(verdict(r.First, r.AssemblyOnly), "\n")
	if r.Differs || r.Output.Differs() {
		first += "\n" + r.sentence
	}
	if l, sharing, all := r.commonLasting(); l != nil && all > 1 {
		first += fmt.Sprintf("\nlasting difference: %s, in %d of %d functions", l, sharing, all)
	} else if l != nil {
		first += fmt.Sprintf("\nlasting difference: %s", l)
	}
	if r.Continued != nil {
		caveat += strings.Join(r.Continued.Notes, "\n") + "\n"
	}
	return first + "\n" + caveat
}

// firstCell spells a function's first difference in a table.
func firstCell(f functionResult) string {
	switch {
	case f.AssemblyOnly && f.First == "":
		return "same assembly"
	case f.AssemblyOnly:
		return f.First + " or earlier"
	}

	return cmp.Or(f.First, "none")
}

func diffText(r *diffResult) string {
	var b strings.Builder
	b.WriteString(r.verdict())
	if !r.Differs {
		return b.String()
	}
	fmt.Fprintf(&b, "A: %s\nB: %s\n", r.A, r.B)
	for _, f := range r.Functions {
		b.WriteString(firstStepText(f))
		for _, c := range f.Changes {
			heading := either(f.A, f.B) + ": " + either(c.stage.A, c.stage.B)
			if c.DAGDiff != nil {
				heading += ", " + either(c.BlockA, c.BlockB)
			}
			switch {
			case c.stage.A == "" && f.A != "" && cutOff(f.Stages, c.stage, 0, r.A):
				fmt.Fprintf(&b, "\n== %s (A did not get here)\n", heading)
			case c.stage.B == "" && f.B != "" && cutOff(f.Stages, c.stage, 1, r.B):
				fmt.Fprintf(&b, "\n== %s (B did not get here)\n", heading)
			default:
				fmt.Fprintf(&b, "\n== %s\n", heading)
			}
			if c.DAGDiff != nil {
				b.WriteString(c.DAGDiff.Unified(diffContext))
			} else {
				b.WriteString(c.TextDiff.Unified(diffContext))
			}
		}
	}
	if r.Data != nil {
		b.WriteString("\n== data outside the functions: asm\n" + r.Data.Hunks())
	}
	if len(r.Functions) > 0 {
		b.WriteString("\n" + functionTable(r.Functions))
	}
	return b.String()
}

// cutOff reports whether a side failed before a stage.
func cutOff(stages []compare.Stage, from compare.Stage, side int, s sideSummary) bool {
	later := stages[slices.Index(stages, from):]
	return s.Failure != nil && !slices.ContainsFunc(later, func(s compare.Stage) bool { return [2]string{s.A, s.B}[side] != "" })
}

func (s sideSummary) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s, LLVM %s %s", s.File, s.LLVM, llcflags.Join(s.Flags)))
	if s.Failure != nil {
		message, _, _ := strings.Cut(s.Failure.Message, "\n")
		text += fmt.Sprintf("\n   %s: %s", s.Status, message)
	}
	return text
}

// either spells what two sides call one thing.
func either(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(b, a)
	}
	return a + " -> " + b
}

func functionTable(functions []functionResult) string {
	var columns []string
	for _, f := range functions {
		for _, figure := range slices.Concat(f.FiguresB, f.FiguresA) {
			if !slices.Contains(columns, figure.Name) {
				columns = append(columns, figure.Name)
			}
		}
	}
	rows := [][]string{slices.Concat([]string{"function", "first difference"}, columns, []string{"lasting difference", "opcodes"})}
	for _, f := range functions {
		row := []string{either(f.A, f.B), firstCell(f)}
		switch {
		case f.A == "":
			row[1] += " (only in B)"
		case f.B == "":
			row[1] += " (only in A)"
		}
		for _, name := range columns {
			row = append(row, either(figureText(f.FiguresA, name), figureText(f.FiguresB, name)))
		}
		var mix []string
		for _, c := range f.Opcodes {
			mix = append(mix, fmt.Sprintf("%s %+d", c.Opcode, c.B-c.A))
		}
		if f.First != "" && f.SameCode() {
			mix = []string{"(same assembly)"}
		} else if f.SameInstructions {
			mix = []string{"(same instructions)"}
		}
		lasting := "n/a"
		if f.Lasting != nil {
			lasting = cmp.Or(f.Lasting.Stage, "unknown")
		}
		rows = append(rows, append(row, lasting, strings.Join(mix, ", ")))
	}
	return table(rows) + minimums(functions)
}

// minimums explains the figures that say "at least".
func minimums(functions []functionResult) (text string) {
	for _, f := range functions {
		for _, figure := range slices.Concat(f.FiguresA, f.FiguresB) {
			note := fmt.Sprintf("%s of %s may be more: %s.\n", figure.Name, either(f.A, f.B), figure.AtLeast)
			if figure.AtLeast != "" && !strings.HasSuffix(text, note) {
				text += note
			}
		}
	}
	return text
}

func figureText(figures compare.Figures, name string) string {
	for _, figure := range figures {
		if figure.Name == name {
			return figure.String()
		}
	}
	return "n/a"
}

// runTable has a column for each RUN line, and a row for each function.
func runTable(all runResults) string {
	text := verdict(all.First, all.AssemblyOnly)
	rows := [][]string{{"function"}}
	rowOf := map[string]int{}
	set := func(name string, column int, cell string) {
		if rowOf[name] == 0 {
			rowOf[name] = len(rows)
			rows = append(rows, append([]string{name}, slices.Repeat([]string{"n/a"}, len(all.Runs))...))
		}
		rows[rowOf[name]][column] = cell
	}
	for i, r := range all.Runs {
		text += fmt.Sprintf("RUN %d: %s  A: %s\n  B: %s\n", r.Run, r.verdict(), r.A, r.B)
		rows[0] = append(rows[0], fmt.Sprintf("RUN %d", r.Run))
		for _, f := range r.Functions {
			set(either(f.A, f.B), i+1, firstCell(f))
		}
		if r.Data != nil {
			set("(data)", i+1, "asm")
		}
	}
	return text + "\n" + table(rows)
}

func table(rows [][]string) string {
	var padded, trimmed strings.Builder
	w := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
	for line := range strings.Lines(padded.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func wantsColour(w io.Writer) bool {
	return takesEscapes(w) && os.Getenv("NO_COLOR") == ""
}

// lineStyles holds a terminal's style for each way that a line can start.
var lineStyles = map[string]string{"+": "32", "-": "31", "@@": "36", "== ": "1", "first difference: ": "1", "lasting difference: ": "1"}

func writeDiff(w io.Writer, text string, colour bool) error {
	for line := range strings.Lines(text) {
		for start, style := range lineStyles {
			if colour && strings.HasPrefix(line, start) {
				line = "\x1b[" + style + "m" + strings.TrimSuffix(line, "\n") + "\x1b[m\n"
			}
		}
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
	}
	return nil
}

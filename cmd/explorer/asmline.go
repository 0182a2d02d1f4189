package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/why"
)

// A lineAnswer is what why -asm-line prints. Lines of the assembly are counted as show prints them.
type lineAnswer struct {
	Func string `json:"func"`
	Line int    `json:"asm_line"`
	Text string `json:"text"`
	why.Account
}

func (v view) explainAsmLine(ctx context.Context, in input, r compiler.Request, number int, format string, s streams) error {
	llvm, err := v.newCompiler(v.llvm, v.sources, s)
	if err != nil {
		return err
	}
	defer llvm.Close()
	r.Wanted, r.NoNames = capture.Only(), true
	c, err := captureShowingProgress(ctx, llvm, r, s)
	switch {
	case err != nil:
		return err
	case c.Status != capture.OK:
		reportDiagnostics(s.err, in.name, c)
		return exitFor(c)
	case c.Origin != capture.FromProbe:
		return errors.New("-asm-line needs the probe, which a log or a plain llc does not have")
	}
	reportUnknownSettings(s.err, in.name, c)
	reportInputNotes(s.err, in.name, c)
	reportProcessorConflict(s.err, in.name, c)
	plain, linesBefore, err := v.functionOnAsmLine(c, number)
	if err != nil {
		return err
	}
	r.Wanted, r.Detailed = capture.Only(plain.Name), true
	if c, err = captureShowingProgress(ctx, llvm, r, s); err != nil {
		return err
	}
	f := c.Function(plain.Name)
	if f == nil || !f.Detailed || f.Assembly() != plain.Assembly() {
		reportDiagnostics(s.err, in.name, c)
		return fmt.Errorf("-asm-line %d: the details of @%s were not captured", number, plain.Name)
	}
	answer, err := answerFor(f, number, linesBefore)
	if err != nil {
		return err
	}
	if format == "json" {
		return jsonEncoder(s.out).Encode(answer)
	}
	_, err = io.WriteString(s.out, answer.text(in))
	return err
}

// functionOnAsmLine returns the function that has a line of what show prints, and how many lines come before its own.
func (v view) functionOnAsmLine(c *capture.Capture, number int) (_ *capture.Function, linesBefore int, err error) {
	v.stage = ""
	narrowed, err := v.narrow(c)
	if err != nil {
		return nil, 0, err
	}
	printed := c.Asm
	if v.function != "" {
		printed = narrowed.Functions[0].Assembly()
	}
	lines := strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
	if number < 1 || number > len(lines) {
		return nil, 0, fmt.Errorf("-asm-line %d: the assembly has lines 1 to %d", number, len(lines))
	}
	start := 0
	for _, line := range lines[:number-1] {
		start += len(line) + 1
	}
	for _, f := range narrowed.Functions {
		own := f.Assembly()
		from := max(start-len(own)+1, 0)
		if at := strings.Index(printed[from:min(start+len(own), len(printed))], own); own != "" && at >= 0 {
			return f, strings.Count(printed[:from+at], "\n"), nil
		}
	}
	return nil, 0, notAnInstruction(number, lines[number-1])
}

func notAnInstruction(number int, text string) error {
	return fmt.Errorf("-asm-line %d: that line is no instruction of a function: %q", number, strings.TrimSpace(text))
}

func answerFor(f *capture.Function, number, linesBefore int) (*lineAnswer, error) {
	stage := f.Stage(capture.Asm)
	line := f.Lines(stage)[number-linesBefore-1]
	if line.ID == 0 {
		return nil, notAnInstruction(number, line.Text)
	}
	answer := &lineAnswer{Func: f.Name, Line: number, Text: strings.Join(strings.Fields(line.Text), " ")}
	reader := why.NewReader(f, lineage.New(f), stage)
	answer.Account = why.Account{Kind: why.OfOther}
	if account := reader.Instruction(line.ID); account != nil {
		answer.Account = *account
	}
	answer.Sections = append(answer.Sections, reader.History(line.ID))
	for _, section := range answer.Sections {
		for i, e := range section.Entries {
			if e.Stage == capture.Asm && e.Line > 0 {
				section.Entries[i].Line += linesBefore
			}
		}
	}
	return answer, nil
}

func (a *lineAnswer) text(in input) string {
	inferred := map[bool]string{true: " (inferred)"}
	source := strings.Split(compiler.CleanText(in.source), "\n")
	var b strings.Builder
	fmt.Fprintf(&b, "Line %d, in @%s: %s\n", a.Line, a.Func, a.Text)
	if a.Summary != "" {
		fmt.Fprintln(&b, a.Summary+inferred[a.Inferred])
	}
	for _, section := range a.Sections {
		fmt.Fprintf(&b, "\n%s%s:\n", section.Title, inferred[section.Inferred])
		for _, e := range section.Entries {
			switch {
			case e.Text == "":
				fmt.Fprintf(&b, "  %s\n", e.Note)
			case e.Stage == capture.Asm:
				fmt.Fprintf(&b, "  line %d: %s%s\n", e.Line, e.Text, bracketed(e.Note))
			default:
				fmt.Fprintf(&b, "  in %s: %s%s\n", e.Stage, e.Text, bracketed(e.Note))
			}
			if 0 < e.SourceLine && e.SourceLine <= len(source) {
				fmt.Fprintf(&b, "    %s:%d: %s\n", in.name, e.SourceLine, strings.TrimSpace(source[e.SourceLine-1]))
			}
		}
	}
	return b.String()
}

func bracketed(note string) string {
	if note == "" {
		return ""
	}
	return "  [" + note + "]"
}

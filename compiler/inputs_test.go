package compiler_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

// open compiles an input with its RUN line's flags, as every command does.
func open(t *testing.T, llvm, source string) *capture.Capture {
	t.Helper()
	c, err := compiler.New(compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	r := compiler.Request{Source: []byte(source), LLVM: llvm}
	if runs := lit.RunLines(r.Source); len(runs) > 0 {
		r.Flags = runs[0].Flags
	}
	result, err := c.Capture(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func prefixed(mark, text string) string {
	return regexp.MustCompile(`(?m)^`).ReplaceAllLiteralString(strings.TrimSuffix(text, "\n"), mark) + "\n"
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var savedForms = map[string]struct {
	save           func(string) string
	lines, columns int // that it puts before the text
}{
	"CRLF":            {save: func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }},
	"CR":              {save: func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }},
	"colours":         {save: func(s string) string { return strings.ReplaceAll(s, "\n", "\x1b[0m\n") }},
	"UTF-8 mark":      {save: func(s string) string { return "\ufeff" + s }},
	"UTF-16LE, CRLF":  {save: func(s string) string { return utf16(unicode.LittleEndian, strings.ReplaceAll(s, "\n", "\r\n")) }},
	"UTF-16BE":        {save: func(s string) string { return utf16(unicode.BigEndian, s) }},
	"no-break spaces": {save: func(s string) string { return strings.ReplaceAll(s, "  ", "\u00a0\u00a0") }},
	"fence":           {func(s string) string { return "```llvm\n" + s + "```\n" }, 1, 0},
	"closing fence":   {save: func(s string) string { return s + "```\nThanks!\n" }},
	"bug report":      {func(s string) string { return "It crashes:\n~~~\n$ llc t.ll\n~~~\n```\n" + s + "```\nAny idea?" }, 5, 0},
	"patch's marks":   {func(s string) string { return prefixed("+", s) }, 0, 1},
	"whole patch": {func(s string) string {
		return "diff --git a/t b/t\nnew file mode 100644\n--- /dev/null\n+++ b/t\n@@ -0,0 +1,9 @@\n" + prefixed("+", s)
	}, 5, 1},
	"quoted patch": {func(s string) string { return prefixed("> +", s) }, 0, 3},
	"quoted fence": {func(s string) string { return prefixed("> ", "```\n"+s+"```\n") }, 1, 2},
}

const (
	cleanIR  = "; RUN: llc -mtriple=riscv32 < %s\n@s = constant [4 x i8] c\"a\u00a0b\"\n\ndefine i32 @f(i32 %a) {\n  %b = add i32 %a, 7\n  ret i32 %b\n}\n"
	cleanMIR = "# RUN: llc -mtriple=riscv32 -run-pass=dead-mi-elimination -o - %s\n---\nname: f\nbody: |\n  bb.0:\n    %0:gpr = ADDI $x0, 7\n    PseudoRET\n...\n"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for clean, opcode := range map[string]string{cleanIR: "add", cleanMIR: "ADDI"} {
		broken := strings.Replace(clean, opcode, "oops", 1)
		want, fault := open(t, "", clean), open(t, "", broken).Failure
		if want.Status != capture.OK || fault == nil || fault.Line < 5 {
			t.Fatalf("the clean text gives %+v, and the broken one %+v", want.Failure, fault)
		}
		for name, form := range savedForms {
			if got := open(t, "", form.save(clean)); got.Asm != want.Asm {
				t.Errorf("%s: got %+v and\n%s", name, got.Failure, got.Asm)
			}
			got := open(t, "", form.save(broken)).Failure
			if got == nil || got.Line != fault.Line+form.lines || got.Column != fault.Column+form.columns {
				t.Errorf("%s: the error is at %+v, and in the clean text at %+v", name, got, fault)
			}
		}
	}
	if asm := open(t, "", cleanIR).Asm; !strings.Contains(asm, `a\302\240b`) {
		t.Errorf("the string lost its no-break space:\n%s", asm)
	}
}

func notes(c *capture.Capture) (text string) {
	for _, d := range c.Diagnostics {
		if d.Severity == capture.Note {
			text += d.Message
		}
	}
	return text
}

func TestBitcodeAndIRThatIsTooNew(t *testing.T) {
	const newIR = "target triple = \"riscv32\"\ndefine void @f(ptr captures(none) %p) {\n  store i8 1, ptr %p\n  ret void\n}\n"
	c, err := compiler.New(compiler.Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	assembler := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(c.Toolchains()[0].Path), "llvm-as"), "-o", "-")
	assembler.Stdin, assembler.Stderr = bytes.NewReader([]byte(newIR)), os.Stderr
	bitcode, err := assembler.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{newIR, string(bitcode)} {
		if got := open(t, "22", source); !strings.Contains(got.Asm, "sb\t") {
			t.Errorf("LLVM 22 gives %+v", got.Failure)
		}
		if got := notes(open(t, "19", source)); !strings.Contains(got, "too new for LLVM 19. LLVM 22 reads it") {
			t.Errorf("LLVM 19 notes %q", got)
		}
	}
	if got := notes(open(t, "19", "define void @f() { oops }")); got != "" {
		t.Errorf("a typo gets the note %q", got)
	}
	if got := notes(open(t, "22", "define void @f(ptr future %p)\n!0 = !{!\"clang version 99.0.0\"}")); !strings.Contains(got, "written by LLVM 99") {
		t.Errorf("got the note %q", got)
	}
}

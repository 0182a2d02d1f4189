package source

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	f = "define void @f() {\n  ret void\n}\n"
	g = "define void @g() {\n  ret void\n}\n"
)

func fence(text string) string { return "```\n" + text + "```\n" }

func TestTheCodeOfAPaste(t *testing.T) {
	const (
		global = "@a = global [2 x i8] [\ni8 1,\n\ni8 2]\n  , align 4\n"
		mir    = "--- |\n  define void @f() { ret void }\n...\n---\nname: f\nbody: |\n  bb.0:\n    RET 0\n...\n"
		code   = "/* The sum\nof two numbers. */\nSum add(Sum a,\n  Sum b);\nint f(int a) {\n  return a;\n}\n"
	)
	for name, tc := range map[string]struct{ paste, code, note string }{
		"prose around":        {"Hi all,\n\n; why?\n" + f + "\nthanks\ncc @nobody\n", "; why?\n" + f, "Took the IR from lines 3-6."},
		"plain prose":         {"this is slow\n" + f + "\n这个很慢\n", f, "lines 2-4"},
		"prose between":       {f + "It is called by:\n" + g, f + g, "lines 1-3, 5-7"},
		"many lines":          {"### IR\n" + global + f + "https://godbolt.org/z/a\n", global + f, "is not opened"},
		"a slip stays":        {"See this:\ntaget triple = \"x\"\n" + f + "\ndefne void @g() {\n}\n", "taget triple = \"x\"\n" + f + "defne void @g() {\n}\n", ""},
		"a slip in a fence":   {fence(f + "\noops\n"), f + "oops\n", ""},
		"two versions":        {fence(f) + "becomes\n" + fence(strings.Replace(f, "ret void", "unreachable", 1)), f, "Left out the code in lines 8-10"},
		"the file it reads":   {"$ cat a.ll\n" + f + "$ cat b.ll\n" + g + "$ llc b.ll\n", g, "Left out the code in lines 2-4"},
		"not the output":      {"$ opt -S a.ll\n" + g + "$ cat a.ll\n" + f, f, ""},
		"IR before source":    {fence(code) + fence(f), f, ""},
		"what clang reads":    {fence(code) + "`clang -O2 a.c` gives\n" + fence(f), code, "Took the source code"},
		"source in a shell":   {"$ cat a.c\n" + code + "$ clang a.c\nSegmentation fault\n", code, ""},
		"MIR in a shell":      {"$ cat a.mir\n" + mir + "$ llc a.mir\nerror: oops\n", mir, "Took the MIR"},
		"a dump beside":       {fence(f) + fence("# Machine code for function f: IsSSA\nbb.0:\n  RET 0\n"), f, "give it alone"},
		"marks on code lines": {"Like so: ```llvm\n" + strings.TrimSuffix(f, "\n") + "```\n", f, ""},
		"a reply":             {"Someone wrote:\n> define void @f() {\n>   ret void\n> }\nIt is fine.\n", f, ""},
		"a patch in a fence":  {"Add this test:\n" + fence("+define void @f() {\n+  ret void\n+}\n"), f, ""},
		"flags in prose":      {"It is slow with `-mcpu=gfx90a`:\n" + fence(f), f, "no llc or clang command has them: -mcpu=gfx90a"},
		"typography":          {"target triple = “x”\ndeclare &lt;2 x i8&gt; @h()\n", "target triple = \"x\"\ndeclare <2 x i8> @h()\n", "plain quotes"},
	} {
		in := Clean([]byte(tc.paste), nil)
		if !slices.Equal(strings.Fields(in.Text), strings.Fields(tc.code)) || !strings.Contains(strings.Join(in.Notes, "\n"), tc.note) {
			t.Errorf("%s: got the notes %q, and\n%s", name, in.Notes, in.Text)
		}
		if strings.Count(in.Text, "\n") != strings.Count(tc.paste, "\n") {
			t.Errorf("%s: the lines have moved", name)
		}
	}
	for _, text := range []string{f + "@s = constant [9 x i8] c\"$ llc -O1\"\n", code + "char s[] = \"$ clang -O1\";\n", "/// ```\n/// f()\n/// ```\n/*\n```\n*/\n" + code, "define void @h()\nnounwind readnone willreturn\n{\nret void\n}\n", global + f, mir, code, f + "oops\n", "module asm \"\nA line in a string.\n\"\n" + f, "; “quoted” ```\n" + f} {
		if in := Read([]byte(text), nil); in.Notes != nil || in.Text != text && text[0] != ';' {
			t.Errorf("got the notes %q, and\n%s", in.Notes, in.Text)
		}
	}
}

var tests = flag.String("tests", "../../../../shared/llvm-tests", "a folder of LLVM's lit tests")

// A suite's verdicts are llc's only if llc gets the text that it would get from lit.
func TestLitTestsAreLeftAlone(t *testing.T) {
	if _, err := os.Stat(*tests); err != nil {
		t.Skip("there is no folder of lit tests; name one with -tests")
	}
	err := filepath.WalkDir(*tests, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ll", ".mir"}, filepath.Ext(name)) {
			return err
		}
		raw, err := os.ReadFile(name)
		text := plainSpaces(decode(raw))
		if in := Read(raw, nil); strings.Contains(text, "RUN:") && (in.Notes != nil || in.Commands != nil || strings.TrimSpace(in.Text) != strings.TrimSpace(text)) {
			t.Errorf("%s is changed, with the notes %q", name, in.Notes)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Run `llc -O1 a.ll` on:\n```llvm\ndefine i32 @f(ptr %p) #0 comdat !dbg !1 {\n  #dbg_value(ptr %p, !2)\n  %v = load i32, ptr addrspace(1) @g, !tbaa !4\n  call <2 x i8> @h(i32 %v, %T* %p)\n}\n!1 = !{!2}\n```\n")
	f.Add("$ cat a.mir\n  bb.0.entry:\n  liveins: $a\n  %0:gpr = COPY $a\n$ llc \\\n a.mir\nLLVM ERROR: x")
	f.Add("> /* a */\n> int f() {\n> }$ clang a.c\n")
	f.Fuzz(func(t *testing.T, text string) {
		in := Read([]byte(text), nil)
		in.Lacks()
		if lines := strings.Count(decode([]byte(text)), "\n"); in.Kind != Bitcode && strings.Count(in.Text, "\n") < lines {
			t.Errorf("lines are lost:\n%s", in.Text)
		}
	})
}

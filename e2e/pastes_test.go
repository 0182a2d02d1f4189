package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestReportsFragmentsAndRunLinesInThePage(t *testing.T) {
	paste := func(name string) string {
		text, err := os.ReadFile("../compiler/testdata/pastes/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	p := visit(t, serve(t).url)
	p.fill("IR", paste("waitcnt-issue.md"))
	p.sees("#command", "-mcpu=gfx942 -O3")
	p.sees("#notices", "Took the IR from lines 4-27", "command on line 33")
	if !strings.Contains(p.source(), "Built with") {
		t.Errorf("the editor has another text:\n%s", p.source())
	}

	p.drop([]byte(paste("transcript.console")))
	p.sees("#notices", "Cannot select", "Line 5", "is reproduced by LLVM 22")

	// Only the older LLVM fails on this.
	p.drop([]byte("$ cat a.ll\ndefine void @f(ptr captures(none) %p) {\n  ret void\n}\n$ llc -O1 a.ll\nllc: error: llc: a.ll:1:20: error: expected ')' at end of argument list\n"))
	p.sees("#notices", "not reproduced")
	p.click("#notices button", "Use LLVM 19")
	p.sees("#notices", "is reproduced by LLVM 19", "Line 2")

	// The RUN line's sed goes with its flags, and stays when they change.
	const test = "; RUN: sed s/iXLen/i32/g %s | llc -mtriple=riscv32\n; RUN: sed s/iXLen/i64/g %s | llc -mtriple=riscv64 -debug\n" +
		"define iXLen @g(iXLen %a) {\n  %b = mul iXLen %a, %a\n  ret iXLen %b\n}\n"
	p.pickFile(writeFile(t, "test.ll", test))
	p.sees("#command", "riscv32")
	p.choose("RUN line", eval[string](p, `document.querySelectorAll("#runs option")[1].value`))
	p.sees("#notices", "what line 2 makes", "-debug")
	p.stage("asm")
	p.sees("#stage", "__muldi3")
	p.fill("Extra llc flags", "$ build/bin/llc -march=rv64im test.ll -o - | head")
	p.sees("#stage", "mul\ta0, a0, a0")
	if !strings.Contains(p.source(), "iXLen %a") {
		t.Errorf("the editor has another text:\n%s", p.source())
	}
}

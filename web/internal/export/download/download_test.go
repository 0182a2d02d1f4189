package download

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

func compile(t *testing.T, st state.State) (*compiler.Compiler, *scene.Scene) {
	t.Helper()
	c, err := compiler.New(compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	request, _ := st.Request(st.Input)
	result, err := c.Capture(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return c, scene.New(st, scene.Inputs{Latest: result})
}

func TestLitTest(t *testing.T) {
	const body = "define void @f() {\n  ret void\n}\n"
	const checked = "; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s | FileCheck -check-prefix=GFX900 %s\n"
	st := state.Open([]byte(checked + "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n" + body))
	st.Compare = state.Comparison{Against: state.OtherSettings, Other: state.Overrides{Selector: "global"}}
	_, s := compile(t, st)
	file, err := LitTest(s)
	want := "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck -check-prefix=GFX900_2 %s\n" +
		"; RUN: llc -mtriple=amdgcn -mcpu=fiji -global-isel < %s | FileCheck -check-prefix=FIJI-GISEL %s\n" + checked + body
	if err != nil || file.Text != want || file.Name != "f.ll" {
		t.Errorf("got %v, %s:\n%s", err, file.Name, file.Text)
	}
}

func TestALitTestKeepsALineWhoseOutputAnotherChecks(t *testing.T) {
	const test = "; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s -o %t\n; RUN: FileCheck %s < %t\ndefine void @f() {\n  ret void\n}\n"
	_, s := compile(t, state.Open([]byte(test)))
	if file, err := LitTest(s); err != nil || file.Text != test {
		t.Errorf("got %v:\n%s", err, file.Text)
	}
}

func TestALitTestOfMIRIsMIRHoweverTheFlagsSaySo(t *testing.T) {
	const body = "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
	for _, flag := range []string{"", "-x=mir", "-x mir", "--x=mir"} {
		_, s := compile(t, state.Open([]byte("# RUN: llc -mtriple=amdgcn -run-pass=dead-mi-elimination "+flag+" < %s\n"+body)))
		if file, err := LitTest(s); err != nil || file.Name != "f.mir" || !strings.HasPrefix(file.Text, "# RUN: ") {
			t.Errorf("with %q: got %v, %s:\n%s", flag, err, file.Name, file.Text)
		}
	}
}

func TestBitcodeGivesNoLitTest(t *testing.T) {
	c, _ := compile(t, examples.All()[0].State)
	assembler := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(c.Toolchains()[0].Path), "llvm-as"))
	assembler.Stdin = strings.NewReader("define void @f() {\n  ret void\n}\n")
	bitcode, err := assembler.Output()
	if err != nil {
		t.Fatal(err)
	}
	_, s := compile(t, state.Open(bitcode))
	if _, err := LitTest(s); err == nil || !strings.Contains(err.Error(), "llvm-dis") {
		t.Errorf("got %v", err)
	}
}

func TestALitTestHasChangedAttributesInItsIR(t *testing.T) {
	const test = "; RUN: llc -mtriple=amdgcn < %s\ndefine void @f() #0 {\n  ret void\n}\nattributes #0 = { nounwind \"target-cpu\"=\"fiji\" }\n"
	st := state.Open([]byte(test))
	st.Input.More = "-attribute=target-cpu= -attribute=amdgpu-num-vgpr=32"
	_, s := compile(t, st)
	want := "; RUN: llc -mtriple=amdgcn < %s | FileCheck -check-prefix=CHECK %s\n" +
		"define void @f() #0 \"amdgpu-num-vgpr\"=\"32\" {\n  ret void\n}\nattributes #0 = { nounwind }\n"
	if file, err := LitTest(s); err != nil || file.Text != want {
		t.Errorf("got %v:\n%s", err, file.Text)
	}
}

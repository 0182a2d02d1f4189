package download

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/web/internal/examples"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

const callInALoop = `declare i32 @g(i32)
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = call i32 @g(i32 %i)
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}
`

func TestLLCResumesFromEverySavedStageOrAnotherIsOffered(t *testing.T) {
	states := []state.State{examples.All()[1].State, examples.All()[4].State}
	for _, triple := range []string{"x86_64", "aarch64", "wasm32"} {
		states = append(states, state.Open([]byte("; RUN: llc -mtriple="+triple+" < %s\n"+callInALoop)))
	}
	offers := 0
	for _, st := range states {
		c, s := compile(t, st)
		for _, stage := range s.Now.Function.Stages {
			if stage.Kind != capture.KindMIR || stage.Unchanged && !strings.HasPrefix(stage.Name, "greedy") {
				continue
			}
			at := s.At(state.View{Stage: stage.Name})
			file, err := MIR(t.Context(), c.Capture, at)
			if err != nil && at.Resumable != "" {
				offers++
				at = s.At(state.View{Stage: at.Resumable})
				file, err = MIR(t.Context(), c.Capture, at)
			}
			if err != nil {
				t.Errorf("%s, %s: %v", st.Input.Triple, stage.Name, err)
				continue
			}
			llc := exec.CommandContext(t.Context(), c.Toolchains()[0].Path, append(lit.RunLines([]byte(file.Text))[0].Flags, "-x=mir")...)
			llc.Stdin = strings.NewReader(file.Text)
			out, err := llc.CombinedOutput()
			if err != nil || filepath.Ext(file.Name) != ".mir" {
				t.Errorf("%s, %s: %v\n%.500s", st.Input.Triple, file.Name, err, out)
			}
			if isSame := string(out) == s.Latest.Asm; isSame == strings.Contains(file.Text, "is not exactly") {
				t.Errorf("%s, %s: the output is the same: %v, but the file starts\n%.300s", st.Input.Triple, file.Name, isSame, file.Text)
			}
			if opcode := regexp.MustCompile(`\bS_SETREG\w+|\bG_ZEXTLOAD`).FindString(at.Now.Text()); !strings.Contains(file.Text, opcode) {
				t.Errorf("%s has no %s", file.Name, opcode)
			}
		}
	}
	if offers == 0 {
		t.Error("llc resumed even in the midst of register allocation")
	}
}

func TestMIRFromWhichLLCFailsAsTheInputDidIsSaved(t *testing.T) {
	const source = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -global-isel < %s\n" +
		"define i64 @f() {\n  %r = call i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32 128)\n  ret i64 %r\n}\n"
	c, s := compile(t, state.Open([]byte(source)))
	if s.Latest.Failure == nil {
		t.Fatal("the input compiles")
	}
	if file, err := MIR(t.Context(), c.Capture, s.At(state.View{Stage: "legalizer"})); err != nil || !strings.Contains(file.Text, "-start-after=legalizer") {
		t.Errorf("got %v:\n%.200s", err, file.Text)
	}
}

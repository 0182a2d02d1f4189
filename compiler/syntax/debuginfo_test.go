package syntax

import (
	"fmt"
	"testing"
)

func TestDebugInfoOfInstructionsOnSeveralLines(t *testing.T) {
	debug := ReadDebugInfo(`define void @f(i32 %x) personality ptr null !dbg !1 {
  switch i32 %x, label %a [
    i32 0, label %a
  ], !dbg !3
  invoke void @g()
          to label %a unwind label %b, !dbg !4
  br label %a, !dbg !5, !llvm.loop !9
  ret void, !dbg !7
}
!0 = !DIFile(filename: "./a, line: 1\22.c", directory: "/home")
!1 = distinct !DISubprogram(name: "f", linkageName: "_Z1fv", scope: !0, file: !0, line: 10, scopeLine: 11)
!2 = distinct !DILexicalBlock(scope: !1, file: !0, line: 11)
!3 = !DILocation(line: 12, column: 3, scope: !2)
!4 = !DILocation(line: 2, scope: !6, inlinedAt: !3)
!5 = !DILocation(line: 0, scope: !6, inlinedAt: !3)
!6 = distinct !DISubprogram(name: "g", file: !0, line: 2)
!7 = !DILocation(line: 1, scope: !7, inlinedAt: !7)
`)
	for line, want := range map[int]string{1: `[a, line: 1".c:10]`, 2: `[a, line: 1".c:12]`, 3: "[]", 5: `[a, line: 1".c:2 a, line: 1".c:12]`, 7: `[a, line: 1".c:12]`, 8: "[?:1]"} {
		if got := fmt.Sprint(debug.At(line)); got != want {
			t.Errorf("line %d is at %s, want %s", line, got, want)
		}
	}
}

func TestInstructionsWithoutAPlaceBorrowOne(t *testing.T) {
	got := Neighbours(`define void @f(ptr %p) {
  %hoisted = load i32, ptr %p
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %sum, %hoisted
  %after = phi i32 [ %sum, %loop ]
  %alone = freeze i32 poison`, 11, func(line int) bool { return line == 15 })
	if want := "map[12:15 14:15 16:15]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

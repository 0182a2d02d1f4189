package syntax

import (
	"strings"
	"testing"
)

func TestAnOperationBecomesAFunctionWithOtherTypes(t *testing.T) {
	replacements := map[string]string{"i32": "i64", "<4 x float>": "<2 x float>"}
	for line, want := range map[string]string{
		"  %7 = tail call i32 @llvm.a.i32(i32 noundef %x, i32 3, ptr addrspace(1) @g) #4, !dbg !9": "define i64 @f(i64 %p0, ptr addrspace(1) %p1) { " +
			"%result = call i64 @llvm.a.i32(i64 noundef %p0, i32 3, ptr addrspace(1) %p1) ret i64 %result }",
		`%"a b" = fcmp olt <4 x float> %"c d", %i32 ; why`: "define <2 x i1> @f(<2 x float> %p0, <2 x float> %p1) { %result = fcmp olt <2 x float> %p0, %p1 ret <2 x i1> %result }",
		"store i32 %v, ptr %p, align 4":                    "define void @f(i64 %p0, ptr %p1) { store i64 %p0, ptr %p1, align 4 ret void }",
		"%t = trunc i32 %v to i8":                          "define i8 @f(i64 %p0) { %result = trunc i64 %p0 to i8 ret i8 %result }",
		"br label %next":                                   "",
		"":                                                 "",
	} {
		if got := strings.Join(strings.Fields(ReadOperation(line).WithTypes(replacements).Function("f", "")), " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

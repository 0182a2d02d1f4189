package syntax

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const moduleWithSecrets = `; SECRET comment
source_filename = "SECRET.c"
target triple = "x86_64"
module asm "SECRET: nop"
%pair = type { i32, i32 }
%SECRET = type { i8 }
$"p ub" = comdat any
@used = internal addrspace(1) constant [8 x i8] c"SECRET\\;", align 4
@tls = thread_local(initialexec) global ptr @SECRET_fn
@SECRET_key = constant [7 x i8] c"SECRET\"
define internal i32 @callee(i32 %SECRET) #1 { ret i32 77777 }
define linkonce_odr i32 @"p ub"(ptr %p) #0 comdat !dbg !3 { ; SECRET
define:
    #dbg_value(ptr %p, !5, !DIExpression(), !4)
  %q = getelementptr %pair, ptr %p, i32 1 /* SECRET */
  %a = load i32, ptr addrspace(1) @used, !range !6, !tbaa !7, !dbg !4
  %b = call i32 @callee(i32 %a), !dbg !4
  store ptr %q, ptr @tls
  call void asm "; kept", ""()
  %c = call i32 @llvm.ctpop.i32(i32 %b)
  ret i32 %c
} define void @SECRET_fn() { ret void }
declare i32 @llvm.ctpop.i32(i32)
declare void @SECRET_declared()
attributes #0 = { nounwind }
attributes #1 = { "SECRET" }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "SECRET.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pub", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "p", scope: !3)
!6 = !{i32 0, i32 9}
!7 = !{!8, !8, i64 0}
!8 = !{!"SECRET type", !9}
!9 = !{!"root"}
`

func TestExtractFunction(t *testing.T) {
	const want = `target triple = "x86_64"
%pair = type { i32, i32 }
$"p ub" = comdat any
@used = external dso_local addrspace(1) global i8, align 4
@tls = external thread_local(initialexec) global i8
declare dso_local void @callee()
define linkonce_odr i32 @"p ub"(ptr %p) #0 comdat {
define:
  %q = getelementptr %pair, ptr %p, i32 1
  %a = load i32, ptr addrspace(1) @used, !range !6
  %b = call i32 @callee(i32 %a)
  store ptr %q, ptr @tls
  call void asm "; kept", ""()
  %c = call i32 @llvm.ctpop.i32(i32 %b)
  ret i32 %c
}
declare i32 @llvm.ctpop.i32(i32)
attributes #0 = { nounwind }
!6 = !{i32 0, i32 9}
`
	got, lines := ExtractFunction(moduleWithSecrets, "p ub")
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
	if difference := cmp.Diff([]int{3, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 18, 19, 20, 21, 22, 23, 25, 35}, lines); difference != "" {
		t.Error(difference)
	}
	if got, _ := ExtractFunction(moduleWithSecrets, "SECRET_declared"); got != "" {
		t.Errorf("a declaration gives:\n%s", got)
	}
}

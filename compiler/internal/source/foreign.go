package source

import "regexp"

// A Foreign language is one that the explorer does not compile.
type Foreign struct {
	Name   string
	Advice string // how to make IR of it

	signs *regexp.Regexp
}

func making(command string) string { return "Make IR of it with:\n" + command }

func linesLike(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(` + pattern + `)`) }

// The first whose signs a text has counts.
var foreignLanguages = []Foreign{
	{"MLIR", "Lower it to the LLVM dialect with mlir-opt, and then make IR of it with:\nmlir-translate --mlir-to-llvmir input.mlir -o input.ll",
		linesLike(`(func|llvm|gpu|tt)\.func\b|module( @\S+)?( attributes)? \{`)},
	{"Zig", making("zig build-obj -O ReleaseFast -femit-llvm-ir=input.ll -fno-emit-bin input.zig"),
		linesLike(`.*@import\("|export fn \w+\(|(pub )?fn \w+\(.*\) !?[a-z]\w* \{`)},
	{"Rust", making("rustc -O --crate-type=lib --emit=llvm-ir input.rs -o input.ll") + "\nMark each function `pub` and `#[inline(never)]`, or rustc may leave it out.",
		linesLike(`(pub(\(\w+\))? )?(const |async |unsafe |extern "\w+" )*fn \w+\s*[(<]|#!?\[(no_std|no_mangle|feature|inline|derive|unsafe)|use \w+::|impl\b.*\{`)},
	{"Go", making("tinygo build -opt=2 -o input.ll input.go"), linesLike(`package \w+\s*$`)},
	{"Swift", making("swiftc -O -emit-ir input.swift -o input.ll"), linesLike(`(public )?func \w+\s*[(<]|import (Foundation|Swift)\b`)},
	{"Triton", "Run it with TRITON_KERNEL_DUMP=1 and TRITON_DUMP_DIR=DIR, and open the kernel's .llir file from DIR.", linesLike(`@triton\.|import triton\b`)},
	{"Fortran", making("flang -O2 -S -emit-llvm input.f90 -o input.ll"), linesLike(`(?i:subroutine \w+|implicit none|end (program|subroutine|function)\b)`)},
	{"Julia", "Make IR of it with:\ncode_llvm(f, (ARGUMENT_TYPES,); raw=true, dump_module=true)", linesLike(`function \w+!?\(.*\)( where .*)?\s*$|@code_llvm\b`)},
	{"assembly", "The explorer starts from what a compiler reads: give the IR or the source code that this was made from.",
		linesLike(`\.(text|globl|p2align|cfi_startproc|amdgcn_target)\b`)},
}

var signsOfOurs = linesLike(`define .*@.*\(|#\s*include\b`)

// ForeignLanguage returns the language of an input that has been refused, if it is none that is compiled, or else nil.
func (in Input) ForeignLanguage() *Foreign {
	text := in.Text
	if in.Kind == C && in.Report != nil { // A few lines of it have passed for C.
		text += in.Report.Rest
	}
	head := text[:min(len(text), 64<<10)]
	if in.Kind == Bitcode || in.Kind == MIR || signsOfOurs.MatchString(head) {
		return nil
	}
	for i, language := range foreignLanguages {
		// Logs and C may well hold assembly.
		if language.signs.MatchString(head) && (in.Kind == IR || language.Name != "assembly") {
			return &foreignLanguages[i]
		}
	}
	return nil
}

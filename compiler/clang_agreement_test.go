package compiler_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

var allOfClang = flag.Bool("clang.all", false, "compare with clang -S at every level of optimization, and on the slow sources too")

// The comments that name blocks differ, since clang's backend keeps no names. So does HIP's hash of the
// command line, and WebAssembly's list of producers takes the language from debug info. At -O0 clang also
// marks threadIdx and its kin as significant, for uses that are gone from the IR.
var asmComment = regexp.MustCompile(`(?m)(^|[ \t]+)(;|#|//|@) .*|__hip_cuid_\w+|\t\.addrsig_sym (\w+Idx|\w+Dim)$|\.custom_section\.producers(?s:.*?)"processed-by"`)

func withoutComments(asm string) []string {
	return strings.FieldsFunc(asmComment.ReplaceAllString(asm, ""), func(r rune) bool { return r == '\n' })
}

// The oracle gets none of the explorer's debug info, so this also shows that it changes no code.
func TestAgreementWithClang(t *testing.T) {
	const (
		gfx942 = "-x cl --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib "
		libclc = "-Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/amdgcn-amd-amdhsa.bc "
		hip    = "-x hip --cuda-device-only -nogpuinc -nogpulib -isystem internal/clang/include "
	)
	for _, test := range []struct {
		file, llc, clang string
		oracle           string // beside the flags of clang above
		isSlow           bool
	}{
		{file: "../../../web/internal/examples/sgemm.cl", oracle: gfx942 + "-O3"},
		{file: "builtins.cl", llc: "-mcpu=gfx1100 -O2", oracle: gfx942 + libclc + "-mcpu=gfx1100 -O2"},
		{file: "builtins.cl", llc: "-mattr=+xnack", clang: "-cl-fast-relaxed-math", oracle: gfx942 + libclc + "-mcpu=gfx942:xnack+ -O3", isSlow: true},
		{file: "sum.hip", oracle: hip + "--offload-arch=gfx942 -O3"},
		{file: "sum.hip", llc: "-mcpu=gfx1030", clang: "-munsafe-fp-atomics", oracle: hip + "--offload-arch=gfx1030 -O3", isSlow: true},
		{file: "riscv-class.c", oracle: "-x c --target=riscv64 -march=rv64im -mabi=lp64 -O2"},
		{file: "riscv-class.c", llc: "-mattr=+zbb", oracle: "-x c --target=riscv64 -march=rv64im_zbb -mabi=lp64 -O2"},
		{file: "riscv-class.c", llc: "-mtriple=aarch64 -O1", oracle: "-x c --target=aarch64 -O1"},
		{file: "loops.c", oracle: "-x c -O2"},
		{file: "loops.c", clang: "-O0", oracle: "-x c"},
		{file: "loops.c", llc: "-mtriple=x86_64-linux-gnu -mcpu=znver3", clang: "-O3 -ffast-math -fPIC -masm=intel", oracle: "-x c --target=x86_64-linux-gnu -march=znver3"},
		{file: "loops.c", llc: "-mtriple=aarch64-linux-gnu -mcpu=neoverse-v2", clang: "-Os -ffreestanding -ffunction-sections", oracle: "-x c --target=aarch64-linux-gnu -mcpu=neoverse-v2"},
		{file: "loops.c", clang: "--target=thumbv7em-none-eabihf -mcpu=cortex-m7 -Oz", oracle: "-x c"},
		{file: "loops.c", clang: "--target=riscv64 -march=rv64gcv -mcmodel=medany -O3 -ffp-contract=fast", oracle: "-x c"},
		{file: "loops.c", clang: "--target=wasm32 -msimd128 -O2", oracle: "-x c", isSlow: true},
		{file: "loops.c", clang: "--target=powerpc64le-linux-gnu -mcpu=pwr9 -ffreestanding -O2", oracle: "-x c", isSlow: true},
		{file: "loops.c", clang: "--target=arm64-apple-macos14 -ffreestanding -O2", oracle: "-x c", isSlow: true},
		{file: "loops.c", clang: "--target=x86_64-pc-windows-msvc -ffreestanding -O2", oracle: "-x c", isSlow: true},
		{file: "loops.c", clang: "--target=i686-linux-gnu -ffreestanding -fno-pic -O2 -mllvm -unroll-count=2 -mllvm -enable-misched=0", oracle: "-x c", isSlow: true},
		{file: "shapes.cpp", oracle: "-x c++ -O2"},
		{file: "regex.cpp", oracle: "-x c++ -O2", isSlow: true},
	} {
		levels := []string{""}
		if *allOfClang {
			levels = append(levels, " -O0", " -O1", " -O2", " -O3", " -Os")
		} else if test.isSlow {
			continue
		}
		for _, level := range levels {
			t.Run(strings.Join(strings.Fields(filepath.Base(test.file)+" "+test.llc+" "+test.clang+level), " "), func(t *testing.T) {
				text := readText(t, filepath.Join("testdata/source", test.file))
				r := sourceRequest(text, test.llc, test.clang+level)
				if level != "" {
					r = sourceRequest(text, regexp.MustCompile(`-O\d`).ReplaceAllString(test.llc, ""), test.clang+level)
				}
				r.Wanted = capture.Only()
				got := captured(t, shared(t), r, capture.OK)

				clang := exec.CommandContext(t.Context(), "clang-22", strings.Fields(test.oracle+" "+test.clang+level+" -S -o - -")...)
				clang.Stdin = strings.NewReader(text)
				want, err := clang.Output()
				if err != nil {
					t.Fatalf("%v: %v", clang.Args, err)
				}
				if diff := cmp.Diff(withoutComments(string(want)), withoutComments(got.Asm)); diff != "" {
					t.Errorf("clang -S (-) and the explorer (+) differ, with llc %q:\n%.3000s", got.Flags, diff)
				}
			})
		}
	}
}

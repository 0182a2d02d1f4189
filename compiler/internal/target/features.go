package target

import "strings"

// commonFeatures has the features that people flip most, by the start of the architecture's name.
var commonFeatures = map[string]string{
	"amdgcn": `wavefrontsize32 wavefrontsize64 xnack sramecc cumode tgsplit real-true16 packed-fp32-ops
		unaligned-access-mode enable-flat-scratch load-store-opt promote-alloca dpp sdwa mai-insts vopd`,
	"aarch64": "neon sve sve2 sme sme2 fullfp16 bf16 dotprod i8mm lse rcpc cssc",
	"arm":     "neon mve mve.fp vfp4 fullfp16 dsp thumb-mode hwdiv",
	"ppc":     "altivec vsx power9-vector power10-vector mma",
	"riscv":   "m a f d c v zba zbb zbs zicond zfh zvfh",
	"wasm":    "simd128 relaxed-simd bulk-memory atomics tail-call",
	"x86":     "sse4.2 avx avx2 fma avx512f avx512vl avx512bw bmi bmi2 popcnt lzcnt f16c",
}

// CommonFeatures returns the features of a triple's target that people flip most. An LLVM may lack some.
func CommonFeatures(triple string) []string {
	name, _, _ := strings.Cut(triple, "-")
	for start, features := range commonFeatures {
		if strings.HasPrefix(Architecture(name), start) {
			return strings.Fields(features)
		}
	}
	return nil
}

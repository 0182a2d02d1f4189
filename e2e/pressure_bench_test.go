package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// BenchmarkPressure runs `explorer pressure` in turns with llc on sgemm, and on the same kernel with ten copies of its loop.
func BenchmarkPressure(b *testing.B) {
	kernel := func(copies int) program {
		loops := fmt.Sprintf("#pragma unroll\nfor (int copy = 0; copy < %d; copy++) for (int k0 = copy;", copies)
		source := strings.Replace(readFile(b, example("sgemm.cl")), "for (int k0 = 0;", loops, 1)
		p := clangIR(b, "-g0", "-O3", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", writeFile(b, "sgemm.cl", source))
		p.flags = []string{"-mcpu=gfx942"}
		return p
	}
	programs, llc := map[string]program{"sgemm": kernel(1), "larger": kernel(10)}, llvmProgram(b, "llc")
	theirs, ours := map[string][]float64{}, map[string][]float64{}
	for b.Loop() {
		for name, p := range programs {
			theirs[name] = append(theirs[name], cpuSeconds(b, p.command(b, llc, nil)))
			command := exec.CommandContext(b.Context(), binary, slices.Concat([]string{"pressure", p.path}, p.flags)...)
			ours[name] = append(ours[name], cpuSeconds(b, command))
		}
	}
	for name := range programs {
		b.ReportMetric(median(ours[name])/median(theirs[name]), name+"-cpu/llc")
	}
	b.ReportMetric(median(ours["larger"])/median(ours["sgemm"]), "growth")
	b.ReportMetric(median(theirs["larger"])/median(theirs["sgemm"]), "llc-growth")
}

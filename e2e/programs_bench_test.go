package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// A program is IR as a real compiler emits it.
type program struct {
	path  string
	flags []string
}

func emitIR(b *testing.B, compiler string, args ...string) program {
	b.Helper()
	path := filepath.Join(b.TempDir(), "input.ll")
	if out, err := exec.CommandContext(b.Context(), compiler, append(args, "-o", path)...).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", compiler, err, out)
	}
	return program{path: path}
}

func clangIR(b *testing.B, debug string, args ...string) program {
	b.Helper()
	return emitIR(b, "clang-22", append([]string{"-O2", debug, "-S", "-emit-llvm"}, args...)...)
}

// generatedC has that many functions, or one function with that many conditional blocks.
func generatedC(b *testing.B, kind string, count int) string {
	text := "struct S { int a, b; long c; };\nvoid ext(struct S *, int);\n"
	var parts strings.Builder
	for i := range count {
		if kind == "functions" {
			fmt.Fprintf(&parts, "int f%d(struct S *s, int x) { int t = s->a + %[1]d; if (t > x) { s->b = t; ext(s, t); } return t + s->b; }\n", i)
		} else {
			fmt.Fprintf(&parts, "{ int t = s[%d].a + r; if (t > x) { s[%[1]d].b = t; ext(s, t); } r ^= s[%[1]d].b; }\n", i)
		}
	}
	if kind == "functions" {
		return writeFile(b, "input.c", text+parts.String())
	}
	return writeFile(b, "input.c", text+"int f(struct S *s, int x) { int r = 0;\n"+parts.String()+"return r; }\n")
}

// bySize returns a program's functions, from the fewest lines to the most.
func (p program) bySize(b *testing.B) (names []string) {
	lines := map[string]int{}
	for _, rest := range strings.Split(readFile(b, p.path), "\ndefine ")[1:] {
		body, _, _ := strings.Cut(rest, "\n}\n")
		name := syntax.DefinedName(body)
		names, lines[name] = append(names, name), strings.Count(body, "\n")
	}
	slices.SortStableFunc(names, func(x, y string) int { return lines[x] - lines[y] })
	return names
}

// command runs `explorer show` with the options, or llc for nil. The output is discarded.
func (p program) command(b *testing.B, llc string, options []string) *exec.Cmd {
	if options == nil {
		return exec.CommandContext(b.Context(), llc, slices.Concat(p.flags, []string{"-o", "-", p.path})...)
	}
	return exec.CommandContext(b.Context(), binary, slices.Concat([]string{"show"}, options, []string{p.path}, p.flags)...)
}

// cpuSeconds counts the command and every process that it starts.
func cpuSeconds(b *testing.B, cmd *exec.Cmd) float64 {
	timeCommand(b, cmd)
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// peakMB is taken in runs of its own, since sampling slows the command.
func peakMB(b *testing.B, cmd *exec.Cmd) float64 {
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	return samplePeakMB(cmd.Process.Pid, func() {
		if err := cmd.Wait(); err != nil {
			b.Fatal(cmd, err)
		}
	})
}

// measure runs each of the works in turns with llc, and reports the medians of their ratios to it.
func (p program) measure(b *testing.B, works map[string][]string) {
	llc, ratios := llvmProgram(b, "llc"), map[string][]float64{}
	for b.Loop() {
		for unit, cost := range map[string]func(*testing.B, *exec.Cmd) float64{"cpu": cpuSeconds, "MB": peakMB} {
			peer := cost(b, p.command(b, llc, nil))
			ratios["llc-"+unit] = append(ratios["llc-"+unit], peer)
			for name, options := range works {
				name += "-" + unit + "/llc"
				ratios[name] = append(ratios[name], cost(b, p.command(b, llc, options))/peer)
			}
		}
	}
	for name, rounds := range ratios {
		b.ReportMetric(median(rounds), name)
	}
}

var debugInfo = []string{"-g0", "-g"}

func BenchmarkModule(b *testing.B) {
	run := func(name string, make func(b *testing.B) program) {
		b.Run(name, func(b *testing.B) {
			p := make(b)
			functions := p.bySize(b)
			p.measure(b, map[string][]string{
				"show":    {},
				"median":  {"-steps", "-func", functions[len(functions)/2]},
				"largest": {"-steps", "-func", functions[len(functions)-1]},
			})
		})
	}
	for _, debug := range debugInfo {
		run("regex"+debug, func(b *testing.B) program { return clangIR(b, debug, "../compiler/testdata/source/regex.cpp") })
		run("functions"+debug, func(b *testing.B) program { return clangIR(b, debug, generatedC(b, "functions", 1000)) })
	}
	run("word-count-g", func(b *testing.B) program {
		if _, err := exec.LookPath("rustc"); err != nil {
			b.Skip("there is no rustc")
		}
		return emitIR(b, "rustc", "-O", "-g", "--emit=llvm-ir", "testdata/word-count.rs")
	})
	run("bitcasts", func(b *testing.B) program {
		return program{writeFile(b, "input.ll", wideBitcasts()), []string{"-mtriple=amdgcn", "-mcpu=tahiti"}}
	})
}

// wideBitcasts is few lines of IR that become much code: 60 functions that convert between vectors of 960 bits.
func wideBitcasts() string {
	types := []string{"<30 x i32>", "<30 x float>", "<15 x i64>", "<15 x double>", "<60 x i16>", "<60 x half>"}
	var text strings.Builder
	for i := range 72 {
		from, to, double := types[i%6], types[i/6%6], []string{"add", "fadd"}[i%2]
		if from != to {
			fmt.Fprintf(&text, "define %s @f%d(%s %s %%a, i1 %%c) {\n  br i1 %%c, label %%sum, label %%end\nsum:\n  %%b = %s %[3]s %%a, %%a\n  br label %%end\n"+
				"end:\n  %%p = phi %[3]s [ %%a, %%0 ], [ %%b, %%sum ]\n  %%r = bitcast %[3]s %%p to %[1]s\n  ret %[1]s %%r\n}\n", to, i, from, []string{"", "inreg"}[i/36], double)
		}
	}
	return text.String()
}

func BenchmarkLargeFunction(b *testing.B) {
	run := func(name string, make func(b *testing.B) program) {
		b.Run(name, func(b *testing.B) {
			p := make(b)
			functions := p.bySize(b)
			largest := functions[len(functions)-1]
			p.measure(b, map[string][]string{"stages": {"-func", largest, "-stage", "selected"}, "json": {"-func", largest, "-format", "json"}})
		})
	}
	for _, debug := range debugInfo {
		run("sgemm"+debug, func(b *testing.B) program {
			p := clangIR(b, debug, "-O3", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", example("sgemm.cl"))
			p.flags = []string{"-mcpu=gfx942"}
			return p
		})
		run("blocks"+debug, func(b *testing.B) program { return clangIR(b, debug, generatedC(b, "blocks", 500)) })
	}
}

// BenchmarkGrowth captures one function with its steps and lineage, in a program and in one of ten times the size.
func BenchmarkGrowth(b *testing.B) {
	for _, debug := range debugInfo {
		for _, grown := range []struct {
			kind, function string
			count          int
		}{{"functions", "f0", 1000}, {"blocks", "f", 500}} {
			b.Run(grown.kind+debug, func(b *testing.B) {
				small, large := clangIR(b, debug, generatedC(b, grown.kind, grown.count/10)), clangIR(b, debug, generatedC(b, grown.kind, grown.count))
				llc := llvmProgram(b, "llc")
				growth := func(options ...string) float64 {
					return cpuSeconds(b, large.command(b, llc, options)) / cpuSeconds(b, small.command(b, llc, options))
				}
				var theirs, stages, steps []float64
				for b.Loop() {
					theirs = append(theirs, growth())
					stages = append(stages, growth("-func", grown.function, "-stage", "selected"))
					steps = append(steps, growth("-func", grown.function, "-steps"))
				}
				b.ReportMetric(median(theirs), "llc-growth")
				b.ReportMetric(median(stages)/median(theirs), "stages/llc")
				b.ReportMetric(median(steps)/median(theirs), "steps/llc")
			})
		}
	}
}

package probe_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

var namesInput = flag.String("names.input", "", "a file of IR for BenchmarkFunctionNames, and after it perhaps a comma and the one function to capture")

// BenchmarkFunctionNames compares the CPU time of detailed compiles with and without stacks, and so names and the
// steps of machine passes. Each round starts a probe, so reading its symbols counts as it does for a command.
func BenchmarkFunctionNames(b *testing.B) {
	llvm, err1 := toolchain.Resolve("22")
	cache, err2 := os.UserCacheDir()
	paths, err3 := filepath.Glob("../../../web/internal/examples/*.ll")
	if err := errors.Join(err1, err2, err3); err != nil {
		b.Fatal(err)
	}
	var wanted capture.Wanted
	if path, function, isOne := strings.Cut(*namesInput, ","); isOne {
		paths, wanted = []string{path}, capture.Only(function)
	} else if path != "" {
		paths = []string{path}
	}
	var jobs []backend.Job
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		jobs = append(jobs, backend.Job{Source: source, Flags: append(lit.RunLines(source), lit.RunLine{})[0].Flags, Wanted: wanted, Detailed: true})
	}
	round := func(withoutReasons bool) float64 {
		start := cpuTime(b)
		p := probe.New(probe.Config{
			Toolchain: llvm, CacheDir: filepath.Join(cache, "isel-explorer"), Progress: func(string) {},
			Limits: backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 256 << 20},
		})
		hasNames := false
		for _, job := range jobs {
			job.WithoutReasons = withoutReasons
			c, err := p.CaptureJob(b.Context(), job)
			if err != nil || c.PassedLimit() {
				b.Fatal(err, c)
			}
			hasNames = hasNames || slices.ContainsFunc(c.Functions, func(f *capture.Function) bool { return f.Frames != nil })
		}
		if hasNames == withoutReasons {
			b.Fatalf("has names: %t", hasNames)
		}
		p.Close() // A process's time counts once it has been waited for.
		return (cpuTime(b) - start).Seconds()
	}
	round(false) // It may build the probe.
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, round(false)/round(true))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "with/without")
}

func cpuTime(b *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

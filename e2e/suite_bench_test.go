package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

func cpuOf(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// BenchmarkSuite compares a run with a cold cache, causes included, with both llc's on the same lines and cores.
func BenchmarkSuite(b *testing.B) {
	paths := sampleOfTests(b, 60)
	for _, c := range suiteCases {
		b.Run(c.name, func(b *testing.B) {
			var cpu, clock []float64
			for b.Loop() {
				ours, start := c.command(b, paths), time.Now()
				runs, _ := runSuite(b, ours)
				ourTime, commands := time.Since(start), c.llcCommands(b, runs)
				start = time.Now()
				onEveryCore(len(runs), func(i int) {
					for _, cmd := range commands[i] {
						_ = cmd.Run() // Some tests are meant to fail.
					}
				})
				clock = append(clock, ourTime.Seconds()/time.Since(start).Seconds())
				theirs, changed := 0.0, 0.0
				for i, run := range runs {
					theirs += cpuOf(commands[i][0]) + cpuOf(commands[i][1])
					if run.Verdict == suite.Changed {
						changed++
					}
				}
				cpu = append(cpu, cpuOf(ours)/theirs)
				b.ReportMetric(float64(len(runs)), "lines")
				b.ReportMetric(changed, "changed")
				b.ReportMetric(theirs, "llc-seconds")
			}
			b.ReportMetric(median(cpu), "cpu/llc")
			b.ReportMetric(median(clock), "clock/llc")
		})
	}
}

// BenchmarkSuiteMemory takes the peak for copies of the same tests, in which most functions change.
// The cache is warm, so that it is the reports that are measured and not the largest compile.
func BenchmarkSuiteMemory(b *testing.B) {
	paths, cache := sampleOfTests(b, 10), b.TempDir()
	peak := func(copies int) float64 {
		dir := b.TempDir()
		for i := range copies * len(paths) {
			path := paths[i%len(paths)]
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, filepath.Ext(path))), []byte(readFile(b, path)), 0o600); err != nil {
				b.Fatal(err)
			}
		}
		cmd := exec.CommandContext(b.Context(), binary, "suite", "-cache", cache, "-format", "html", "-llvm", "19", "-llvm-b", "22", dir)
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		return samplePeakMB(cmd.Process.Pid, func() {
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
				b.Fatal(err)
			}
		})
	}
	peak(1) // fills the cache
	for b.Loop() {
		b.ReportMetric(peak(50), "500-files-MB")
		b.ReportMetric(peak(500), "5000-files-MB")
	}
}

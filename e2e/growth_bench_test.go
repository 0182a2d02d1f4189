package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// manyFunctions repeats the function of fdiv-denormals.ll.
func manyFunctions(b *testing.B, count int) string {
	source := readFile(b, example("fdiv-denormals.ll"))
	_, rest, _ := strings.Cut(source, "\ndefine ")
	function, _, _ := strings.Cut(rest, "\n}\n")
	var text strings.Builder
	for i := 1; i < count; i++ {
		fmt.Fprintf(&text, "define %s\n}\n", strings.Replace(function, "@", fmt.Sprintf("@copy%d_", i), 1))
	}
	return source + text.String()
}

// growing lists inputs, each beside one of ten times its size. A lane is about 22 nodes.
func growing(b *testing.B) [][2]job {
	return [][2]job{
		{jobOf("functions", manyFunctions(b, 50)), jobOf("functions", manyFunctions(b, 500))},
		{jobOf("blocks", manyBlocks(100)), jobOf("blocks", manyBlocks(1000))},
		{jobOf("nodes", wideDivision(b, 48)), jobOf("nodes", wideDivision(b, 480))},
	}
}

// familyMB is the memory of a process and all that it has started.
func familyMB(pid int) float64 {
	size := pssKB(pid)
	for _, processes := range descendants(pid) {
		for _, p := range processes {
			size += pssKB(p.pid)
		}
	}
	return float64(size) / 1024
}

// peakMB samples a family's memory during some work, which that slows.
func peakMB(pid int, work func()) float64 {
	done, result := make(chan struct{}), make(chan float64, 1)
	go func() {
		for peak := 0.0; ; {
			peak = max(peak, familyMB(pid))
			select {
			case <-done:
				result <- peak
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	return <-result
}

func BenchmarkGrowth(b *testing.B) {
	llc := llvmProgram(b, "llc")
	for _, pair := range growing(b) {
		b.Run(pair[0].name, func(b *testing.B) {
			var ours, theirs [2]float64
			for size, j := range pair {
				s := warmServer(b)
				ours[size] = peakMB(s.cmd.Process.Pid, func() { timeCapture(b, s, j) })
				s.kill()
				cmd := llcCommand(b, llc, j)
				if err := cmd.Start(); err != nil {
					b.Fatal(err)
				}
				theirs[size] = peakMB(cmd.Process.Pid, func() { _ = cmd.Wait() }) // The timed runs check its status.
			}
			s, t := warmServer(b), timings{}
			for b.Loop() {
				for size, name := range []string{"small", "large"} {
					t.add(name, timeCapture(b, s, pair[size]))
					t.add("llc-"+name, timeCommand(b, llcCommand(b, llc, pair[size])))
				}
			}
			t.report(b, "large", "small")
			t.report(b, "llc-large", "llc-small")
			b.ReportMetric(ours[1], "large-MB")
			b.ReportMetric(ours[1]/ours[0], "MB-growth")
			b.ReportMetric(theirs[1], "llc-large-MB")
			b.ReportMetric(theirs[1]/theirs[0], "llc-MB-growth")
		})
	}
}

func BenchmarkIdleMemory(b *testing.B) {
	s := serve(b, example("fdiv-denormals.ll"))
	visit(b, s.url).stage("legalized")
	opened, rested := familyMB(s.cmd.Process.Pid), 0.0
	for b.Loop() {
		for _, pair := range growing(b) {
			timeCapture(b, s, pair[1])
			time.Sleep(5 * time.Second)
			rested = max(rested, familyMB(s.cmd.Process.Pid))
		}
	}
	b.ReportMetric(opened, "opened-MB")
	b.ReportMetric(rested, "after-large-MB")
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var sizes = [2]string{"small", "large"}

// growing lists inputs in each size. The large is ten times the small, and a lane is 17 nodes.
func growing(b *testing.B) (inputs [][2]job) {
	for _, kind := range []struct {
		name   string
		small  int
		source func(size int) string
	}{
		{"functions", 50, func(size int) string { return manyFunctions(b, size) }},
		{"blocks", 100, manyBlocks},
		{"nodes", 60, func(size int) string { return wideDivision(b, size) }},
	} {
		inputs = append(inputs, [2]job{jobOf(kind.name, kind.source(kind.small)), jobOf(kind.name, kind.source(10*kind.small))})
	}
	return inputs
}

// reportGrowth gives the large cost, and its ratio to the small.
func reportGrowth(b *testing.B, name string, cost [2]float64) {
	b.ReportMetric(cost[1], name)
	b.ReportMetric(cost[1]/cost[0], name+"-growth")
}

// reportTimeGrowth compares the sizes round by round, because a shared machine's speed drifts.
func reportTimeGrowth(b *testing.B, name string, t timings) {
	var ratios []float64
	for round, small := range t[name+sizes[0]] {
		ratios = append(ratios, t[name+sizes[1]][round].Seconds()/small.Seconds())
	}
	b.ReportMetric(1000*t.median(name+sizes[1]), name)
	b.ReportMetric(median(ratios), name+"-growth")
}

// family lists a process and all that it has started, parents first. It is quick enough to catch a small compile.
func family(pid int) []int {
	members := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, path := range lists {
		list, _ := os.ReadFile(path) // The thread may have ended.
		for word := range strings.FieldsSeq(string(list)) {
			child, _ := strconv.Atoi(word)
			members = append(members, family(child)...)
		}
	}
	return members
}

// familyMB reads parents first. A child that ends leaves them its share of their pages, which would count twice.
func familyMB(pid int) float64 {
	size := 0
	for _, member := range family(pid) {
		size += pssKB(member)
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

// blank is an empty function with the job's flags.
func blank(j job) string {
	runLine, _, _ := strings.Cut(j.source, "\n")
	return runLine + "\ndefine void @f() { ret void }\n"
}

// pageFor opens a blank page. Like llc, it compares nothing.
func pageFor(b *testing.B, j job) (*server, *tab) {
	s := serve(b, writeFile(b, "input.ll", blank(j)))
	p := visit(b, s.url)
	p.choose("Diff against", "none")
	return s, p
}

// paintedJob times the pasting of an input into a blank page, until the stage in view is painted, and until all is.
func (p *tab) paintedJob(j job, round int) (picture, whole time.Duration) {
	eval[any](p, `new MutationObserver((_, watcher) => {
		watcher.disconnect();
		requestAnimationFrame(() => setTimeout(() => window.pictured = performance.now() - began));
	}).observe(canvas, {childList: true, subtree: true})`)
	whole = p.paintedEdit(variant(j.source, round))
	p.sees("#status .outcome", "ok")
	return time.Duration(eval[float64](p, `pictured`) * float64(time.Millisecond)), whole
}

// medianPeaksMB gives the job to new servers, and to llc, in turns.
func medianPeaksMB(b *testing.B, llc string, j job) (ours, theirs float64) {
	const rounds = 7
	var servers, llcs []float64
	for range rounds {
		s, p := pageFor(b, j)
		servers = append(servers, peakMB(s.cmd.Process.Pid, func() { p.paintedJob(j, 0) }))
		s.kill()
		cmd := llcCommand(b, llc, j)
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		llcs = append(llcs, peakMB(cmd.Process.Pid, func() { _ = cmd.Wait() })) // The timed runs check its status.
	}
	return median(servers), median(llcs)
}

func BenchmarkGrowth(b *testing.B) {
	llc := llvmProgram(b, "llc")
	for _, jobs := range growing(b) {
		b.Run(jobs[0].name, func(b *testing.B) {
			var ours, theirs [2]float64
			for size, j := range jobs {
				ours[size], theirs[size] = medianPeaksMB(b, llc, j)
			}
			_, p := pageFor(b, jobs[0])
			t := timings{}
			for round := 0; b.Loop(); round++ {
				for size, j := range jobs {
					picture, whole := p.paintedJob(j, 2*round+size)
					t.add("picture-ms"+sizes[size], picture)
					t.add("whole-ms"+sizes[size], whole)
					p.paintedEdit(blank(j))
					time.Sleep(400 * time.Millisecond) // for the server's work ahead, which would slow llc
					t.add("llc-ms"+sizes[size], timeCommand(b, llcCommand(b, llc, j)))
				}
			}
			for _, name := range []string{"picture-ms", "whole-ms", "llc-ms"} {
				reportTimeGrowth(b, name, t)
			}
			reportGrowth(b, "MB", ours)
			reportGrowth(b, "llc-MB", theirs)
		})
	}
}

func BenchmarkIdleMemory(b *testing.B) {
	s := serve(b, example("fdiv-denormals.ll"))
	visit(b, s.url).stage("legalized")
	opened, rested := familyMB(s.cmd.Process.Pid), 0.0
	for b.Loop() {
		for _, jobs := range growing(b) {
			timeCapture(b, s, jobs[1])
			time.Sleep(5 * time.Second)
			rested = max(rested, familyMB(s.cmd.Process.Pid))
		}
	}
	b.ReportMetric(opened, "opened-MB")
	b.ReportMetric(rested, "after-large-MB")
}

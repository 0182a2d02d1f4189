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

// samplePeakMB samples a family's memory during some work, which that slows.
func samplePeakMB(pid int, work func()) float64 {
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

func BenchmarkIdleMemory(b *testing.B) {
	s := serve(b, example("fdiv-denormals.ll"))
	visit(b, s.url).stage("legalized")
	opened, rested := familyMB(s.cmd.Process.Pid), 0.0
	for b.Loop() {
		for _, source := range []string{manyFunctions(b, 500), manyBlocks(1000), wideDivision(b, 600)} {
			timeCapture(b, s, jobOf("large", source))
			time.Sleep(5 * time.Second)
			rested = max(rested, familyMB(s.cmd.Process.Pid))
		}
	}
	b.ReportMetric(opened, "opened-MB")
	b.ReportMetric(rested, "after-large-MB")
}

package compare_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// BenchmarkCompare sets comparing against capturing the two sides in the same run.
func BenchmarkCompare(b *testing.B) {
	const settings = "22 -mtriple=riscv64 -mattr=+m"
	compile(b, source(b, "riscv-zbb-extra-shift"), settings) // starts the probe
	for _, length := range []int{1240, 13700} {
		text := randomFunction(rand.New(rand.NewPCG(1, 1)), 1, length)
		half := len(text) / 2
		start := time.Now()
		x, y := compile(b, text, settings), compile(b, text[:half]+strings.Replace(text[half:], " mul ", " sub ", 5), settings)
		capturing := time.Since(start)
		if x.Status != capture.OK || y.Status != capture.OK {
			b.Fatal(x.Failure, y.Failure)
		}
		selected := func(c *capture.Capture) *capture.DAG { return c.Functions[0].Stage(capture.Selected).DAG(0) }
		run := func(name string, differs func() bool) {
			b.Run(fmt.Sprintf("%s/%d-nodes", name, len(selected(x).Nodes)), func(b *testing.B) {
				for b.Loop() {
					if !differs() {
						b.Fatal("the edit was not found")
					}
				}
				b.ReportMetric(100*float64(b.Elapsed())/float64(b.N)/float64(capturing), "%-of-capture")
			})
		}
		run("DAGs", func() bool { return compare.DAGs(selected(x), selected(y)).Differs() })
		run("Captures", func() bool { return compare.Captures(x, y, compare.Options{}).Differs })
	}
}

package e2e

import (
	"strings"
	"testing"
)

func TestAFailureAndADifferenceReduceAndTheOriginalStays(t *testing.T) {
	s := serve(t, writeFile(t, "fails.ll", `; RUN: llc -mtriple=wasm32 -O1 < %s
; A remark that does not matter.
define i32 @f(ptr %p) {
  %r = call i32 @llvm.wasm.memory.atomic.notify(ptr %p, i32 1)
  ret i32 %r
}
`))
	p := visit(t, s.url)
	original := p.source()
	p.click("#why button", "Reduce")
	p.sees("#reduction", "Cannot select: intrinsic %llvm.wasm.memory.atomic.notify")
	// A reduction has the lowest priority, so beside the other tests it may not come far.
	const stop = `document.querySelector("#reduction button[data-do=reduce]")?.click()`
	eval[any](p, stop)
	p.click("#reduction label", "Report")
	p.sees("#reduced-report", "$ llc -mtriple=wasm32", "**affected**")
	p.until(`document.querySelector("#reduced-report").checkVisibility()`)
	p.sees("#reduced-test", "not --crash llc")
	address := eval[string](p, `document.querySelector("#reduction a").href`)
	p.click("dialog[open] button", "Close")
	if p.source() != original {
		t.Errorf("the editor now has:\n%s", p.source())
	}

	p.click("#why .fix", "+atomics")
	p.click(diffRegion+" button", "Reduce")
	p.sees("#reduction", "with -mattr=+atomics, it compiles")
	p.sees("#reduce-choices option", "the instruction memory.atomic.notify")
	eval[any](p, stop)
	p.sees("#reduced-test", "-check-prefix=B")

	opened := visit(t, address)
	opened.sees("#why", "cannot select llvm.wasm.memory.atomic.notify")
	if reduced := opened.source(); !strings.Contains(reduced, "@f(") || strings.Contains(reduced, "A remark") {
		t.Errorf("the result opens as:\n%s", reduced)
	}
}

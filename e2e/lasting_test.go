package e2e

import (
	"slices"
	"strings"
	"testing"
)

const threeFunctions = `; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s
define amdgpu_kernel void @store(ptr addrspace(1) %p, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  ret void
}
define void @idle() {
  ret void
}
define float @rem(float %a, float %b) {
  %r = frem nnan ninf float %a, %b
  ret float %r
}
`

func TestFromTheLastingDifferenceToItsCause(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "three.ll", threeFunctions)).url)
	p.choose("LLVM", "19")
	p.choose("LLVM", "22")
	p.sees(".verdict", "First difference: initial", "Lasting difference: si-insert-waitcnts", "-1 S_SENDMSG")

	p.click("[data-do=functions]")
	rows := func(want ...string) {
		t.Helper()
		if got := strings.Fields(p.text("#function-table tbody tr:not([hidden]) th")); !slices.Equal(got, want) {
			t.Fatalf("the table has %v, want %v", got, want)
		}
	}
	p.click("#function-table thead button", "instructions")
	rows("@rem", "@idle", "@store")
	p.click("#function-table thead button", "instructions")
	rows("@store", "@idle", "@rem")
	p.click("#function-table thead button", "Function")
	rows("@idle", "@rem", "@store")
	p.audit("the table of functions")
	p.fill("Filter the table of functions", "sendmsg")
	rows("@store")
	p.click("#function-table tbody button", "si-insert-waitcnts")
	p.sees(diffRegion+" .removed", "S_SENDMSG")

	p.click("[data-do=continue]", "from here")
	p.sees(diffRegion, "the MIR that LLVM 19", "after si-insert-waitcnts", "the same instructions")
	p.sees("#command", "-start-after=si-insert-waitcnts")
	p.sees("#canvas", "s_sendmsg") // which LLVM 22 would not have made
	eval[bool](p, `(history.back(), true)`)
	p.sees(".verdict", "Lasting difference: si-insert-waitcnts")
}

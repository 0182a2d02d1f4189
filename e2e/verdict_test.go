package e2e

import (
	"strings"
	"testing"
)

func TestAChangeOutsideTheOnlyFunctionIsShown(t *testing.T) {
	const source = "@g = global i32 1111\ndefine i32 @f() {\n %v = load i32, ptr @g\n ret i32 %v\n}\n"
	flags := []string{"-mtriple=x86_64"}
	link := serve(t).link(t, map[string]any{
		"source": strings.Replace(source, "1111", "2222", 1), "flags": flags, "base": map[string]any{"source": source, "flags": flags},
	})
	for _, p := range append(panelAndFile(t, link), visit(t, link)) {
		p.sees(".verdict", "First difference: asm", "The instructions are the same")
		p.sees("details.data[open] .removed", "1111")
		p.sees("details.data[open] .added", "2222")
	}
}

func TestARemovedFunctionIsBlamedOnItsSide(t *testing.T) {
	const source = "define void @f() \"target-features\"=\"+gfx11-insts\" {\n ret void\n}\n"
	keeps, removes := []string{"-mtriple=amdgcn", "-mcpu=gfx1100"}, []string{"-mtriple=amdgcn", "-mcpu=gfx900"}
	s := serve(t)
	for side, flags := range map[string][2][]string{"this side": {removes, keeps}, "the base": {keeps, removes}} {
		link := s.link(t, map[string]any{"source": source, "flags": flags[0], "base": map[string]any{"flags": flags[1]}})
		visit(t, link).sees(".verdict", "where "+side+" removes the function")
	}
}

func TestARegisterLightsThoseThatOverlapIt(t *testing.T) {
	const source = `; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s
define float @f(ptr addrspace(1) %p) {
  %v = load <2 x float>, ptr addrspace(1) %p
  %a = extractelement <2 x float> %v, i32 0
  %b = extractelement <2 x float> %v, i32 1
  %r = fmul float %a, %b
  ret float %r
}`
	p := visit(t, serve(t, writeFile(t, "pair.ll", source)).url)
	p.stage("asm")
	p.click("#canvas .tok-value", "v1")
	p.sees("#canvas .chunk > .selected", "global_load_dwordx2")
	p.sees("#canvas .chunk > .related", "v_mul_f32")
	p.sees("#canvas .tok-value.selected", "v[0:1]")
	p.sees(inspectorRegion+" .mentions:first-of-type", "global_load_dwordx2")
	p.lacks(inspectorRegion+" .mentions:first-of-type", "v_mul_f32")
}

package e2e

import "testing"

const fusing = `; RUN: llc -mtriple=x86_64 -mattr=+fma < %s
define float @f(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, %c
  ret float %sum
}
`

func TestTheDivisionNamesItsLoweringAndALinkKeepsIt(t *testing.T) {
	p := visit(t, serve(t, example("fdiv-denormals.ll")).url)
	p.stage("legalized")
	p.click("#stepping")
	p.fill("Find steps by opcode or function", "lowerfdiv")
	p.sees("[role=option][aria-selected=true]", "fdiv", "SITargetLowering::LowerFDIV32")

	p = visit(t, p.share())
	p.sees(".step-code", "SITargetLowering::LowerFDIV32")
	p.click(".call-stack summary")
	p.sees(".call-stack[open]", "SelectionDAGLegalize::LegalizeOp")

	p.stage("si-fold-operands")
	p.sees("#steps", "S_SETREG_IMM32_B32", "SIFoldOperandsImpl::")
}

func TestAFusionNamesItsCombineAndIsWhereTwoCompilesPart(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "fusing.ll", fusing)).url)
	p.stage("combined")
	p.click("#stepping")
	p.sees("#steps", "DAGCombiner::visitFADDForFMACombine")

	p.click("#stepping")
	p.flip("fma")
	p.sees(".parting", "fadd → fma", "DAGCombiner::visitFADDForFMACombine", "takes no such step")
	p = visit(t, p.share())
	p.sees(".parting", "DAGCombiner::visitFADDForFMACombine")
}

func TestAFailureShowsItsStack(t *testing.T) {
	p := visit(t, serve(t, example("sendmsg-rtn.ll")).url)
	p.choose("Processor", "fiji")
	p.sees("#notices", "In SelectionDAGISel::CannotYetSelect during step")
	p.click("#notices summary", "LLVM failed")
	p.click("#notices summary", "Call stack")
	p.sees("#notices .call-stack[open]", "SelectionDAGISel::DoInstructionSelection")
}

package assemble

import (
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// takePressureEvent returns false for an event that is not about registers or occupancy.
func (a *Assembler) takePressureEvent(event report.Event) bool {
	switch e := event.(type) {
	case report.LiveRanges:
		f := a.functions[e.Function]
		stage := f.stageOf(a.pass)
		if a.pass == nil {
			stage = f.Stages[len(f.Stages)-1]
		}
		stage.LiveRanges = liveRangesOf(e, e.IsAllocated || slices.ContainsFunc(f.Stages, assignsRegisters))
	case report.WaveLimits:
		a.functions[e.Function].WaveLimits = &e.WaveLimits
	default:
		return false
	}
	return true
}

// assignsRegisters reports whether a pass puts physical registers in the place of virtual ones, in either pass manager's spelling.
func assignsRegisters(s *capture.Stage) bool {
	return strings.HasPrefix(s.Name, "virtregrewriter") || strings.HasPrefix(s.Name, "virt-reg-rewriter") || strings.HasPrefix(s.Name, "regallocfast")
}

// liveRangesOf counts as LLVM's trackers do: until a kind is allocated, only its virtual registers.
// A target may allocate one kind after another.
func liveRangesOf(e report.LiveRanges, hasAllocatorRun bool) *capture.LiveRanges {
	files := append(e.Files, report.RegisterFile{RegisterKind: capture.RegisterKind{Name: capture.Unassigned}})
	hasVirtual, isUsed := make([]bool, len(files)), make([]bool, len(files))
	for _, r := range e.Registers {
		hasVirtual[r.Kind] = hasVirtual[r.Kind] || r.Name[0] == '%'
	}
	ranges := &capture.LiveRanges{Instructions: e.Instructions, Blocks: e.Blocks}
	ranges.Registers = slices.DeleteFunc(e.Registers, func(r capture.LiveRegister) bool {
		return r.Segments == nil || r.Name[0] != '%' && (!hasAllocatorRun || hasVirtual[r.Kind])
	})
	for _, r := range ranges.Registers {
		isUsed[r.Kind] = true
	}
	kindOf := make([]int, len(files))
	for i, file := range files {
		kindOf[i] = len(ranges.Kinds)
		if file.IsWellKnown || isUsed[i] {
			ranges.Kinds = append(ranges.Kinds, file.RegisterKind)
		}
	}
	for i := range ranges.Registers {
		ranges.Registers[i].Kind = kindOf[ranges.Registers[i].Kind]
	}
	return ranges
}

package report

import "github.com/isel-explorer/isel-explorer/compiler/capture"

// Events of registers and occupancy.
type (
	// LiveRanges are those of a function's latest text. They have both its virtual and its physical
	// registers, and a register whose Kind is past the last has none.
	LiveRanges struct {
		Function     int
		IsAllocated  bool // LLVM says that no virtual register is left
		Instructions int
		Files        []RegisterFile
		Blocks       []capture.LiveBlock
		Registers    []capture.LiveRegister
	}
	// A RegisterFile that is not well known goes by the name of a register class.
	RegisterFile struct {
		capture.RegisterKind
		IsWellKnown bool
	}
	// WaveLimits are reported once for each wanted kernel.
	WaveLimits struct {
		Function int
		capture.WaveLimits
	}
)

// pressureEvent returns nil for the tag of another event.
func (r *Reader) pressureEvent(tag byte) Event {
	small := func() int32 { return int32(r.number()) }
	switch tag {
	case 0xc0:
		segment := func() [3]int32 { return [3]int32{small(), small(), small()} }
		return LiveRanges{
			r.number(), r.flag(), r.number(),
			list(r, func() RegisterFile {
				return RegisterFile{capture.RegisterKind{Name: r.word(), Limit: r.number()}, r.flag()}
			}),
			list(r, func() capture.LiveBlock { return capture.LiveBlock{End: r.number(), Successors: r.numbers()} }),
			list(r, func() capture.LiveRegister {
				return capture.LiveRegister{Name: r.word(), Kind: r.number(), Segments: list(r, segment), Defs: list(r, small), Uses: list(r, small)}
			}),
		}
	case 0xc1:
		step := func() capture.WaveStep { return capture.WaveStep{Most: r.number(), Waves: r.number()} }
		return WaveLimits{r.number(), capture.WaveLimits{
			Processor: r.number(), WorkGroup: r.number(), Attribute: r.number(), VGPRs: list(r, step), SGPRs: list(r, step), LDS: list(r, step),
		}}
	}
	return nil
}

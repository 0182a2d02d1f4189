package capture

import (
	"slices"
	"unsafe"
)

// LiveRanges say where the registers of a machine stage are live. The package pressure reads them.
//
// They number the stage's instructions from 0, in the order of the text.
// Instruction N reads in slot 2N, and writes in slot 2N+1.
type LiveRanges struct {
	Instructions int            `json:"instructions"` // without those that never become code, such as DBG_VALUE and KILL
	Kinds        []RegisterKind `json:"kinds"`
	Blocks       []LiveBlock    `json:"blocks"`
	Registers    []LiveRegister `json:"registers"` // of each kind, the virtual ones until it is allocated, and then the physical
}

// Unassigned is the kind of the virtual registers that have neither a register class nor a bank yet. Each counts as one.
const Unassigned = "unassigned"

// A RegisterKind is one of the target's register files.
type RegisterKind struct {
	Name  string `json:"name"`            // "VGPR", "GPR"
	Limit int    `json:"limit,omitempty"` // how many the allocator may use; 0 if not known
}

// A LiveBlock is a machine block, which starts where the one before it ends.
type LiveBlock struct {
	End        int   `json:"end"`                  // one past its last instruction
	Successors []int `json:"successors,omitempty"` // indexes into Blocks
}

// A LiveRegister is a virtual register, or one register of a file.
type LiveRegister struct {
	Name     string     `json:"name"` // as MIR spells it
	Kind     int        `json:"kind"` // index into Kinds
	Segments [][3]int32 `json:"live"` // in order: the first slot, the last, and how many registers of its kind it takes there
	Defs     []int32    `json:"defs,omitempty"`
	Uses     []int32    `json:"uses,omitempty"`
}

func (l *LiveRanges) size() (size int) {
	if l == nil {
		return 0
	}
	for _, r := range l.Registers {
		size += int(unsafe.Sizeof(r)) + 12*len(r.Segments) + 4*(len(r.Defs)+len(r.Uses))
	}
	return size + 48*(len(l.Kinds)+len(l.Blocks))
}

// WaveLimits say how many waves of an AMDGPU kernel or shader fit on one SIMD, by each thing that may limit them.
type WaveLimits struct {
	Processor int        `json:"processor"`
	WorkGroup int        `json:"work_group"`          // with its work-group size
	Attribute int        `json:"attribute,omitempty"` // the maximum of its "amdgpu-waves-per-eu"
	VGPRs     []WaveStep `json:"vgprs"`               // most waves first
	SGPRs     []WaveStep `json:"sgprs"`
	LDS       []WaveStep `json:"lds"`
}

// A WaveStep is the most registers or bytes with which so many waves fit.
type WaveStep struct {
	Most  int `json:"most"`
	Waves int `json:"waves"`
}

// WithLiveRanges returns c with the live ranges of a detailed compile of the same input, and none of its other details.
// A stage takes them only if it has the same text there.
func (c *Capture) WithLiveRanges(detailed *Capture) *Capture {
	merged := new(*c)
	merged.Functions = slices.Clone(c.Functions)
	for i, f := range c.Functions {
		more := detailed.Function(f.Name)
		if more == nil || !more.Detailed || more.Assembly() != f.Assembly() {
			continue
		}
		merged.Functions[i] = new(*f)
		stages := slices.Clone(f.Stages)
		for j, stage := range stages {
			if same := more.Stage(stage.Name); same != nil && same.Text == stage.Text && (same.LiveRanges != nil || same.Kind == KindAsm) {
				stages[j] = new(*stage)
				stages[j].IDs, stages[j].LiveRanges = same.IDs, same.LiveRanges
			}
		}
		merged.Functions[i].Stages = stages
	}
	return merged
}

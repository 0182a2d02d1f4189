package capture

import (
	"slices"
	"strings"
	"unsafe"
)

// A Schedule is what one scheduling pass did to a function.
type Schedule struct {
	Stage   string    `json:"stage"`
	Regions []*Region `json:"regions"` // in the order of the code
}

// A Region is a stretch of one block, within which the scheduler may move instructions.
type Region struct {
	Block Block  `json:"block"`
	Units []Unit `json:"units"` // in their final order
	Edges []Edge `json:"edges"`
	// Unmet has the edges that the order goes against: cluster and weak edges, which are only
	// wishes, and the artificial edges of a schedule that was reverted.
	Unmet []Edge `json:"unmet,omitempty"`

	Picks        []Pick    `json:"picks,omitempty"`         // in the order made; none if the final order is not theirs
	PressureSets []string  `json:"pressure_sets,omitempty"` // LLVM's names for the counts of a Pick; none where it tracked no pressure
	Attempts     []Attempt `json:"attempts,omitempty"`      // of a scheduler that works in stages, as AMDGPU's does

	// Rearranged says that the pass changed the region again, in a way that was not seen. The order is the MIR's.
	Rearranged bool `json:"rearranged,omitempty"`
}

// A Unit is an SUnit: an instruction or a bundle.
type Unit struct {
	ID          int `json:"id"`          // N of SU(N)
	Instruction int `json:"instruction"` // its id in the stage's Lines
	Before      int `json:"before"`      // its place among the region's units before the pass, from 1; 0 if the pass made it
	Latency     int `json:"latency"`
	ExitLatency int `json:"exit_latency,omitempty"` // of its edge to the end of the region
}

// An Edge says that the unit From comes before the unit To, by Latency cycles if nothing is to stall.
type Edge struct {
	From    int      `json:"from"`
	To      int      `json:"to"`
	Kind    EdgeKind `json:"kind"`
	Latency int      `json:"latency"`
	Cause   string   `json:"cause,omitempty"` // a register, or of an order edge: Barrier, Memory or Artificial
}

// EdgeKind says why one unit comes before another.
type EdgeKind string

// The kinds of Edge.
const (
	DataEdge    EdgeKind = "data"   // To reads what From writes
	AntiEdge    EdgeKind = "anti"   // To overwrites what From reads
	OutputEdge  EdgeKind = "output" // both write one register
	OrderEdge   EdgeKind = "order"
	ClusterEdge EdgeKind = "cluster" // they should be neighbours
	WeakEdge    EdgeKind = "weak"    // this order is preferred, as it may save a copy
)

// The causes of an order edge.
const (
	Barrier    = "barrier"
	Memory     = "memory"
	Artificial = "artificial"
)

// IsBinding is false for the edges that a scheduler may go against.
func (e Edge) IsBinding() bool { return e.Kind != ClusterEdge && e.Kind != WeakEdge }

// A Pick is the choice of the next unit, at the top or the bottom of what is left.
type Pick struct {
	Unit     int    `json:"unit"`
	Top      bool   `json:"top,omitempty"`
	Reason   Reason `json:"reason,omitempty"`   // empty for a strategy that gives none
	Rival    *int   `json:"rival,omitempty"`    // the unit that it beat for that reason
	Ready    int    `json:"ready,omitempty"`    // how many units there were to choose from at that end; 0 if unknown
	Cycle    *int   `json:"cycle,omitempty"`    // counted from that end
	Pressure []int  `json:"pressure,omitempty"` // at that end before the pick, for each of the region's PressureSets
}

// A Reason is LLVM's name for the heuristic that decided, a CandReason such as "RegCritical".
type Reason string

// An Attempt is one stage's schedule of a region.
type Attempt struct {
	Stage   string         `json:"stage"` // its class, such as "OccInitialScheduleStage"
	Outcome AttemptOutcome `json:"outcome"`
}

// AttemptOutcome says what became of an Attempt.
type AttemptOutcome string

// The outcomes of an Attempt.
const (
	AttemptKept      AttemptOutcome = "kept"
	AttemptReplaced  AttemptOutcome = "replaced" // by a later stage's
	AttemptReverted  AttemptOutcome = "reverted"
	AttemptUnchanged AttemptOutcome = "unchanged" // it left the order as it found it
)

// IsScheduler reports whether a stage is one of LLVM's schedulers of machine instructions.
func IsScheduler(stage string) bool {
	pass, _, _ := strings.Cut(stage, ",")
	return slices.Contains([]string{"machine-scheduler", "postmisched", "post-RA-sched"}, pass)
}

// Schedule returns nil where a stage's regions were not recorded.
func (f *Function) Schedule(stage string) *Schedule {
	for _, s := range f.Schedules {
		if s.Stage == stage {
			return s
		}
	}
	return nil
}

func (f *Function) sizeOfSchedules() (size int) {
	for _, s := range f.Schedules {
		for _, r := range s.Regions {
			size += int(unsafe.Sizeof(*r)) + int(unsafe.Sizeof(Unit{}))*len(r.Units) + int(unsafe.Sizeof(Edge{}))*(len(r.Edges)+len(r.Unmet))
			size += (int(unsafe.Sizeof(Pick{})) + 8*(2+len(r.PressureSets))) * len(r.Picks)
		}
	}
	return size
}

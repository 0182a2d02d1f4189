package target

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file says how AMDGPU counts what is under way, and how its waits are encoded.

// The pass that turns fences and the ordering of accesses into waits, and the opcode of a fence before it.
const (
	MemoryLegalizer = "si-memory-legalizer"
	Fence           = "ATOMIC_FENCE"
)

// A Class is a set of the kinds of work that an instruction starts.
type Class uint32

// The kinds of work.
const (
	VectorLoad Class = 1 << iota // and stores, on processors that count them together
	VectorStore
	Sample
	BVH
	LDS
	LoadToLDS
	ScalarMemory
	Message
	Export
	Async
	Tensor
	VALU
	Transcendental
	SALU
	Barrier

	vectorMemory = VectorLoad | VectorStore | Sample | BVH
)

// Bits of an instruction's TSFlags, as in LLVM's SIInstrFlags.
const (
	flagSALU        = 1 << 0
	flagVALU        = 1 << 1
	flagTRANS       = 1 << 16
	flagBuffer      = 1<<17 | 1<<18
	flagSMRD        = 1 << 19
	flagImage       = 1<<20 | 1<<21 | flagVSAMPLE
	flagVSAMPLE     = 1 << 22
	flagEXP         = 1 << 23
	flagFLAT        = 1 << 24
	flagDS          = 1 << 25
	flagLDSDIR      = 1 << 28
	flagVMCount     = 1 << 32
	flagLGKMCount   = 1 << 34
	flagTensorCount = 1 << 38
	flagAsyncCount  = 1 << 41
	flagAtomicNoRet = 1 << 57
)

const flatSpace, regionSpace, localSpace = 0, 2, 3

// An Operation is what LLVM says of an instruction.
type Operation struct {
	Opcode            string
	Flags             uint64
	MayLoad, MayStore bool
	AddressSpaces     []int
}

var countedAsScalarMemory = regexp.MustCompile(`^S_(MEM(REAL)?TIME|BARRIER_SIGNAL_ISFIRST|GET_BARRIER_STATE|BARRIER_LEAVE)`)

// Class tells what an instruction starts on a subtarget with those features.
func (op Operation) Class(features []string) (class Class) {
	has := func(flags uint64) bool { return op.Flags&flags != 0 }
	switch {
	case has(flagDS) && has(flagLGKMCount):
		class = LDS
		if slices.Contains(op.AddressSpaces, regionSpace) {
			class |= Export
		}
	case has(flagFLAT|flagImage) || has(flagBuffer) && (op.MayLoad || op.MayStore):
		class = op.vectorMemoryClass(features)
	case has(flagEXP | flagLDSDIR):
		class = Export
	case has(flagSMRD) || has(flagSALU) && countedAsScalarMemory.MatchString(op.Opcode):
		class = ScalarMemory
	case strings.HasPrefix(op.Opcode, "S_SENDMSG"):
		class = Message
	case strings.HasPrefix(op.Opcode, "S_BARRIER"):
		class = Barrier
	case has(flagTRANS):
		class = Transcendental
	case has(flagVALU):
		class = VALU
	case has(flagSALU):
		class = SALU
	}
	if has(flagAsyncCount) && strings.Contains(op.Opcode, "ASYNC") {
		class |= Async
	}
	if has(flagTensorCount) && strings.HasPrefix(op.Opcode, "TENSOR") {
		class = Tensor
	}
	return class
}

func (op Operation) vectorMemoryClass(features []string) (class Class) {
	isFlat, isUnknown := op.Flags&flagFLAT != 0, len(op.AddressSpaces) == 0
	mayBeLDS := isUnknown || slices.Contains(op.AddressSpaces, flatSpace) || slices.Contains(op.AddressSpaces, localSpace)
	if isFlat && op.Flags&flagLGKMCount != 0 && mayBeLDS && !slices.Contains(features, "tgsplit") {
		class = LDS
	}
	isOnlyLDS := !isUnknown && !slices.ContainsFunc(op.AddressSpaces, func(space int) bool { return space != localSpace })
	if isFlat && (op.Flags&flagVMCount == 0 || isOnlyLDS) {
		return class
	}
	if op.MayStore && slices.Contains(features, "southern-islands") { // It holds on to the data's registers.
		class |= Export
	}
	isStore := op.MayStore && (!op.MayLoad || op.Flags&flagAtomicNoRet != 0) || strings.HasPrefix(op.Opcode, "GLOBAL_WB")
	switch {
	case op.Flags&flagVALU != 0 && strings.Contains(op.Opcode, "LDS"):
		return class | VectorLoad | LoadToLDS
	case isStore && slices.Contains(features, "vscnt"):
		return class | VectorStore
	case strings.Contains(op.Opcode, "BVH"):
		return class | BVH
	case op.Flags&flagVSAMPLE != 0:
		return class | Sample
	}
	return class | VectorLoad
}

// A Counter counts the operations of some classes that are under way.
type Counter struct {
	Name          string
	Counts        Class
	GuardsSources bool // it falls once the operands have been read, so that they may be overwritten
	OutlastsCalls bool // a callee does not wait for it
}

var counters = []*Counter{
	{Name: "vmcnt", Counts: VectorLoad | Sample | BVH},
	{Name: "lgkmcnt", Counts: LDS | ScalarMemory | Message},
	{Name: "expcnt", Counts: Export, GuardsSources: true},
	{Name: "vscnt", Counts: VectorStore, OutlastsCalls: true},
	{Name: "loadcnt", Counts: VectorLoad},
	{Name: "storecnt", Counts: VectorStore, OutlastsCalls: true},
	{Name: "samplecnt", Counts: Sample},
	{Name: "bvhcnt", Counts: BVH},
	{Name: "dscnt", Counts: LDS},
	{Name: "kmcnt", Counts: ScalarMemory | Message},
	{Name: "xcnt", Counts: vectorMemory | ScalarMemory, GuardsSources: true},
	{Name: "asynccnt", Counts: Async, OutlastsCalls: true},
	{Name: "tensorcnt", Counts: Tensor, OutlastsCalls: true},
}

// OutOfOrder is the classes whose operations may finish in any order, so that only a wait for 0 covers them.
const OutOfOrder = ScalarMemory

// A Limit is a wait until at most so many operations are under way.
type Limit struct {
	*Counter
	Most int
}

func (l Limit) String() string { return fmt.Sprintf("%s(%d)", l.Name, l.Most) }

var printedLimit = regexp.MustCompile(`(\w+cnt)\((\d+)\)`)

// IsWait reports whether an opcode is that of a wait, on memory or on the ALUs.
func IsWait(opcode string) bool { return strings.HasPrefix(opcode, "S_WAIT") }

// IsNoOp reports whether an opcode only lets time pass.
func IsNoOp(opcode string) bool { return opcode == "S_NOP" }

// DoesNoWork reports whether an opcode only says when other instructions may start.
func DoesNoWork(opcode string) bool {
	return IsWait(opcode) || IsNoOp(opcode) || opcode == "S_DELAY_ALU" || opcode == "S_CLAUSE"
}

// Limits returns what an instruction waits for, or nil if it is no wait on memory. The fields of
// s_waitcnt move between generations, so they are read from the assembly, where LLVM has decoded them.
func Limits(opcode string, immediate int, assembly string) (limits []Limit) {
	add := func(name string, most int) {
		if i := slices.IndexFunc(counters, func(c *Counter) bool { return c.Name == name }); i >= 0 {
			limits = append(limits, Limit{counters[i], most})
		}
	}
	if opcode == "S_WAITCNT" {
		for _, found := range printedLimit.FindAllStringSubmatch(assembly, -1) {
			most, _ := strconv.Atoi(found[2]) // It is digits.
			add(found[1], most)
		}
	} else if IsWait(opcode) { // S_WAITCNT_VSCNT, S_WAIT_KMCNT or S_WAIT_LOADCNT_DSCNT
		names := strings.Split(strings.ToLower(opcode), "_")[2:]
		for i, name := range names {
			add(name, immediate>>(8*(len(names)-1-i))&0x3f)
		}
	}
	return limits
}

// A Delay holds an instruction until an earlier one of some classes is done with a register.
type Delay struct {
	Name       string
	Skip       int   // how many instructions come before the one that is held
	After      Class // of the earlier one
	Back       int   // which of those, counting back from 1; 0 for the nearest that shares a register
	ForSources bool  // the earlier one reads the register, and does not write it
	Registers  string
}

// dependencyCounters are the fields of s_waitcnt_depctr, which gfx12 calls s_wait_alu. All ones means no wait.
var dependencyCounters = []struct {
	shift, mask int
	Delay
}{
	{0, 1, Delay{Name: "sa_sdst", After: SALU, Registers: scalarRegisters}},
	{1, 1, Delay{Name: "va_vcc", After: VALU | Transcendental, Registers: "VCC"}},
	{2, 7, Delay{Name: "vm_vsrc", After: vectorMemory | LDS, ForSources: true}},
	{8, 1, Delay{Name: "va_ssrc", After: VALU | Transcendental, ForSources: true, Registers: scalarRegisters}},
	{9, 7, Delay{Name: "va_sdst", After: VALU | Transcendental, Registers: scalarRegisters}},
	{12, 15, Delay{Name: "va_vdst", After: VALU | Transcendental, Registers: "VGPR"}},
}

const scalarRegisters = "SGPR VCC EXEC M0 TTMP"

// Concerns reports whether the delay can be about a register, as LLVM's tables name that.
func (d Delay) Concerns(register string) bool {
	for start := range strings.FieldsSeq(d.Registers) {
		if strings.HasPrefix(register, start) {
			return true
		}
	}
	return d.Registers == ""
}

// Delays returns what an instruction holds up, or nil if it is no delay on the ALUs.
func Delays(opcode string, immediate int) (delays []Delay) {
	switch opcode {
	case "S_WAITCNT_DEPCTR":
		for _, field := range dependencyCounters {
			if immediate>>field.shift&field.mask != field.mask {
				delays = append(delays, field.Delay)
			}
		}
	case "S_DELAY_ALU":
		for _, field := range []struct{ id, skip int }{{immediate & 15, 0}, {immediate >> 7 & 15, immediate >> 4 & 7}} {
			switch id := field.id; {
			case 1 <= id && id <= 4:
				delays = append(delays, Delay{Name: fmt.Sprint("VALU_DEP_", id), Skip: field.skip, After: VALU, Back: id})
			case 5 <= id && id <= 7:
				delays = append(delays, Delay{Name: fmt.Sprint("TRANS32_DEP_", id-4), Skip: field.skip, After: Transcendental, Back: id - 4})
			case 9 <= id && id <= 11:
				delays = append(delays, Delay{Name: fmt.Sprint("SALU_CYCLE_", id-8), Skip: field.skip, After: SALU})
			}
		}
	}
	return delays
}

// Package target is the one table of what is particular to LLVM's targets.
// Other packages ask it, and name no target themselves.
package target

import (
	"regexp"
	"slices"
	"strings"
)

// A Target is what the explorer knows about one of LLVM's backends.
type Target struct {
	// TriplePrefix starts the triples that this first group of fields is for.
	TriplePrefix string
	// Figures follow the comment FiguresStart at the end of a function's assembly.
	FiguresStart string
	Figures      []Figure
	// LaneSpill is how a register is spilled to a lane of another.
	LaneSpill struct{ Pseudo, Opcode string }
	// LacksMnemonics is set where an instruction's line need not start with its name, as in "r0 += r1".
	LacksMnemonics bool
	// Fragments matches LLVM's names of the MCInsts that only print a declaration or a part of another.
	Fragments *regexp.Regexp

	// Aliases unite the spellings that triples and -march have for one architecture.
	Aliases []Alias
	// Triples spells the names in llc's list of targets that a triple does not take.
	Triples map[string]string
	// SynthesizingPasses make instructions that come from no other, such as waits.
	// Some have a name only in newer LLVMs, and go by their title before.
	SynthesizingPasses []string
	// Processor lists the directives that name the processor and its features.
	Processor []string
	// Release lists the directives and sections that differ between releases of LLVM for the same code.
	Release []string
	// SourceLines lists the directives of debug information that stand among the instructions.
	SourceLines []string
	// Descriptive lists the other directives that say nothing of a function's code.
	Descriptive []string
	// Metadata lists the directives that start a stretch of YAML.
	Metadata []string
}

// A Figure is a measure of a function that LLVM prints in its assembly.
type Figure struct {
	Name         string
	Comments     []string // its names in LLVM's comments; none for "spills", which are counted
	MoreIsBetter bool
	PartOf       string // a figure that includes this one, and alone says whether a change is good
	// Unbounded lists symbols of the function. If one is set, the figure is only a minimum.
	Unbounded []Reason
}

// A Reason explains one of a function's symbols.
type Reason struct{ Symbol, Text string }

// An Alias replaces the spellings that match with Name, in which ${1} is their first group.
type Alias struct {
	Spellings *regexp.Regexp
	Name      string
}

func alias(spellings, name string) Alias {
	return Alias{regexp.MustCompile("^(?:" + spellings + ")$"), name}
}

var targets = map[string]*Target{
	"AMDGPU": {
		TriplePrefix: "amdg",
		Aliases:      []Alias{alias(`amdgpu[\d.]*\w?`, "amdgcn")},
		FiguresStart: "; codeLenInByte",
		Figures: []Figure{
			{Name: "SGPRs", Comments: []string{"NumSgprs", "TotalNumSgprs"}},
			{Name: "VGPRs", Comments: []string{"NumVgprs"}, PartOf: "total VGPRs"},
			{Name: "AGPRs", Comments: []string{"NumAgprs"}, PartOf: "total VGPRs"},
			{Name: "total VGPRs", Comments: []string{"TotalNumVgprs"}},
			{Name: "spills"},
			{Name: "scratch", Comments: []string{"ScratchSize"}, Unbounded: []Reason{
				{"has_indirect_call", "it calls a function whose stack LLVM cannot see"},
				{"has_recursion", "it may recurse"},
				{"has_dyn_sized_stack", "its stack grows at run time"},
			}},
			{Name: "LDS", Comments: []string{"LDSByteSize"}},
			{Name: "occupancy", Comments: []string{"Occupancy"}, MoreIsBetter: true},
			{Name: "code size", Comments: []string{"codeLenInByte"}},
		},
		LaneSpill: struct{ Pseudo, Opcode string }{"SI_SPILL_S32_TO_VGPR", "v_writelane_b32"},
		SynthesizingPasses: []string{
			"si-insert-waitcnts", "amdgpu-insert-delay-alu", "amdgpu-wait-sgpr-hazards", "si-insert-hard-clauses",
			"si-mode-register", "si-memory-legalizer", "emitclausemarkers", "r600cf",
		},
		Processor: []string{".amdgcn_target", ".amd_amdgpu_isa", ".hsa_code_object_isa", "amdhsa.target"},
		Release:   []string{".amdhsa_code_object_version", ".hsa_code_object_version", ".AMDGPU.csdata", ".AMDGPU.gpr_maximums"},
		Metadata:  []string{".amdgpu_metadata", ".amdgpu_pal_metadata"},
	},
	"AArch64": {
		Aliases:   []Alias{alias(`arm64(?:ec?)?`, "aarch64"), alias(`arm64_32`, "aarch64_32")},
		Processor: []string{".arch", ".arch_extension"},
	},
	"ARM": {
		Aliases:     []Alias{alias(`(?:arm|thumb)(eb)?(?:v\d.*)?`, "arm${1}")},
		Processor:   []string{".cpu", ".fpu", ".eabi_attribute"},
		Descriptive: []string{".syntax"},
	},
	"BPF":     {TriplePrefix: "bpf", LacksMnemonics: true},
	"Hexagon": {TriplePrefix: "hexagon", LacksMnemonics: true},
	"NVPTX": {
		TriplePrefix: "nvptx",
		Fragments:    regexp.MustCompile(`^(Callseq_|Declare|DECLARE_|(Last)?CallArg|CallVoidInst|PrototypeInst|CALL_PROTOTYPE|BRX_(ITEM|START))`),
		Processor:    []string{".target", ".version"},
		Release:      []string{".version"},
		Descriptive:  []string{".reg", ".address_size"},
	},
	"R600":  {TriplePrefix: "r600", LacksMnemonics: true},
	"SPIRV": {TriplePrefix: "spirv", LacksMnemonics: true},
	"PowerPC": {
		Aliases:     []Alias{alias(`(?:powerpc|ppc)(?:32)?(.*)`, "ppc${1}")},
		Triples:     map[string]string{"ppc32": "powerpc", "ppc32le": "powerpcle", "ppc64": "powerpc64", "ppc64le": "powerpc64le"},
		Processor:   []string{".machine"},
		Descriptive: []string{".abiversion"},
	},
	"RISCV":   {SynthesizingPasses: []string{"riscv-insert-vsetvli"}, Processor: []string{".attribute", ".option"}},
	"Sparc":   {Aliases: []Alias{alias(`sparc64`, "sparcv9")}},
	"SystemZ": {Aliases: []Alias{alias(`s390x`, "systemz")}, Triples: map[string]string{"systemz": "s390x"}},
	"X86": {
		Aliases:            []Alias{alias(`x86[-_]64h?|amd64`, "x86_64"), alias(`i[3-9]86`, "x86")},
		Triples:            map[string]string{"x86": "i386", "x86-64": "x86_64"},
		SynthesizingPasses: []string{"x86-issue-vzero-upper", "x86-vzeroupper-inserter"},
		Release:            []string{".att_syntax"},
	},
	"any": {
		SynthesizingPasses: []string{"post-RA-hazard-rec", "cfi-fixup", "cfi-instr-inserter"},
		Release:            []string{".text"},
		SourceLines:        strings.Fields(".file .loc .cv_file .cv_loc .cv_func_id"),
		Descriptive:        strings.Fields(".ident .size .type .cfi_sections .build_version .macosx_version_min"),
	},
}

// Of returns the target of a compile. A log may not tell its triple,
// so then the assembly decides. The result is empty for a target that needs no entry.
func Of(triple, asm string) *Target {
	for _, t := range targets {
		if t.TriplePrefix != "" && (strings.HasPrefix(triple, t.TriplePrefix) || triple == "" && t.FiguresStart != "" && strings.Contains(asm, t.FiguresStart)) {
			return t
		}
	}
	return &Target{}
}

// IsFragment reports whether an MCInst of that name is no instruction of its own.
func (t *Target) IsFragment(name string) bool {
	return t.Fragments != nil && t.Fragments.MatchString(name)
}

// Architecture returns one name for all spellings of an architecture.
func Architecture(name string) string {
	for _, t := range targets {
		for _, alias := range t.Aliases {
			if alias.Spellings.MatchString(name) {
				return alias.Spellings.ReplaceAllString(name, alias.Name)
			}
		}
	}
	return name
}

// Triple returns a triple that chooses the target that -march calls name.
func Triple(name string) string {
	for _, t := range targets {
		if triple, differs := t.Triples[name]; differs {
			return triple
		}
	}
	return name
}

// FigureNamed describes a figure of any target.
func FigureNamed(name string) Figure {
	for _, t := range targets {
		if i := slices.IndexFunc(t.Figures, func(f Figure) bool { return f.Name == name }); i >= 0 {
			return t.Figures[i]
		}
	}
	return Figure{Name: name}
}

// These hold the names of every target's list.
var (
	synthesizingPasses = setOf(func(t *Target) []string { return t.SynthesizingPasses })
	processor          = setOf(func(t *Target) []string { return t.Processor })
	release            = setOf(func(t *Target) []string { return t.Release })
	sourceLines        = setOf(func(t *Target) []string { return t.SourceLines })
	metadata           = setOf(func(t *Target) []string { return t.Metadata })
	descriptive        = setOf(func(t *Target) []string { return slices.Concat(t.Processor, t.SourceLines, t.Descriptive) })
)

func setOf(list func(*Target) []string) map[string]bool {
	set := map[string]bool{}
	for _, t := range targets {
		for _, name := range list(t) {
			set[name] = true
		}
	}
	return set
}

// Synthesizes reports whether the instructions that a pass makes come from no others.
func Synthesizes(pass string) bool { return synthesizingPasses[pass] }

// NamesProcessor reports whether a directive names the processor or its features.
func NamesProcessor(directive string) bool { return processor[directive] }

// VariesByRelease reports whether releases of LLVM differ in a directive or a section for the same code.
func VariesByRelease(name string) bool { return release[name] }

// GivesSourceLines reports whether a directive, with a number, ties code to the source.
func GivesSourceLines(directive string) bool { return sourceLines[directive] }

// StartsMetadata reports whether YAML follows a directive.
func StartsMetadata(directive string) bool { return metadata[directive] }

// IsDescriptive reports whether a directive says nothing of a function's code.
func IsDescriptive(directive string) bool { return descriptive[directive] }

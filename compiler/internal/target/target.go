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
	// TriplePrefix starts the triples that Figures and LaneSpill are for.
	TriplePrefix string
	// Figures follow the comment FiguresStart at the end of a function's assembly.
	FiguresStart string
	Figures      []Figure
	// LaneSpill is how a register is spilled to a lane of another.
	LaneSpill struct{ Pseudo, Opcode string }

	// Aliases unite the spellings that triples and -march have for one architecture.
	Aliases []Alias
	// Triples spells the names in llc's list of targets that a triple does not take.
	Triples map[string]string
	// SynthesizingPasses make instructions that come from no other, such as waits.
	// Some have a name only in newer LLVMs, and go by their title before.
	SynthesizingPasses []string
	// Descriptive directives name the processor or follow from the code.
	Descriptive []string
}

// A Figure is a measure of a function that LLVM prints in its assembly.
type Figure struct {
	Name         string
	Comments     []string // its names in LLVM's comments; none for "spills", which are counted
	MoreIsBetter bool
}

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
		FiguresStart: "; codeLenInByte",
		Figures: []Figure{
			{Name: "SGPRs", Comments: []string{"NumSgprs", "TotalNumSgprs"}},
			{Name: "VGPRs", Comments: []string{"NumVgprs"}},
			{Name: "spills"},
			{Name: "scratch", Comments: []string{"ScratchSize"}},
			{Name: "occupancy", Comments: []string{"Occupancy"}, MoreIsBetter: true},
			{Name: "code size", Comments: []string{"codeLenInByte"}},
		},
		LaneSpill: struct{ Pseudo, Opcode string }{"SI_SPILL_S32_TO_VGPR", "v_writelane_b32"},
		SynthesizingPasses: []string{
			"si-insert-waitcnts", "amdgpu-insert-delay-alu", "amdgpu-wait-sgpr-hazards", "si-insert-hard-clauses",
			"si-mode-register", "si-memory-legalizer", "emitclausemarkers", "r600cf",
		},
		Descriptive: []string{".amdgcn_target", ".amd_amdgpu_isa", ".amdhsa_code_object_version", ".hsa_code_object_version", ".hsa_code_object_isa"},
	},
	"AArch64": {
		Aliases:     []Alias{alias(`arm64(?:ec?)?`, "aarch64"), alias(`arm64_32`, "aarch64_32")},
		Descriptive: []string{".arch", ".arch_extension"},
	},
	"ARM": {
		Aliases:     []Alias{alias(`(?:arm|thumb)(eb)?(?:v\d.*)?`, "arm${1}")},
		Descriptive: []string{".cpu", ".fpu", ".eabi_attribute", ".syntax"},
	},
	"NVPTX": {Descriptive: []string{".reg", ".target", ".version", ".address_size"}},
	"PowerPC": {
		Aliases:     []Alias{alias(`(?:powerpc|ppc)(?:32)?(.*)`, "ppc${1}")},
		Triples:     map[string]string{"ppc32": "powerpc", "ppc32le": "powerpcle", "ppc64": "powerpc64", "ppc64le": "powerpc64le"},
		Descriptive: []string{".machine", ".abiversion"},
	},
	"RISCV":   {SynthesizingPasses: []string{"riscv-insert-vsetvli"}, Descriptive: []string{".attribute", ".option"}},
	"Sparc":   {Aliases: []Alias{alias(`sparc64`, "sparcv9")}},
	"SystemZ": {Aliases: []Alias{alias(`s390x`, "systemz")}, Triples: map[string]string{"systemz": "s390x"}},
	"X86": {
		Aliases:            []Alias{alias(`x86[-_]64h?|amd64`, "x86_64"), alias(`i[3-9]86`, "x86")},
		Triples:            map[string]string{"x86": "i386", "x86-64": "x86_64"},
		SynthesizingPasses: []string{"x86-issue-vzero-upper", "x86-vzeroupper-inserter"},
	},
	"any": {
		SynthesizingPasses: []string{"post-RA-hazard-rec", "cfi-fixup", "cfi-instr-inserter"},
		Descriptive:        strings.Fields(".file .loc .ident .text .size .type .cfi_sections .cv_file .cv_loc .cv_func_id .build_version .macosx_version_min"),
	},
}

// Of returns the target whose figures a compile has. A log may not tell its triple,
// so then the assembly decides. The result is empty for a target without figures.
func Of(triple, asm string) *Target {
	for _, t := range targets {
		if t.TriplePrefix != "" && (strings.HasPrefix(triple, t.TriplePrefix) || triple == "" && strings.Contains(asm, t.FiguresStart)) {
			return t
		}
	}
	return &Target{}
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

// MoreIsBetter reports whether it is good when a figure rises.
func MoreIsBetter(figure string) bool {
	for _, t := range targets {
		if slices.ContainsFunc(t.Figures, func(f Figure) bool { return f.Name == figure && f.MoreIsBetter }) {
			return true
		}
	}
	return false
}

// These hold the names of every target's list.
var (
	synthesizingPasses = setOf(func(t *Target) []string { return t.SynthesizingPasses })
	descriptive        = setOf(func(t *Target) []string { return t.Descriptive })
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

// IsDescriptive reports whether a directive says nothing that the code does not.
func IsDescriptive(directive string) bool { return descriptive[directive] }

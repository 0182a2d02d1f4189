package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A BlockSummary says where a block is in a function's text, how large it is, and how deep in loops.
type BlockSummary struct {
	Name   string // "loop", "bb.5" or ".LBB0_5"
	IRName string // the name or number of its IR block, where the text tells that
	Number int    // of a machine block, or the place of an IR block
	Line   int    // from 1
	Size   int    // in instructions, without those of debug information
	Depth  int    // 0 outside any loop
}

// Outline summarizes the blocks of a function's IR, MIR or assembly.
func Outline(kind capture.Kind, text string) []BlockSummary {
	switch kind {
	case capture.KindIR:
		return irOutline(text)
	case capture.KindMIR:
		return mirOutline(text)
	}
	return asmOutline(text)
}

func irOutline(text string) (outline []BlockSummary) {
	blocks, instructions := irBlocks(text), InstructionsByLine(capture.KindIR, text)
	before := 0
	for i, depth := range loopDepths(blocks) {
		b, end := blocks[i], len(instructions)
		if i+1 < len(blocks) {
			end = blocks[i+1].Line - 1
		}
		last := max(slices.Max(instructions[b.Line-1:end]), before)
		outline = append(outline, BlockSummary{b.Name, strings.Trim(b.Name, `"`), i, b.Line, last - before, depth})
		before = last
	}
	return outline
}

var mirOrigin = regexp.MustCompile(`^bb\.\d+(?:\.(\S+)|.*?%ir-block\.([-\w$.]+))`)

func mirOutline(text string) (outline []BlockSummary) {
	blocks := mirBlocks(text)
	for i, depth := range loopDepths(blocks) {
		b := blocks[i]
		summary := BlockSummary{Name: b.Name, Number: lastNumber(b.Name), Line: b.Line, Depth: depth}
		if origin := mirOrigin.FindStringSubmatch(b.Header); origin != nil {
			summary.IRName = origin[1] + origin[2]
		}
		for _, line := range b.Code {
			if IsInstruction(line) && !strings.HasPrefix(line, "DBG_") {
				summary.Size++
			}
		}
		outline = append(outline, summary)
	}
	return outline
}

// LLVM's comments after a label name the IR block, and then the loops. A header also lists the loops around it and inside it.
var (
	asmOrigin = regexp.MustCompile(`:\s+\W+ %(\S+)$`)
	asmDepth  = regexp.MustCompile(`(?:Loop Header:|in Loop: Header=\S+) Depth=(\d+)`)
)

func asmOutline(asm string) (outline []BlockSummary) {
	reader, number := NewOpcodeReader(asm), 0
	for line := range linesOf(asm) {
		number++
		isIndented := strings.HasPrefix(line, "\t") || strings.HasPrefix(line, " ")
		if !isIndented {
			if start := asmBlockStart.FindStringSubmatch(line); start != nil {
				name := start[1] + start[2]
				outline = append(outline, BlockSummary{Name: name, Number: lastNumber(name), Line: number})
				if origin := asmOrigin.FindStringSubmatch(line); origin != nil {
					outline[len(outline)-1].IRName = origin[1]
				}
			}
		}
		if len(outline) == 0 {
			continue
		}
		block := &outline[len(outline)-1]
		if isIndented && reader.mnemonicOn(line) != "" {
			block.Size++
		} else if depth := asmDepth.FindStringSubmatch(line); depth != nil {
			block.Depth = lastNumber(depth[1])
		}
	}
	return outline
}

// lastNumber returns the number that a name ends with.
func lastNumber(name string) int {
	number, _ := strconv.Atoi(name[len(strings.TrimRight(name, "0123456789")):]) // 0 if there is none
	return number
}

var asides = map[capture.Kind]*regexp.Regexp{
	capture.KindIR:  regexp.MustCompile(`^\s+(#dbg_|(tail )?call void @llvm\.dbg\.)`),
	capture.KindMIR: regexp.MustCompile(`^(\d+B)?\s+(DBG_|(frame-\w+ )?CFI_INSTRUCTION )`),
	capture.KindAsm: regexp.MustCompile(`^(\s+\.\w|\s*\W+ ?DEBUG_(VALUE|LABEL):|[.$]?L?tmp\d+:$)`),
}

// dataDirective matches the directives that put bytes among the code.
var dataDirective = regexp.MustCompile(`^\s+\.(\d?byte|short|[hdx]?word|half|long|quad|zero|inst(\.\w)?|insn)\s`)

// IsAside reports whether a line of IR, MIR or assembly is a directive or debug information, rather than code or data.
func IsAside(kind capture.Kind, line string) bool {
	return asides[kind] != nil && asides[kind].MatchString(line) && !dataDirective.MatchString(line)
}

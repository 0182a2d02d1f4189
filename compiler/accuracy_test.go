package compiler_test

import (
	"bytes"
	"cmp"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

const (
	accuracyFloor       = 0.98
	sampleAccuracyFloor = 0.95 // A few large tests sway a sample.
	mostLines           = 8    // that an instruction may lead to, LLVM's own among them
)

var (
	// LLVM lends the location of a function's first instruction to the code that fetches its arguments.
	// So a call of llvm.sideeffect goes there, and instructions with its location are not judged.
	functionStart   = regexp.MustCompile(`(?m)^define (?:.*\n)*?.*\{\s*?(?:;.*)?\n(?:\s*(?:;.*|[-\w.$"]+:.*|%\S+ = alloca .*)?\n)*`)
	debugAttachment = regexp.MustCompile(`^  .*, !dbg (!\d+)`)
	debugLocation   = regexp.MustCompile(`(?m)^(!\d+) = (?:distinct )?!DILocation\(line: (\d+),`)
	printedLocation = regexp.MustCompile(`; <stdin>:(\d+):\d+`)
)

// linesByLocation maps the line that debugify gave each instruction to the one it has in the text.
func linesByLocation(source string) map[int]int {
	locations, lines := map[string]int{}, map[int]int{}
	for _, found := range debugLocation.FindAllStringSubmatch(source, -1) {
		locations[found[1]], _ = strconv.Atoi(found[2])
	}
	for i, text := range strings.Split(source, "\n") {
		if found := debugAttachment.FindStringSubmatch(text); found != nil && !strings.Contains(text, "@llvm.sideeffect") && !strings.HasPrefix(text, "   ") && !strings.HasPrefix(text, "  ]") {
			lines[locations[found[1]]] = i + 1
		}
	}
	return lines
}

// TestLineageAccuracy has opt give every IR instruction a debug location of its own, and compares
// lineage, which never reads them, with those that LLVM carries to the emitted instructions.
func TestLineageAccuracy(t *testing.T) {
	llvm, err := toolchain.Resolve(*agreementLLVM)
	if err != nil {
		t.Fatal(err)
	}
	c, tally := shared(t), map[string]int{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(2)
	for _, run := range litRuns(t) {
		group.Go(func() error {
			opt := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(llvm.LLC), "opt"), "-S", "-passes=debugify", "-debugify-level=locations")
			opt.Args = append(opt.Args, slices.DeleteFunc(slices.Clone(run.Flags), func(flag string) bool { return !strings.Contains(flag, "-mtriple=") })...)
			opt.Stdin = bytes.NewReader(functionStart.ReplaceAll(run.source, []byte("${0}  call void @llvm.sideeffect()\n")))
			source, err := opt.Output()
			if err != nil {
				return nil // It is MIR, or invalid on purpose.
			}
			got, err := c.Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: source, Flags: run.Flags, Detailed: true})
			if err != nil || got.Status != capture.OK {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			lines := linesByLocation(string(source))
			for _, f := range got.Functions {
				judgeLines(pedigreeOf(f), lines, func(verdict, text string, want int, got []int) {
					if tally[verdict]++; verdict != right && verdict != noLine && *agreementMatch != "" {
						t.Logf("%s: %s @%s: LLVM has line %d, and lineage %v: %.100s", verdict, run.place, f.Name, want, got, text)
					}
				})
			}
			return nil
		})
	}
	_ = group.Wait() // None returns an error.

	for _, verdict := range slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Compare(tally[b], tally[a]) }) {
		t.Logf("%7d %s", tally[verdict], verdict)
	}
	share := float64(tally[right]) / float64(max(tally[right]+tally[wrongLines]+tally[tooMany], 1))
	t.Logf("%.1f%% of those with lines are right", 100*share)
	if floor := map[bool]float64{true: accuracyFloor, false: sampleAccuracyFloor}[*agreementAll]; share < floor {
		t.Errorf("at least %.0f%% must be", 100*floor)
	}
}

const right, noLine, wrongLines, tooMany = "right", "without a line", "without LLVM's line", "with too many lines"

// judgeLines calls count for each emitted instruction that has a debug location.
func judgeLines(p pedigree, lines map[int]int, count func(verdict, text string, want int, got []int)) {
	asm := p.Stage(capture.Asm)
	if asm == nil {
		return
	}
	emitted := map[int]bool{}
	for _, line := range p.Lines(asm) {
		emitted[line.ID] = emitted[line.ID] || assemblyInstruction.MatchString(line.Text)
	}
	for _, line := range p.Lines(p.Stages[len(p.Stages)-2]) {
		found := printedLocation.FindStringSubmatch(line.Text)
		if found == nil || line.ID == 0 || !emitted[line.ID] {
			continue
		}
		location, _ := strconv.Atoi(found[1])
		want, got, verdict := lines[location], p.sourceLines(line.ID), right
		switch {
		case want == 0:
			continue
		case len(got) == 0:
			verdict = noLine
		case !slices.Contains(got, want):
			verdict = wrongLines
		case len(got) > mostLines:
			verdict = tooMany
		}
		count(verdict, strings.TrimSpace(line.Text), want, got)
	}
}

func TestLineageNeitherInventsNorLoses(t *testing.T) {
	const sharedConstant = `define i32 @f(i32 %a, i32 %b) {
  %c = icmp sgt i32 %b, 5
  %s = ashr i32 %a, 5
  %r = select i1 %c, i32 %s, i32 %b
  ret i32 %r
}`
	const neighbours = `define i32 @f(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p, align 8
  %b = load i32, ptr addrspace(1) %q, align 4
  %r = xor i32 %a, %b
  ret i32 %r
}`
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, test := range []struct {
			source, flags, mnemonic string
			has, lacks              []int
		}{
			{sharedConstant, "", "v_ashrrev", []int{3}, []int{2, 4}},
			{sharedConstant, "", "v_cmp_", []int{2}, []int{3}},
			{sharedConstant, "-global-isel", "v_ashrrev", []int{3}, []int{2, 4}},
			{neighbours, "", "global_load_dwordx2", []int{3, 4}, []int{5}},
			{neighbours, "-amdgpu-load-store-vectorizer=0", "global_load_dwordx2", []int{3, 4}, []int{5}},
		} {
			p := tracedFunction(t, llvm, test.source, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 "+test.flags, "f", capture.OK)
			lines := p.sourceLines(p.find(t, capture.Asm, test.mnemonic))
			has := func(line int) bool { return slices.Contains(lines, line) }
			if slices.ContainsFunc(test.lacks, has) || slices.ContainsFunc(test.has, func(line int) bool { return !has(line) }) {
				t.Errorf("%s %s is from lines %v, want %v and not %v", test.mnemonic, test.flags, lines, test.has, test.lacks)
			}
		}
	})
}

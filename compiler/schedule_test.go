package compiler_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/schedule"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

var scheduleRuns = flag.Int("schedules.runs", 30, "how many RUN lines to check the schedules of")

// checkSchedule returns what is wrong with a stage's regions, given its MIR.
func checkSchedule(f *capture.Function, s *capture.Schedule) (faults []string) {
	stage := f.Stage(s.Stage)
	before, after, isUnit := f.LinesBefore(stage), f.Lines(stage), map[int]bool{}
	for _, region := range s.Regions {
		place, instructions := map[int]int{}, []int{}
		for i, u := range region.Units {
			if isUnit[u.Instruction] {
				faults = append(faults, fmt.Sprintf("%s: SU(%d) is in two regions", region.Block, u.ID))
			}
			place[u.ID], instructions, isUnit[u.Instruction] = i+1, append(instructions, u.Instruction), true
		}
		for _, e := range region.Edges {
			if place[e.From] == 0 || place[e.From] >= place[e.To] {
				faults = append(faults, fmt.Sprintf("%s: the order goes against %+v", region.Block, e))
			}
		}
		var inMIR []int
		for _, line := range after {
			if slices.Contains(instructions, line.ID) {
				inMIR = append(inMIR, line.ID)
			}
		}
		if region.Rearranged || !slices.Equal(instructions, inMIR) {
			faults = append(faults, fmt.Sprintf("%s: the recorded order is not the MIR's", region.Block))
		}
		if region.Picks != nil && len(region.Picks) != len(region.Units) {
			faults = append(faults, fmt.Sprintf("%s: %d picks for %d units", region.Block, len(region.Picks), len(region.Units)))
		}
	}
	// A region that was missed would show as a move outside all regions.
	outside := func(lines, others []capture.Line) (ids []int) {
		isThere := map[int]bool{}
		for _, line := range others {
			isThere[line.ID] = line.ID != 0
		}
		for _, line := range lines {
			if isThere[line.ID] && !isUnit[line.ID] && !strings.Contains(line.Text, "DBG_") && !strings.HasPrefix(syntax.WithoutSlotIndex(line.Text), "    ") {
				ids = append(ids, line.ID)
			}
		}
		return ids
	}
	if !slices.Equal(outside(before, after), outside(after, before)) {
		faults = append(faults, "an instruction moved that is in no region")
	}
	return faults
}

func TestSchedulesOfLitTestsRespectTheirEdgesAndAreTheMIRs(t *testing.T) {
	runs := allLitRuns(t)
	rand.New(rand.NewPCG(19, 19)).Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	runs = slices.DeleteFunc(runs, func(run litRun) bool { return len(run.source) > 60<<10 || run.Problem != "" })
	var regions, edges, units, unexplained int
	for _, run := range runs[:min(len(runs), *scheduleRuns)] {
		c, err := shared(t).Capture(t.Context(), compiler.Request{LLVM: *agreementLLVM, Source: run.source, Flags: run.Flags, Detailed: true})
		if err != nil {
			t.Fatalf("%s: %v", run.place, err)
		}
		for _, f := range c.Functions {
			for _, s := range f.Schedules {
				for _, fault := range checkSchedule(f, s) {
					t.Errorf("%s: @%s, %s, %s", run.place, f.Name, s.Stage, fault)
				}
				graphs, _ := schedule.Regions(f, f.Stage(s.Stage))
				for _, g := range graphs {
					regions, edges, units = regions+1, edges+len(g.Edges), units+len(g.Units)
					for _, u := range g.InOrder() {
						if g.Reason(u) == schedule.Unknown {
							unexplained++
						}
					}
				}
			}
		}
	}
	t.Logf("%d regions, %d edges, %d units, of which %d have no reason", regions, edges, units, unexplained)
	if regions < *scheduleRuns || 10*unexplained > units {
		t.Error("too few regions or reasons were recorded")
	}
}

// twoChains has two chains of work that meet only at the end, so that there is something to schedule.
const twoChains = `define float @f(ptr %p, ptr %q, float %x) {
  %a = load float, ptr %p
  %b = fmul float %a, %a
  %c = fdiv float %b, %x
  %d = load float, ptr %q
  %e = fsub float %d, %x
  %r = fadd float %c, %e
  store float %r, ptr %p
  ret float %r
}
`

// describeRegions leaves out the ids of instructions, which hold only within one compile.
func describeRegions(regions []*schedule.Graph) (text string) {
	for _, g := range regions {
		text += fmt.Sprintln(g.Title(), g.Outcome(), g.Edges)
		for _, u := range g.InOrder() {
			text += fmt.Sprintln(u.ID, u.Before, u.Pick, g.Reason(u), u.WholeText())
		}
	}
	return text
}

func regionsOf(t *testing.T, llvm, source, flags, stage string) []*schedule.Graph {
	t.Helper()
	r := request(llvm, source, flags)
	r.Detailed = true
	c := captured(t, shared(t), r, capture.OK)
	f := c.Functions[0]
	if c.Asm != llcOutput(t, r) {
		t.Errorf("%s: the assembly is not llc's", flags)
	}
	regions, _ := schedule.Regions(f, stageOf(t, c, f.Name, stage))
	if len(regions) == 0 {
		t.Fatalf("%s: %s has no regions", flags, stage)
	}
	r.Detailed, r.SchedulesOnly = false, true
	alone := captured(t, shared(t), r, capture.OK)
	again, _ := schedule.Regions(alone.Functions[0], stageOf(t, alone, f.Name, stage))
	if alone.Asm != c.Asm || describeRegions(again) != describeRegions(regions) {
		t.Errorf("%s: the schedule alone is\n%s\nand among the details\n%s", flags, describeRegions(again), describeRegions(regions))
	}
	for _, fault := range checkSchedule(f, f.Schedule(stage)) {
		t.Errorf("%s: %s", flags, fault)
	}
	return regions
}

func TestEachKindOfSchedulerIsRecorded(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		for _, c := range []struct{ flags, stage, oracle string }{
			{"-mtriple=amdgcn -mcpu=gfx906", "machine-scheduler", "GS-RR"},
			{"-mtriple=amdgcn -mcpu=gfx906", "postmisched", "PGS-RR"},
			{"-mtriple=x86_64 -mcpu=znver3", "machine-scheduler", "GS-RR"},
			{"-mtriple=x86_64 -mcpu=atom", "post-RA-sched", ""},
			{"-mtriple=aarch64 -mcpu=cortex-a55", "machine-scheduler", "GS-RR"},
			{"-mtriple=aarch64 -mcpu=cortex-a55", "postmisched", "PGS-RR"},
			{"-mtriple=riscv64 -mcpu=sifive-u74", "machine-scheduler", "GS-RR"},
		} {
			g := schedule.Largest(regionsOf(t, llvm, twoChains, c.flags, c.stage))
			for _, u := range g.InOrder() {
				if reason := g.Reason(u); reason == schedule.Unknown || schedule.Meaning(reason) == "" || u.Opcode() == "" {
					t.Errorf("%v: %q has the reason %q", c, u.Text, reason)
				}
			}
			if c.oracle == "" {
				continue
			}
			llc := exec.CommandContext(t.Context(), "llc-"+llvm, append(strings.Fields(c.flags), "-misched-dcpl", "-o", "-")...)
			llc.Stdin = strings.NewReader(twoChains)
			out, _ := llc.CombinedOutput()
			if want := fmt.Sprintf("Critical Path(%s ): %d \n", c.oracle, g.CriticalPath().Cycles); !bytes.Contains(out, []byte(want)) {
				t.Errorf("%v: llc does not say %q, but %q", c, want, regexp.MustCompile("Critical.*").FindAll(out, -1))
			}
		}
	})
}

func TestOnlyDependentUnitsAreOrdered(t *testing.T) {
	g := schedule.Largest(regionsOf(t, "22", twoChains, "-mtriple=aarch64 -mcpu=cortex-a55", "machine-scheduler"))
	unit := func(opcode string) *schedule.Unit {
		units := g.InOrder()
		return units[slices.IndexFunc(units, func(u *schedule.Unit) bool { return u.Opcode() == opcode })]
	}
	var got []string
	if path := g.Ordering(unit("STRSui"), unit("FMULSrr")); path != nil {
		for _, u := range path.Units {
			got = append(got, u.Opcode())
		}
	}
	if want := []string{"FMULSrr", "FDIVSrr", "FADDSrr", "STRSui"}; !slices.Equal(got, want) {
		t.Errorf("the path is %v, want %v", got, want)
	}
	if path := g.Ordering(unit("FDIVSrr"), unit("FSUBSrr")); path != nil {
		t.Errorf("independent units are ordered by %v", path.Edges)
	}
}

// manyLoads keeps so many values live that AMDGPU's later stages run.
func manyLoads() string {
	var loads, stores strings.Builder
	for i := range 12 {
		fmt.Fprintf(&loads, "  %%p%d = getelementptr <8 x i32>, ptr addrspace(1) %%p, i64 %[1]d\n  %%v%[1]d = load volatile <8 x i32>, ptr addrspace(1) %%p%[1]d\n", i)
		fmt.Fprintf(&stores, "  store volatile <8 x i32> %%v%d, ptr addrspace(1) %%p\n", i)
	}
	return "define void @f(ptr addrspace(1) %p) {\n" + loads.String() + stores.String() + "  ret void\n}\n"
}

func TestAMDGPUsStagesAreNamed(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		g := schedule.Largest(regionsOf(t, llvm, manyLoads(), "-mtriple=amdgcn -mcpu=gfx906", "machine-scheduler"))
		if len(g.Attempts) < 2 || g.Attempts[0].Stage != "OccInitialScheduleStage" || g.Attempts[1].Stage == g.Attempts[0].Stage {
			t.Errorf("the attempts are %v", g.Attempts)
		}
		vgprs := slices.Index(g.PressureSets, "VGPR_32")
		if vgprs < 0 || !slices.ContainsFunc(g.Picks, func(p capture.Pick) bool { return p.Pressure[vgprs] >= 12*8 }) {
			t.Errorf("no pick has all the values live: %v, %+v", g.PressureSets, g.Picks)
		}
		g = schedule.Largest(regionsOf(t, llvm, twoChains, "-mtriple=amdgcn -mcpu=gfx906 -misched=gcn-max-ilp", "machine-scheduler"))
		if want := "Kept from ILPInitialScheduleStage."; g.Outcome() != want {
			t.Errorf("the outcome is %q, want %q", g.Outcome(), want)
		}
	})
}

func TestCyclesAreLLVMMCAs(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, llvm string) {
		estimate := func(flags string) (*capture.Estimate, *capture.Capture, error) {
			c := compiled(t, llvm, twoChains, flags)
			blocks := syntax.AsmBlocks(c.Functions[0].Assembly())
			if len(blocks) != 1 || blocks[0].Name != "%bb.0" {
				t.Fatalf("%s: the blocks are %v", flags, blocks)
			}
			e, err := shared(t).Cycles(t.Context(), llvm, compiler.SimulationOf(c, c.Functions[0], blocks[0]))
			return e, c, err
		}
		for flags, isInOrder := range map[string]bool{"-mtriple=x86_64 -mcpu=skylake": false, "-mtriple=aarch64 -mcpu=cortex-a55": true, "-mtriple=amdgcn -mcpu=gfx906": true} {
			e, c, err := estimate(flags)
			if err != nil {
				t.Fatalf("%s: %v", flags, err)
			}
			mca := exec.CommandContext(t.Context(), "llvm-mca-"+llvm, strings.Fields(flags)...)
			mca.Stdin = strings.NewReader(c.Functions[0].Assembly())
			out, _ := mca.Output()
			if total := regexp.MustCompile(`Total Cycles: +(\d+)`).FindSubmatch(out); total == nil || string(total[1]) != strconv.Itoa(int(100*e.Cycles+0.5)) {
				t.Errorf("%s: %.2f cycles, but llvm-mca says:\n%.300s", flags, e.Cycles, out)
			}
			if e.InOrder != isInOrder || e.Busiest.Name == "" || !isInOrder && e.Bottlenecks == nil {
				t.Errorf("%s: %+v", flags, e)
			}
		}
		if e, _, err := estimate("-mtriple=riscv64 -mcpu=generic-rv64 -mattr=+f"); err == nil || !strings.Contains(err.Error(), `no scheduling model for the processor "generic-rv64"`) {
			t.Errorf("without a model: %+v, %v", e, err)
		}
	})
}

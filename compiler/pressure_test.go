package compiler_test

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
)

// measured compiles with details, and checks that they leave the assembly llc's.
func measured(t *testing.T, llvm, source, flags string) *capture.Capture {
	t.Helper()
	r := request(llvm, source, flags)
	r.Detailed = true
	c := captured(t, shared(t), r, capture.OK)
	if c.Asm != llcOutput(t, r) {
		t.Errorf("%s: the assembly is not llc's", flags)
	}
	return c
}

func profileOf(t *testing.T, f *capture.Function, stage string) *pressure.Profile {
	t.Helper()
	p := pressure.Of(f, f.Stage(stage))
	if p == nil {
		t.Fatalf("the pressure of @%s after %s is not known", f.Name, stage)
	}
	return p
}

func TestThePressureAfterOnePassIsThatOfAFullCompile(t *testing.T) {
	source := example(t, "fdiv-denormals") + twoLoads
	for _, flags := range []string{"-mtriple=amdgcn -mcpu=gfx900", "-mtriple=amdgcn -mcpu=gfx1100 -global-isel"} {
		full := measured(t, "22", source, flags)
		for _, stage := range []string{"machine-scheduler", "si-fold-operands,1", "si-wqm", "postmisched"} {
			r := request("22", source, flags)
			r.Detailed, r.WithoutReasons, r.PressureAfter = true, true, stage
			narrow := captured(t, shared(t), r, capture.OK)
			if narrow.Asm != full.Asm || narrow.Size() >= full.Size() {
				t.Errorf("%s, %s: the assembly differs, or nothing was saved", flags, stage)
			}
			atPeak := func(f *capture.Function) string {
				p := profileOf(t, f, stage)
				k := p.Kind("SGPR")
				return fmt.Sprint(k.Curve(), p.LiveAt(k, k.PeakLine, lineage.New(f)))
			}
			for i, f := range narrow.Functions {
				if got, want := atPeak(f), atPeak(full.Functions[i]); got != want {
					t.Errorf("%s, %s: got %s, want %s", flags, stage, got, want)
				}
			}
		}
	}
}

func TestPressureOfSgemm(t *testing.T) {
	ir, err := exec.CommandContext(t.Context(), "clang-22", strings.Fields("-cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S -emit-llvm -o - ../web/internal/examples/sgemm.cl")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	c := measured(t, "22", string(ir), "-mcpu=gfx942 -O3")
	f := c.Function("sgemm")
	p := profileOf(t, f, "machine-scheduler")
	if k := p.Scarcest(); k.Name != "VGPR" || k.Summary() != "164 of 256" || p.Kind("AGPR").Peak != 0 {
		t.Errorf("the scarcest kind is %s with %s", k.Name, k.Summary())
	}
	if o := pressure.OccupancyOf(f, compare.Measure(c, f)); o == nil || o.Waves != 2 || o.Reason() != "limited by VGPRs: 168 would give 3" {
		t.Errorf("the occupancy is %+v", o)
	}
	if final := profileOf(t, f, capture.Asm).Kind("VGPR").Peak; final < 164 || final > 183 {
		t.Errorf("%d VGPRs are live in assembly that uses 183", final)
	}

	// The accumulators are the loop's 32 phis of two floats, and each is defined and used where it says.
	source, lines := strings.Split(string(ir), "\n"), f.Lines(f.Stage("machine-scheduler"))
	total, accumulators := 0, 0
	for _, g := range p.LiveAt(p.Kind("VGPR"), p.Kind("VGPR").PeakLine, lineage.New(f)) {
		total += g.Width
		if g.Source > 0 && strings.Contains(source[g.Source-1], "phi <2 x float>") {
			accumulators += g.Width
		}
		for _, v := range g.Values {
			named := regexp.MustCompile(v.Register + `\b`)
			if v.Defined == 0 || v.NextUse == 0 || !named.MatchString(lines[v.Defined-1].Text) || !named.MatchString(lines[v.NextUse-1].Text) {
				t.Errorf("%+v is not on its lines", v)
			}
		}
	}
	if total != 164 || accumulators != 64 {
		t.Errorf("%d registers are listed at the peak, and %d are accumulators", total, accumulators)
	}
}

// heldAtOnce loads so many values before it stores any.
func heldAtOnce(kind string, count int) string {
	var loads, stores strings.Builder
	for i := range count {
		fmt.Fprintf(&loads, "  %%v%d = load volatile %s, ptr %%p\n", i, kind)
		fmt.Fprintf(&stores, "  store volatile %s %%v%d, ptr %%p\n", kind, i)
	}
	return "define void @f(ptr %p) nounwind {\n" + loads.String() + stores.String() + "  ret void\n}\n"
}

func TestPressureOnProcessors(t *testing.T) {
	for _, test := range []struct {
		flags, value, kind string
		peak, limit        int // with six values, and the address where that takes a register of the kind
	}{
		{"-mtriple=x86_64", "i64", "GPR", 7, 15},
		{"-mtriple=x86_64", "i8", "GPR", 7, 15},
		{"-mtriple=x86_64 -mattr=+avx2", "<8 x float>", "XMM", 6, 16},
		{"-mtriple=x86_64 -mattr=+avx512f", "<16 x float>", "XMM", 6, 32},
		{"-mtriple=aarch64", "i32", "GPR", 7, 31},
		{"-mtriple=aarch64", "<4 x float>", "FPR", 6, 32},
		{"-mtriple=aarch64 -global-isel", "<4 x float>", "FPR", 6, 32},
		{"-mtriple=riscv64", "i64", "GPR", 7, 28},
		{"-mtriple=riscv64 -mattr=+d", "double", "FPR", 6, 32},
		{"-mtriple=riscv64 -mattr=+v", "<vscale x 4 x i32>", "VR", 12, 32},
	} {
		t.Run(test.flags+" "+test.value, func(t *testing.T) {
			onEachLLVM(t, func(t *testing.T, llvm string) {
				f := measured(t, llvm, heldAtOnce(test.value, 6), test.flags).Function("f")
				for _, stage := range []string{"finalize-isel", "machine-scheduler", "virtregrewriter", capture.Asm} {
					p := profileOf(t, f, stage)
					k := p.Kind(test.kind)
					if k == nil || k.Peak != test.peak || stage != "finalize-isel" && k.Limit != test.limit {
						t.Fatalf("after %s the kind is %+v, want %d of %d", stage, k, test.peak, test.limit)
					}
					groups := p.LiveAt(k, k.PeakLine, lineage.New(f))
					for line := 2; line < 2+6 && test.kind != "VR"; line++ { // Lineage gives chained RVV loads one line.
						if !slices.ContainsFunc(groups, func(g pressure.Group) bool { return g.Source == line }) {
							t.Errorf("after %s nothing of line %d is live at the peak: %+v", stage, line, groups)
						}
					}
				}
			})
		})
	}
}

func TestPressureBeforeRegisterBanksIsAMinimum(t *testing.T) {
	f := measured(t, "22", heldAtOnce("<4 x float>", 6), "-mtriple=aarch64 -global-isel").Function("f")
	if p := profileOf(t, f, "irtranslator"); p.Kind(capture.Unassigned).Peak != 7 || p.Kind("FPR").Summary() != "at least 0" {
		t.Errorf("%d have no kind, and of FPRs there are %s", p.Kind(capture.Unassigned).Peak, p.Kind("FPR").Summary())
	}
	if k := profileOf(t, f, "regbankselect").Kind("FPR"); k.Peak != 6 || k.AtLeast {
		t.Errorf("with banks, of FPRs there are %s", k.Summary())
	}
	// Six values of four registers, and their address.
	source := strings.ReplaceAll(heldAtOnce("<4 x i32>", 6), "ptr ", "ptr addrspace(1) ")
	f = measured(t, "22", source, "-mtriple=amdgcn -mcpu=gfx906 -global-isel").Function("f")
	for _, stage := range []string{"regbankselect", "instruction-select"} {
		if k := profileOf(t, f, stage).Kind("VGPR"); k.Peak != 26 {
			t.Errorf("after %s, of VGPRs there are %s", stage, k.Summary())
		}
	}
}

// Each kernel is compiled again with what the explanation offers, and with one more.
func TestWhatWouldGainAWave(t *testing.T) {
	kernel := func(vgprs, sgprs, lds int, attributes string) string {
		return fmt.Sprintf(`@lds = addrspace(3) global [%d x i8] poison
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="256,256" %s {
  store volatile i8 0, ptr addrspace(3) @lds
  call void asm sideeffect "", "~{v%d},~{s%d}"()
  ret void
}`, lds, attributes, vgprs-1, sgprs-1)
	}
	onEachLLVM(t, func(t *testing.T, llvm string) {
		occupancy := func(source string) *pressure.Occupancy {
			c := compiled(t, llvm, source, "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx906")
			o := pressure.OccupancyOf(c.Functions[0], compare.Measure(c, c.Functions[0]))
			if o == nil {
				t.Fatalf("the occupancy is not explained:\n%s", source)
			}
			return o
		}
		for name, with := range map[string]func(less int) string{
			"VGPRs": func(less int) string { return kernel(100-less, 20, 4, "") },
			"SGPRs": func(less int) string { return kernel(4, 90-less, 4, "") },
			"LDS":   func(less int) string { return kernel(4, 20, 20000-less, "") },
		} {
			o := occupancy(with(0))
			if len(o.Limiters) != 1 || o.Limiters[0].Name != name {
				t.Fatalf("%s: it is %s", name, o.Reason())
			}
			excess := o.Limiters[0].Used - o.Limiters[0].Target
			if enough, short := occupancy(with(excess)), occupancy(with(excess-1)); enough.Waves != o.Next || short.Waves != o.Waves {
				t.Errorf("%d, %s; but that gives %d, and one more %d", o.Waves, o.Reason(), enough.Waves, short.Waves)
			}
		}
		for source, want := range map[string]string{
			kernel(4, 20, 4, ""):                            "the most that the processor runs",
			kernel(4, 20, 4, `"amdgpu-waves-per-eu"="1,3"`): `limited by "amdgpu-waves-per-eu"`,
			kernel(80, 20, 20000, ""):                       "limited by VGPRs and LDS: 64 VGPRs and 16384 bytes would give 4",
		} {
			if got := occupancy(source).Reason(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

var trackedPressure = regexp.MustCompile(`(?m)^    (\d+) +(\d+) *(\S?)`)

// TestPressureAgreesWithAMDGPUsTracker takes the first RUN line of each AMDGPU test that llc can stop after the scheduler and read again.
func TestPressureAgreesWithAMDGPUsTracker(t *testing.T) {
	const sample = 8
	runs := slices.DeleteFunc(allLitRuns(t), func(run litRun) bool {
		return !strings.Contains(*agreementTests+"/"+run.place, "AMDGPU/") || !strings.Contains(strings.Join(run.Flags, " "), "amdgcn") ||
			slices.ContainsFunc([]string{"run-pass", "passes", "stop-after", "stop-before"}, func(flag string) bool { return llcflags.Has(run.Flags, flag) })
	})
	runs = sampleOf(slices.CompactFunc(runs, func(a, b litRun) bool { return string(a.source) == string(b.source) }))
	if !*agreementAll {
		runs = runs[:min(len(runs), sample)]
	}
	llvm, err := shared(t).Toolchain(*agreementLLVM)
	if err != nil {
		t.Fatal(err)
	}
	files, functions, equal, equalAtScheduler, instructions, equalInstructions := 0, 0, 0, 0, 0, 0
	for _, run := range runs {
		flags := slices.DeleteFunc(slices.Clone(run.Flags), func(flag string) bool { return strings.Contains(flag, "verify-machineinstrs") })
		run.Flags = append(slices.Clone(flags), "-stop-after=machine-scheduler")
		mir, err := runPackagedLLC(t.Context(), llvm.Path, t.TempDir(), run)
		if err != nil || mir.outcome != "compiles" {
			continue
		}
		flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.Contains(flag, "-start-") })
		tracker := litRun{source: []byte(mir.stdout), isMIR: true}
		tracker.Flags = append(flags, "-run-pass=amdgpu-print-rp")
		printed, err := runPackagedLLC(t.Context(), llvm.Path, t.TempDir(), tracker)
		if err != nil || printed.outcome != "compiles" {
			continue
		}
		r := request(llvm.Name, string(run.source), "")
		r.Flags, r.Detailed = run.Flags, true
		c, err := shared(t).Capture(t.Context(), r)
		if err != nil {
			t.Fatalf("%s: %v", run.place, err)
		}
		files++
		for _, document := range strings.Split("\n"+printed.stderr, "\n---\nname: ")[1:] {
			name, body, _ := strings.Cut(document, "\n")
			var want [2]int
			var wantCurve [][2]int
			for line := range strings.Lines(body) {
				if found := trackedPressure.FindStringSubmatch(line); found != nil && !strings.Contains(line, "Live-") {
					sgprs, _ := strconv.Atoi(found[1])
					vgprs, _ := strconv.Atoi(found[2])
					want = [2]int{max(want[0], sgprs), max(want[1], vgprs)}
					if found[3] != "" {
						wantCurve = append(wantCurve, [2]int{sgprs, vgprs})
					}
				}
			}
			f := cmp.Or(c.Function(name), &capture.Function{})
			if f.Stage(capture.Asm) != nil || f.Stage("regallocfast") != nil {
				continue // Without a scheduler llc does not stop, and the tracker sees no virtual register.
			}
			functions++
			var p *pressure.Profile // llc stops only after the passes that AMDGPU ties to the scheduler, such as si-wqm
			for _, stage := range f.Stages {
				if stage.Kind == capture.KindMIR && !stage.Unchanged {
					p = pressure.Of(f, stage)
				}
			}
			if p == nil {
				t.Logf("%s: @%s is not known", run.place, name)
				continue
			}
			// The tracker's second column is the larger of the VGPRs and the AGPRs.
			if got := [2]int{p.Kind("SGPR").Peak, max(p.Kind("VGPR").Peak, p.Kind("AGPR").Peak)}; got == want {
				equal++
			} else {
				t.Logf("%s: @%s peaks at %v, and in the tracker at %v", run.place, name, got, want)
			}
			if q := pressure.Of(f, f.Stage("machine-scheduler")); q != nil && max(q.Kind("VGPR").Peak, q.Kind("AGPR").Peak) == want[1] && q.Kind("SGPR").Peak == want[0] {
				equalAtScheduler++
			}
			if s, v, a := p.Kind("SGPR").Curve(), p.Kind("VGPR").Curve(), p.Kind("AGPR").Curve(); len(s) == len(wantCurve) {
				for n, want := range wantCurve {
					if instructions++; want == [2]int{s[n], max(v[n], a[n])} {
						equalInstructions++
					}
				}
			}
		}
	}
	t.Logf("in %d files, %d of %d peaks are the tracker's, and the pressure at %d of %d instructions", files, equal, functions, equalInstructions, instructions)
	t.Logf("%d functions have those peaks already at machine-scheduler", equalAtScheduler)
	if instructions == 0 || float64(equal) < agreementFloor*float64(functions) || float64(equalInstructions) < agreementFloor*float64(instructions) {
		t.Fail()
	}
}

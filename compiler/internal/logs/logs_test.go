package logs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
)

const shared = "../../../../shared/logs/"

func file(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && strings.HasPrefix(path, shared) {
		t.Skipf("there is no %s", path)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func allLogs() []string {
	own, _ := filepath.Glob("testdata/*.log")
	more, _ := filepath.Glob(shared + "*.log")
	public, _ := filepath.Glob(shared + "public/*.log")
	return slices.Concat(own, more, public)
}

func notes(c *capture.Capture) (text string) {
	for _, d := range c.Diagnostics {
		if d.Severity == capture.Note {
			text += d.Message + "\n"
		}
	}
	return text
}

// checkSound holds for whatever is read: names are unique, no operand dangles
// at any step, and a trace ends in the selected DAG.
func checkSound(t testing.TB, c *capture.Capture) {
	t.Helper()
	if (c.Status == capture.OK) != (c.Failure == nil) {
		t.Fatalf("status %s with failure %v", c.Status, c.Failure)
	}
	for _, f := range c.Functions {
		for _, s := range f.Stages {
			if f.Stage(s.Name) != s {
				t.Fatalf("two stages are named %s", s.Name)
			}
			for _, d := range s.DAGs {
				index, root := d.Index(), d.Root
				closed := func(when string) {
					if index[root] == nil {
						t.Fatalf("%s, %s: no root", s.Name, when)
					}
					for _, n := range index {
						for _, op := range n.Operands {
							if index[op.Node] == nil {
								t.Fatalf("%s, %s: %s dangles", s.Name, when, index.Line(n))
							}
						}
					}
				}
				if closed("at first"); len(index) != len(d.Nodes) || d.Block >= len(f.Blocks) {
					t.Fatalf("%s repeats an id, or has no block", s.Name)
				}
				for i, step := range d.Trace {
					if index.Apply(step.Edit); step.Root != nil {
						root = *step.Root
					}
					closed(fmt.Sprint("step ", i))
				}
				if last := f.Stage(capture.Selected); len(d.Trace) > 0 && last != nil && last.DAG(d.Block) != nil {
					want := last.DAG(d.Block).Index()
					for id, n := range want {
						if len(index) != len(want) || index[id] == nil || index.Line(index[id]) != want.Line(n) {
							t.Fatalf("the trace does not end in %s", want.Line(n))
						}
					}
				}
			}
		}
	}
}

func TestDAGsPrintBackAsLLVMPrintedThem(t *testing.T) {
	for _, path := range allLogs() {
		text := file(t, path)
		c := logs.Read(text)
		if checkSound(t, c); !logs.Is(text) || notes(c) != "" {
			t.Errorf("%s: Is = %v, notes: %s", path, logs.Is(text), notes(c))
		}
		dumps := 0
		for _, f := range c.Functions {
			for _, s := range f.Stages {
				for _, d := range s.DAGs {
					if s.Kind != capture.KindDAG {
						continue
					}
					dumps++
					for line := range strings.Lines(d.String()) {
						if !strings.Contains(text, line) && !strings.Contains(line, "%bb.") && !strings.Contains(path, "verbose") {
							t.Errorf("%s, %s: LLVM did not print %q", path, s.Name, line)
						}
						if strings.Contains(line, "0x") {
							t.Errorf("%s: an address is left in %q", path, line)
						}
					}
				}
			}
		}
		if want := strings.Count(text, "SelectionDAG has "); dumps != want {
			t.Errorf("%s has %d DAGs, want %d", path, dumps, want)
		}
	}
}

func TestVerboseAndDebugAddNothing(t *testing.T) {
	for plain, noisy := range map[string]string{"loop-phi-gfx1100": "-verbose", "i128-gfx900": "-debug"} {
		a, b := logs.Read(file(t, shared+plain+".log")), logs.Read(file(t, shared+plain+noisy+".log"))
		for _, s := range a.Functions[0].Stages {
			if other := b.Functions[0].Stage(s.Name); !reflect.DeepEqual(s, other) {
				t.Errorf("%s%s differs at %s", plain, noisy, s.Name)
			}
		}
	}
}

func TestTheLostChainOf2016(t *testing.T) {
	c := logs.Read(file(t, shared+"public/fdiv-2016.log"))
	if !reflect.DeepEqual(c, logs.Read(file(t, shared+"public/fdiv-2016-from-patch.log"))) {
		t.Error("the patch reads differently")
	}
	f := c.Function("fdiv_f32")
	var sizes []int
	for _, s := range f.Stages {
		if s.Kind == capture.KindDAG {
			sizes = append(sizes, len(s.DAGs[0].Nodes))
		}
	}
	if steps := len(f.Stage(capture.Trace).DAGs[0].Trace); steps != 24 || !slices.Equal(sizes, []int{21, 17, 17, 39, 39, 53}) {
		t.Errorf("%d steps, and DAGs of %v nodes", steps, sizes)
	}
	var lost []string
	for _, n := range compare.Phases(f.Stage(capture.LegalCombined).DAGs[0], f.Stage(capture.Selected).DAGs[0]).Nodes {
		if n.A != nil && n.B != nil && strings.HasPrefix(n.A.Opcode, "FM") && slices.Contains(n.Aspects, "chain") {
			lost = append(lost, fmt.Sprintf("t%d>t%d", n.A.ID, n.B.ID))
		}
	}
	if slices.Sort(lost); strings.Join(lost, " ") != "t31>t71 t32>t70 t33>t69 t34>t68 t35>t67 t36>t66" {
		t.Errorf("the chain is lost on %v", lost)
	}
}

func eachLine(text string, change func(string) string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}

func TestQuotedLogsReadAsCleanOnes(t *testing.T) {
	for _, path := range allLogs() {
		if strings.Contains(path, "patch") {
			continue
		}
		text := file(t, path)
		want := logs.Read(text)
		for name, quoted := range map[string]string{
			"mail":     eachLine(text, func(l string) string { return strings.TrimSuffix("> > "+l, "> > ") }),
			"patch":    eachLine(text, func(l string) string { return "+" + l }),
			"indented": eachLine(text, func(l string) string { return "    " + l }),
			"coloured": eachLine(text, func(l string) string { return strings.ReplaceAll(l, "t1", "\x1b[0;32mt1\x1b[0m") }),
			"fenced":   "It goes wrong here:\n\n```text\n" + text + "```\nAny idea?\n",
		} {
			if !logs.Is(quoted) || !reflect.DeepEqual(logs.Read(quoted), want) {
				t.Errorf("%s reads differently when %s", path, name)
			}
		}
	}
}

func TestCutLogsSaySo(t *testing.T) {
	text := file(t, "testdata/lds-atomic-noopt-gfx900.log")
	for at := 0; at < len(text); at += 37 {
		checkSound(t, logs.Read(text[:at]))
		checkSound(t, logs.Read(text[at:]))
	}
	for want, damaged := range map[string]string{
		"cut short":                  text[:strings.Index(text, "Created node")],
		"starts in the middle":       text[strings.Index(text, "  t3: i64"):],
		"could not be read: line 10": strings.Replace(text, "  t3: i64 = Constant<0>", "  ...", 1),
		"lacks some of the phases":   text[strings.Index(text, "Legalized selection"):],
	} {
		if c := logs.Read(damaged); c.Status != capture.OK || !strings.Contains(notes(c), want) {
			t.Errorf("status %s, and no %q in %q", c.Status, want, notes(c))
		}
	}
	if c := logs.Read("hello\n"); c.Status != capture.InvalidInput || c.Failure.Message == "" {
		t.Errorf("prose gives %+v", c)
	}
}

func TestANodeStaysUntilItsStep(t *testing.T) {
	d := logs.Read(file(t, "testdata/i128-gfx900.log")).Functions[0].Stage(capture.Trace).DAGs[0]
	removed := map[int]bool{}
	for _, s := range d.Trace {
		if removed[s.Node.ID] {
			t.Errorf("t%d is removed before it is selected", s.Node.ID)
		}
		for _, id := range s.Removed {
			removed[id] = true
		}
	}
}

func TestTraceTellsWhoChose(t *testing.T) {
	var got []string
	for _, s := range logs.Read(file(t, "testdata/lds-atomic-noopt-gfx900.log")).Functions[0].Stage(capture.Trace).DAGs[0].Trace {
		got = append(got, fmt.Sprintf("t%d %s %s %v", s.Node.ID, s.Outcome, s.By, s.Results))
	}
	want := []string{"t13 morphed pattern [13]", "t12 replaced pattern [21]", "t10 morphed pattern [10]", "t9 replaced c++ [15]", "t15 kept  []", "t14 kept  []", "t0 kept  []"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

const oldFailure = `LLVM ERROR: Cannot select: 0x1f30: i32 = ctpop 0x1e20 [ORD=2] [ID=7]
  0x1e20: i32,ch = load 0x1000, 0x1d10, 0x1c00<LD4[@g]> [ORD=1] [ID=6]
    0x1d10: i64 = GlobalAddress<i32* @g> 0 [ID=2]
    0x1c00: i64 = undef [ID=1]
In function: count
`

func TestCannotSelect(t *testing.T) {
	for text, want := range map[string]string{oldFailure: "count ctpop", file(t, "testdata/cannot-select-fiji.log"): "get_doorbell llvm.amdgcn.s.sendmsg.rtn"} {
		c := logs.Read(text)
		if checkSound(t, c); !logs.Is(text) || c.Status != capture.Failed || c.Failure.Node == nil {
			t.Fatalf("%s: %s, %+v", want, c.Status, c.Failure)
		}
		d := c.Function(c.Failure.Function).Stage(c.Failure.Phase).DAG(c.Failure.Node.Block)
		if got := c.Failure.Function + " " + d.Index()[c.Failure.Node.ID].Opcode; got != want || d.Trace[len(d.Trace)-1].Outcome != capture.Unselectable {
			t.Errorf("blames %s, want %s", got, want)
		}
	}
}

func TestNodeLines(t *testing.T) {
	for line, want := range map[string]string{
		"t5: i32 = add nuw nsw # D:1 t0, Constant:i32<-1>, a, b.c:3:4":                          "t5: i32 = add nuw nsw # D:1 t0, Constant:i32<-1>",
		"t5: i32 = add [ORD=3] [ID=-1]# D:1 t0, Register:i32 $r1 [ID=2] # D:0 ; 0x55":           "t5: i32 = add # D:1 t0, Register:i32 $r1",
		"t5: i32 = addrspacecast[0 -> 5] GlobalAddress:i64<void (i8, <2 x i8>)* @g> + 8 [TF=3]": "",
		"t5: i32 = <<Unknown Node #7>> ValueType:ch:i16, ExternalSymbol:i64'a, b', setlt:ch":    "",
		"t5: i16 = ValueType:i16":                          "",
		"t5: i32 = add t0,\n t0 // wrapped":                "t5: i32 = add t0, t0",
		"t5: i32,ch = load t0, t0<LD4[@g]> [ORD=3] [ID=1]": "t5: i32,ch = load<LD4[@g]> t0, t0",
	} {
		if want == "" {
			want = line
		}
		index := logs.Read("SelectionDAG has 2 nodes:\n t0: ch = EntryToken\n" + line).Functions[0].Stages[0].DAGs[0].Index()
		if got := index.Line(index[5]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSourceIsNoLog(t *testing.T) {
	const ir = "define void @f() {\n  ret void\n}\n"
	log := file(t, "testdata/two-funcs-gfx900.log") + oldFailure
	for i, text := range []string{
		"", ir, "; *** IR Dump After SROAPass on f ***\n" + ir,
		eachLine(log, func(l string) string { return "; " + l }) + ir,
		eachLine(log, func(l string) string { return "; CHECK: " + l }) + ir,
		"# Machine code for function f: IsSSA\n" + eachLine(log, func(l string) string { return "# " + l }) + "---\nname: f\nbody: |\n  bb.0:\n",
		`@s = constant [14 x i8] c"LLVM ERROR: no"`,
	} {
		if logs.Is(text) {
			t.Errorf("text %d is taken for a log", i)
		}
	}
}

func FuzzRead(f *testing.F) {
	text := file(f, "testdata/lds-atomic-noopt-gfx900.log")
	f.Add(eachLine(text[:strings.Index(text, ".p2align")], func(l string) string {
		if strings.Contains(l, " at ") {
			return ""
		}
		return l
	}))
	f.Add(oldFailure)
	f.Add("*** IR Dump Before A (a) ***\ndefine void @\"f\\01\"() {\n}\n*** IR Dump After L (l) ***\n; Loop:\nx:\n# *** IR Dump After B (b) ***:\n# Machine code for function f: X\n0B\tbb.0:\nllc: error: a:1:2: b\n")
	f.Fuzz(func(t *testing.T, text string) {
		logs.Is(text)
		checkSound(t, logs.Read(text))
		checkSound(t, logs.ReadLLC(text, text, nil))
	})
}

// The two sizes should read at the same speed.
func BenchmarkRead(b *testing.B) {
	log := file(b, "testdata/switch-call-x86-64.log")
	for _, megabytes := range []int{5, 50} {
		var text strings.Builder
		for i := 0; text.Len() < megabytes<<20; i++ {
			text.WriteString(strings.ReplaceAll(log, "dispatch", fmt.Sprint("f", i)))
		}
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				logs.Read(text.String())
			}
		})
	}
}

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

var (
	suiteTests = flag.String("suite.tests", "../../shared/llvm-tests", "the folder of lit tests")
	suiteAll   = flag.Bool("suite.all", false, "check every verdict of explorer suite against llc, not a sample")
	suiteKeep  = flag.String("suite.keep", "", "keep the reports in this folder")
)

// sampleOfTests returns that many of LLVM's tests, always the same.
func sampleOfTests(t testing.TB, count int) (paths []string) {
	tests, err := suite.Find(*suiteTests)
	if err != nil {
		t.Skipf("there are no tests of LLVM's to compare on: %v", err)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	for _, test := range tests[:min(count, len(tests))] {
		paths = append(paths, test.Name)
	}
	return paths
}

// A suiteCase is two sides. With two LLVMs most functions change, and with the flag few do.
type suiteCase struct{ name, llvmA, llvmB, flagB string }

var suiteCases = []suiteCase{{"versions", "19", "22", ""}, {"flag", "22", "22", "-disable-peephole"}}

func (c suiteCase) command(t testing.TB, paths []string) *exec.Cmd {
	options := []string{"suite", "-cache", t.TempDir(), "-timeout", "5m", "-format", "json", "-llvm", c.llvmA, "-llvm-b", c.llvmB, "-b", c.flagB}
	return exec.CommandContext(t.Context(), binary, append(options, paths...)...)
}

// runSuite returns the report's runs that were not skipped.
func runSuite(t testing.TB, cmd *exec.Cmd) (runs []*suite.Run, text []byte) {
	text, err := cmd.Output()
	var report struct{ Runs []*suite.Run }
	if json.Unmarshal(text, &report) != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	// LLVM 19 passes the limit of memory on a few of the tests.
	hasTrouble := slices.ContainsFunc(report.Runs, func(r *suite.Run) bool { return r.Trouble })
	if code := cmd.ProcessState.ExitCode(); code < 0 || code > 2 || (code == 2) != hasTrouble {
		t.Fatalf("%v, where a line has trouble: %v", err, hasTrouble)
	}
	return slices.DeleteFunc(report.Runs, func(r *suite.Run) bool { return r.Verdict == suite.Skipped }), text
}

// llcCommands returns each side's packaged llc, ready to compile a RUN line.
func (c suiteCase) llcCommands(t testing.TB, runs []*suite.Run) (commands [][2]*exec.Cmd) {
	llvm, err := compiler.New(compiler.Options{LLVM: []string{c.llvmA, c.llvmB}})
	if err != nil {
		t.Fatal(err)
	}
	defer llvm.Close()
	scratch := t.TempDir()
	commands = make([][2]*exec.Cmd, len(runs))
	for i, run := range runs {
		raw := []byte(readFile(t, run.File))
		line, _ := lit.Choose(raw, run.Run) // The suite has found it.
		for side, name := range []string{c.llvmA, c.llvmB} {
			r, err := compiler.RequestFor(raw, line)
			r.LLVM = name
			if err == nil {
				r, err = llvm.Piped(t.Context(), r)
			}
			if err != nil {
				t.Fatal(err)
			}
			if filepath.Ext(run.File) == ".mir" {
				r.Flags = append([]string{"-x=mir"}, r.Flags...)
			}
			if side == 1 && c.flagB != "" {
				r.Flags = append(slices.Clip(r.Flags), c.flagB)
			}
			toolchain, _ := llvm.Toolchain(name)
			cmd := exec.CommandContext(t.Context(), toolchain.Path, r.Flags...)
			cmd.Dir, cmd.Stdin, cmd.Env = scratch, bytes.NewReader(r.Source), append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
			commands[i][side] = cmd
		}
	}
	return commands
}

func onEveryCore(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait()
}

var (
	functionStart = regexp.MustCompile(`-- Begin function (\S+)`)
	instruction   = regexp.MustCompile(`^\t([a-z@].*?)(\s*(;|//|# ).*)?$`)
	// Labels, and PTX's virtual registers, mean the same under any number.
	numberedName = regexp.MustCompile(`(L\w*?|BB|%[a-z]+)\d+(_\d+)?\b|\s+`)
)

// instructionsOf reads assembly with none of the explorer's code, by function.
func instructionsOf(asm []byte) map[string]string {
	functions, name := map[string]string{}, ""
	for line := range strings.SplitSeq(string(asm), "\n") {
		if found := functionStart.FindStringSubmatch(line); found != nil {
			name = found[1]
		} else if strings.Contains(line, "-- End function") {
			name = ""
		} else if found := instruction.FindStringSubmatch(line); found != nil && name != "" && !strings.Contains(line, " = ") {
			functions[name] += numberedName.ReplaceAllString(found[1], "$1") + "\n"
		}
	}
	return functions
}

// disagreement holds a run to what the two llc's did. It reports whether those alone decide the verdict.
func disagreement(run *suite.Run, outputs [2][]byte, fails [2]bool, isOneLLVM bool) (text string, isDecided bool) {
	want := map[[2]bool]suite.Verdict{{true, true}: suite.BothFail, {false, true}: suite.NewlyFails, {true, false}: suite.NewlyCompiles}[fails]
	a, b := instructionsOf(outputs[0]), instructionsOf(outputs[1])
	switch {
	case want != "":
	case bytes.Equal(outputs[0], outputs[1]):
		want = suite.Same
	case !maps.Equal(a, b) || isOneLLVM && len(a) == 0:
		want = suite.Changed
	case run.Verdict == suite.Same || run.Verdict == suite.Changed:
		return "", false // Comments, directives or the numbers of labels differ.
	}
	if run.Verdict != want {
		return fmt.Sprintf("the verdict is %s, and llc's is %q", run.Verdict, want), true
	}
	for name := range a {
		// A symbol may have a prefix, or quotes.
		isIt := func(f *suite.Function) bool {
			return strings.Contains(name, strings.TrimPrefix(f.Name, "\x01")) || strings.HasPrefix(name, "__unnamed")
		}
		if want == suite.Changed && a[name] != b[name] && !slices.ContainsFunc(run.Functions, isIt) {
			return "@" + name + " changed, and is not listed", true
		}
	}
	return "", true
}

func TestSuiteAgreesWithLLC(t *testing.T) {
	paths := sampleOfTests(t, 5)
	if *suiteAll {
		paths = []string{*suiteTests}
	}
	for _, c := range suiteCases {
		t.Run(c.name, func(t *testing.T) {
			runs, text := runSuite(t, c.command(t, paths))
			if *suiteKeep != "" {
				if err := os.WriteFile(filepath.Join(*suiteKeep, c.name+".json"), text, 0o600); err != nil {
					t.Error(err)
				}
			}
			commands, decided := c.llcCommands(t, runs), make([]bool, len(runs))
			onEveryCore(len(runs), func(i int) {
				var outputs [2][]byte
				var fails [2]bool
				for side, cmd := range commands[i] {
					output, err := cmd.Output()
					outputs[side], fails[side] = output, err != nil
				}
				var text string
				if text, decided[i] = disagreement(runs[i], outputs, fails, c.llvmA == c.llvmB); text != "" {
					t.Errorf("%s, RUN line %d: %s", runs[i].File, runs[i].Run, text)
				}
			})
			counts := map[string]int{}
			for i, run := range runs {
				counts[string(run.Verdict)+map[bool]string{false: " (llc's outputs differ, but in no instruction)"}[decided[i]]]++
			}
			if t.Log(len(runs), "RUN lines:", counts); len(runs) == 0 {
				t.Error("nothing was compared")
			}
		})
	}
}

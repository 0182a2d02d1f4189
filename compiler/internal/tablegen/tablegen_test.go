package tablegen

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

const toyFolder = "lib/Target/Toy/"

// A toy is a copy of the target in testdata, with a library that was built from it.
type toy struct {
	Target
	plain map[string]string // what TableGen gives LLVM's build, by class
}

func onEachLLVM(t *testing.T, test func(*testing.T, *toy)) {
	for _, major := range []string{"19", "22"} {
		t.Run("LLVM"+major, func(t *testing.T) {
			llvm, err := toolchain.Resolve(major)
			must(t, err)
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS("testdata/llvm")))
			must(t, os.Symlink(filepath.Join(llvm.Prefix, "include"), filepath.Join(dir, "include")))
			// Empty files hide the real targets' intrinsics, which would take most of TableGen's time.
			intrinsics, _ := filepath.Glob(filepath.Join(dir, "include/llvm/IR/Intrinsics?*.td"))
			must(t, os.MkdirAll(filepath.Join(dir, toyFolder, "llvm/IR"), 0o700))
			for _, file := range intrinsics {
				must(t, os.WriteFile(filepath.Join(dir, toyFolder, "llvm/IR", filepath.Base(file)), nil, 0o600))
			}
			description, err := Describe(checkout.Checkout{Dir: dir}, "toy-unknown-none")
			must(t, err)
			toy := &toy{Target{description, Library{}, llvm.TableGen(), t.TempDir()}, map[string]string{}}
			toy.build(t, "ToyDAGToDAGISel", run{toy.dag, []string{"-gen-dag-isel"}})
			test(t, toy)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	initializer = regexp.MustCompile(`(?s)Match(?:erTable|Table0)\[\] = (\{.*?\};)`)
	comments    = regexp.MustCompile(`/\*.*?\*/|//.*`)
	enumerator  = regexp.MustCompile(`\b[A-Za-z][\w:]*\(?`)
)

// build has a C++ compiler make a table's bytes, with a number of its own for each enumerator.
func (y *toy) build(t *testing.T, class string, r run) {
	must(t, y.run(t.Context(), r, func(output io.Reader) error {
		text, err := io.ReadAll(output)
		y.plain[class] = string(text)
		return err
	}))
	var seen []string
	table := comments.ReplaceAllString(initializer.FindStringSubmatch(y.plain[class])[1], "")
	table = enumerator.ReplaceAllStringFunc(table, func(name string) string {
		if strings.HasSuffix(name, "(") {
			return name
		}
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return strconv.Itoa(slices.Index(seen, name) + 1)
	})
	program := filepath.Join(t.TempDir(), "library")
	compile := exec.CommandContext(t.Context(), "g++", "-xc++", "-o", program, "-")
	method, variable := "getMatchTable() const", "MatchTable0"
	if class == "ToyDAGToDAGISel" {
		method, variable = "SelectCode(SDNode *)", "MatcherTable"
	}
	compile.Stdin = strings.NewReader(fmt.Sprintf(`
		#define TARGET_VAL(X) (X) & 255, (X) >> 8 & 255
		#define GIMT_Encode2 TARGET_VAL
		#define GIMT_Encode4(X) TARGET_VAL(X), TARGET_VAL((X) >> 16)
		namespace llvm {
		struct SDNode;
		struct %[1]s { const void *%[2]s; };
		const void *%[1]s::%[2]s { static const unsigned char %[3]s[] = %[4]s return %[3]s; }
		}
		int main() {}`, class, method, variable, table))
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	library, err := ReadLibrary(program)
	must(t, err)
	y.Library[class] = library[class]
}

// offsetOf returns TableGen's own offset for the first line of the library's table that matches.
func (y *toy) offsetOf(t *testing.T, line string) int {
	t.Helper()
	found := regexp.MustCompile(`/\* *(\d+)\*/ *` + line).FindStringSubmatch(y.plain["ToyDAGToDAGISel"])
	if found == nil {
		t.Fatalf("the table has no %s", line)
	}
	offset, _ := strconv.Atoi(found[1])
	return offset
}

func (y *toy) edit(t *testing.T, file, from, to string) {
	t.Helper()
	file = filepath.Join(y.sources.Dir, toyFolder, file)
	text, err := os.ReadFile(file)
	if must(t, err); !strings.Contains(string(text), from) {
		t.Fatalf("%s has no %q", file, from)
	}
	must(t, os.WriteFile(file, []byte(strings.Replace(string(text), from, to, 1)), 0o600))
}

// newStore counts the runs of TableGen.
func newStore(t *testing.T, dir string, runs *atomic.Int32) *Store {
	s := NewStore(dir, func(message string) {
		if strings.HasPrefix(message, "running TableGen") {
			runs.Add(1)
		}
	})
	t.Cleanup(s.Close)
	return s
}

func (y *toy) names(t *testing.T) (*Names, error) {
	return newStore(t, t.TempDir(), new(atomic.Int32)).Names(y.Target).Wait(t.Context(), true)
}

func TestNames(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, y *toy) {
		names, err := y.names(t)
		must(t, err)
		for line, want := range map[string]capture.CheckSource{
			`OPC_CheckPredicate.*aligned_load`: {Name: "aligned_load", Expression: "return cast<LoadSDNode>(N)->getAlign() >= 8;", File: toyFolder + "Toy.td", Line: 21},
			`OPC_CheckComplexPat`:              {Name: "Address", Expression: "SelectAddress", File: toyFolder + "Toy.td", Line: 18},
			`OPC_CheckPatternPredicate.*isNamed`: {
				Name: "HasMul, IsModern", File: toyFolder + "Toy.td", Line: 14,
				Expression: `(Subtarget->hasMul()) && (Subtarget->getGeneration() >= 3 && !Subtarget->isNamed("old"))`,
			},
			`OPC_CheckPredicate.*anonymous`: {Name: "OneUse", Expression: "return N->hasOneUse();", File: toyFolder + "ToyPatterns.td", Line: 17},
			// HasMul has the same C++.
			`OPC_CheckPatternPredicate.*hasMul\(\)\)\n`: {Name: "CanMultiply", Expression: "Subtarget->hasMul()", File: toyFolder + "ToyPatterns.td", Line: 12},
		} {
			got, _ := names.Checks.Get(y.offsetOf(t, line))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", line, diff)
			}
		}
		const product = "(mul:i32 i32:$a, i32:$b) => (MUL $a, $b)"
		for line, want := range map[string]capture.PatternSource{
			`OPC_Morph.*LOAD_FAST`:                         {Text: "(ld:i32 Address:$at)<<unindexedload>><<load>><<aligned_load>> => (LOAD_FAST Address:$at)", Line: 4},
			`OPC_Morph.*MUL`:                               {Text: product, Line: 2},
			`OPC_Morph.*MUL.*\n.*\n.*\n.*\n.*End of Scope`: {Text: product, Line: 14}, // TableGen gives it the line of its twin.
			`OPC_CompleteMatch`:                            {Text: "(bitconvert:f32 i32:$a) => GPR:$a", Line: 6},
		} {
			want.File = toyFolder + "ToyPatterns.td"
			if got, _ := names.Patterns.Get(y.offsetOf(t, line)); got.PatternSource != want {
				t.Errorf("%s: got %+v, want %+v", line, got, want)
			}
		}
		if ends := strings.Count(y.plain["ToyDAGToDAGISel"], "// Src: "); len(names.Patterns.Index) != ends {
			t.Errorf("%d of %d patterns are named", len(names.Patterns.Index), ends)
		}
		got, _ := names.Operands.Get("LOAD")
		if diff := cmp.Diff(capture.OperandNames{Defs: []string{"value"}, Uses: []string{"from.base", "from.offset"}}, got); diff != "" {
			t.Error(diff)
		}

		store := newStore(t, t.TempDir(), new(atomic.Int32))
		for pass, want := range map[string][]capture.PatternSource{
			"toy-combiner":       {{Text: "halve", File: toyFolder + "Toy.td", Line: 44}, {Text: "drop_freeze", File: toyFolder + "Toy.td", Line: 42}},
			"instruction-select": {{Text: "(add:i32 i32:$left, i32:$right) => (ADD i32:$left, i32:$right)", File: toyFolder + "Toy.td", Line: 32}, {Text: product}},
		} {
			r, class := y.rulesRun(pass)
			y.build(t, class, r)
			rules, err := store.Rules(y.Target, names, pass).Wait(t.Context(), true)
			must(t, err)
			for i, end := range regexp.MustCompile(`(?s)GIR_\w*Done.*?// Label \d+: @(\d+)`).FindAllStringSubmatch(y.plain[class], len(want)) {
				offset, _ := strconv.Atoi(end[1])
				if got, _ := rules.Get(offset); got != want[i] {
					t.Errorf("%s: the rule that ends at %d is %+v, want %+v", pass, offset, got, want[i])
				}
			}
			y.Library[class][len(y.Library[class])-1]++
			if _, err := store.Rules(y.Target, names, pass).Wait(t.Context(), true); fmt.Sprint(err) != errMismatch.Error() {
				t.Errorf("%s: another table gives %v", pass, err)
			}
		}
	})
}

func TestSourcesThatDoNotMatch(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, y *toy) {
		must(t, os.MkdirAll(filepath.Dir(y.builtMatcher()), 0o700))
		must(t, os.WriteFile(y.builtMatcher(), []byte(y.plain["ToyDAGToDAGISel"]), 0o600))
		for _, edit := range []struct{ what, file, from, to, problem string }{
			{"one pattern more", "ToyPatterns.td", "1...6", "1...7", "other tables"},
			{"another constant", "ToyPatterns.td", "1...6", "2...7", "other tables"},
			{"another instruction", "ToyPatterns.td", "(LOAD Address", "(LOAD_FAST Address", "other tables"},
			{"other C++ than the build tree has", "Toy.td", "getAlign() >= 8", "getAlign() >= 16", "other tables"},
			{"an error", "Toy.td", "def MUL : ToyInst", "def MUL : Unheard", "rejects them (lib/Target/Toy/Toy.td:34:"},
		} {
			y.edit(t, edit.file, edit.from, edit.to)
			if names, err := y.names(t); names != nil || err == nil || !strings.Contains(err.Error(), edit.problem) {
				t.Errorf("with %s: got the error %v, want one with %q and no names", edit.what, err, edit.problem)
			}
			y.edit(t, edit.file, edit.to, edit.from)
		}
	})
}

func TestNamesAreMadeOnceUntilAFileChanges(t *testing.T) {
	onEachLLVM(t, func(t *testing.T, y *toy) {
		var runs atomic.Int32
		dir := t.TempDir()
		expect := func(s *Store, isPatient bool, line int, wantRuns int32) {
			t.Helper()
			names, err := s.Names(y.Target).Wait(t.Context(), isPatient)
			must(t, err)
			if got, _ := names.Patterns.Get(y.offsetOf(t, "OPC_Morph.*LOAD_FAST")); got.Line != line || runs.Load() != wantRuns {
				t.Errorf("line %d after %d runs of TableGen, want %d after %d", got.Line, runs.Load(), line, wantRuns)
			}
		}
		first, second := newStore(t, dir, &runs), newStore(t, dir, &runs)
		if _, err := first.Names(y.Target).Wait(t.Context(), false); !errors.Is(err, ErrPending) {
			t.Errorf("an impatient caller got %v", err)
		}
		expect(first, true, 4, 2)
		expect(second, false, 4, 2)
		y.edit(t, "ToyPatterns.td", "let Predicates", "// A new line.\nlet Predicates")
		expect(second, true, 5, 4)
	})
}

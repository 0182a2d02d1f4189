package build

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// laterChanges rewrites declarations in LLVM 22's headers as later LLVMs have them. The last
// two are made up: one virtual method gains a parameter, and another is renamed.
var laterChanges = []struct{ header, pattern, replacement string }{
	{"Config/llvm-config.h", `LLVM_VERSION_MAJOR 22`, `LLVM_VERSION_MAJOR 23`},
	{"CodeGen/CommandFlags.h", `(setFunctionAttributes\()(StringRef CPU, StringRef Features),\s*(\w+ &\w)`, `$1$3, $2, StringRef Tune = ""`},
	{"Target/TargetMachine.h", `static (std::pair<int, int>) parseBinutilsVersion.*`, `virtual bool shouldDefaultToNewPM() const;`},
	{"Target/TargetMachine.h", `(buildCodeGenPipeline\(ModulePassManager &,)([^)]*Option &,)`, `$1 ModuleAnalysisManager &, $2 MCContext &,`},
	{"Target/TargetMachine.h", `\*(getMCSubtargetInfo\(\) const) \{.*`, `&$1;`},
	{"Target/TargetOptions.h", `(?m)^.* (BinutilsVersion\{|FloatABIType =).*`, ``},
	{"MC/MCTargetOptions.h", `std::string ABIName;`, `$0 std::pair<int, int> BinutilsVersion; static std::pair<int, int> parseBinutilsVersion(StringRef);`},
	{"MC/TargetRegistry.h", `(createMCAsmParser\([^)]*MII),\s*const MCTargetOptions &Options\) const \{[^}]*\}`, `$1) const;`},
	{"MC/MCSubtargetInfo.h", `const char \*Key;`, `private: $0 public: const char *key() const;`},
	{"MC/MCSubtargetInfo.h", `Found->Key`, `Found->key()`},
	{"MC/MCSubtargetInfo.h", `const char \*Desc;`, `const char *desc() const;`},
	{"Analysis/RuntimeLibcallInfo.h", `const Triple &TT,[^)]*(StringRef ABIName)`, `$1`},
	{"CodeGen/SelectionDAGISel.h", `(SelectCodeCommon\([^)]*)`, `$1, const uint8_t *OperandLists`},
	{"CodeGen/SelectionDAGISel.h", `CheckPatternPredicate\(unsigned PredNo`, `$0, bool IsNew`},
	{"CodeGen/SelectionDAGISel.h", `CheckComplexPattern\(`, `checkComplexPattern(`},
}

func TestTheProbeCompilesWithTheKnownChangesOfLaterLLVMs(t *testing.T) {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		t.Fatal(err)
	}
	b := builder{Toolchain: llvm, work: t.TempDir()}
	files := map[string]string{}
	for _, change := range laterChanges {
		name, pattern := "llvm/"+change.header, regexp.MustCompile(change.pattern)
		if files[name] == "" {
			text, _ := os.ReadFile(filepath.Join(llvm.Prefix, "include", name)) // The pattern then fails.
			files[name] = string(text)
		}
		if !pattern.MatchString(files[name]) {
			t.Fatalf("%s has no %s", name, pattern)
		}
		files[name] = pattern.ReplaceAllString(files[name], change.replacement)
	}
	for _, source := range strings.Fields("Compile Options LegacyPipeline NewPipeline Subtarget Figures Selection") {
		files["Unit.cpp"] += "#include \"" + source + ".cpp\"\n"
	}
	files["Unit.cpp"] += "struct Caller : SelectionDAGISel { void call(); };\nvoid Caller::call() { SelectCodeCommon(nullptr, nullptr, 0, nullptr); }\n"
	symbols, hooks := compileOverlaid(t, b, files)

	for _, called := range []string{"setFunctionAttributesERNS_6ModuleE", "15MCTargetOptions20parseBinutilsVersion", "25RuntimeLibraryInfoWrapperC1ENS_9StringRefE", "3keyEv"} {
		if !slices.ContainsFunc(symbols, func(name string) bool { return strings.Contains(name, called) }) {
			t.Errorf("nothing calls %s", called)
		}
	}
	checkWrapped(t, symbols, hooks, "_ZN4llvm16SelectionDAGISel16SelectCodeCommon")
	var unmatched []string
	for _, h := range hooks {
		if h.mark == unmatchedVirtualMark {
			unmatched = append(unmatched, h.Name)
		}
	}
	if slices.Sort(unmatched); !slices.Equal(unmatched, []string{"SelectionDAGISel::CheckComplexPattern", "SelectionDAGISel::CheckPatternPredicate"}) {
		t.Errorf("the virtual methods that do not match are %q", unmatched)
	}
}

// A build with assertions has LLVM_ENABLE_ABI_BREAKING_CHECKS, which changes the types of iterators, and so mangled names.
func TestWrappedNamesFollowTheABI(t *testing.T) {
	llvm, err := toolchain.Resolve("22")
	if err != nil {
		t.Fatal(err)
	}
	header, err := os.ReadFile(filepath.Join(llvm.Prefix, "include/llvm/Config/abi-breaking.h"))
	if err != nil {
		t.Fatal(err)
	}
	for setting, mangled := range map[string]string{"0": "Lb0ELb0Ev", "1": "Lb1ELb0Ev"} {
		symbols, hooks := compileOverlaid(t, builder{Toolchain: llvm, work: t.TempDir()}, map[string]string{
			"llvm/Config/abi-breaking.h": regexp.MustCompile(`(#define LLVM_ENABLE_ABI_BREAKING_CHECKS) \d`).ReplaceAllString(string(header), "$1 "+setting),
			"Unit.cpp":                   "#include \"SourceLines.cpp\"\nvoid call(Instruction *I, BasicBlock *B) { I->insertInto(B, B->end()); }\n",
		})
		if name := checkWrapped(t, symbols, hooks, "_ZN4llvm11Instruction10insertInto"); !strings.Contains(name, mangled) {
			t.Errorf("with the macro at %s, the name is %s", setting, name)
		}
	}
}

// checkWrapped returns the symbol that starts so, which a hook must wrap.
func checkWrapped(t *testing.T, symbols []string, hooks []hook, prefix string) string {
	t.Helper()
	i := slices.IndexFunc(symbols, func(name string) bool { return strings.HasPrefix(name, prefix) })
	if i < 0 || !slices.Contains(wrapFlags(hooks, nil), "-Wl,--wrap="+symbols[i]) {
		t.Fatalf("the call of %s is not among %q", prefix, wrapFlags(hooks, nil))
	}
	return symbols[i]
}

// compileOverlaid compiles the Unit.cpp among the files, whose headers stand in for LLVM's.
func compileOverlaid(t *testing.T, b builder, files map[string]string) (symbols []string, hooks []hook) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(b.work, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // The write reports it.
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sources, _ := filepath.Abs("../src")
	flags, err := b.compilerFlags(t.Context())
	if err == nil {
		_, err = b.runCompiler(t.Context(), slices.Concat([]string{"-I.", "-I" + sources}, flags, []string{"-c", "Unit.cpp"})...)
	}
	if err != nil {
		t.Fatal(err)
	}
	object := filepath.Join(b.work, "Unit.o")
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, _ := file.Symbols() // The caller misses what it looks for.
	for _, symbol := range table {
		symbols = append(symbols, symbol.Name)
	}
	if hooks, err = declaredHooks(object); err != nil {
		t.Fatal(err)
	}
	return symbols, hooks
}

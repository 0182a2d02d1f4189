package symbols

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamesAndRoles(t *testing.T) {
	for symbol, want := range map[string]Function{
		"_ZNK4llvm16SITargetLowering11LowerFDIV32ENS_7SDValueERNS_12SelectionDAGE":                                      {"SITargetLowering::LowerFDIV32", Decides},
		"_ZN12_GLOBAL__N_111DAGCombiner22visitFADDForFMACombineIN4llvm17EmptyMatchContextEEENS2_7SDValueEPNS2_6SDNodeE": {"DAGCombiner::visitFADDForFMACombine", Decides},
		"_ZL11combineMaskPN4llvm6SDNodeE.cold":                                                                          {"combineMask", Decides},
		"_ZN4llvm12_GLOBAL__N_16Folder3runEv.llvm.123":                                                                  {"Folder::run", Decides},
		"_ZThn8_N4llvm6Folder3runEv":                                                                                    {"Folder::run", Decides},
		// A lambda, and the same inlined into std::function.
		"_ZZN4llvm14CombinerHelper9matchMaskEvENK3$_0clEv":                                                {"CombinerHelper::matchMask", Decides},
		"_ZNSt17_Function_handlerIFvvEZN4llvm14CombinerHelper9matchMaskEvE3$_0E9_M_invokeERKSt9_Any_data": {"CombinerHelper::matchMask", Decides},
		"_ZNKSt8functionIFvvEEclEv":                             {"std::function::operator()", Helps},
		"_ZN4llvm12SelectionDAG7getNodeEjRKNS_5SDLocENS_3EVTE":  {"SelectionDAG::getNode", Helps},
		"_ZN4llvm7BuildMIERNS_15MachineFunctionE":               {"BuildMI", Helps},
		"_ZN4llvm12SelectionDAG8LegalizeEv":                     {"SelectionDAG::Legalize", Dispatches},
		"_ZN4llvm13FPPassManager13runOnFunctionERNS_8FunctionE": {"FPPassManager::runOnFunction", RunsPasses},
		"_ZN5probe11NodeTracker12NodeInsertedEPN4llvm6SDNodeE":  {"probe::NodeTracker::NodeInserted", InProbe},
		"__wrap__ZN4llvm12SelectionDAG8LegalizeEv":              {"__wrap__ZN4llvm12SelectionDAG8LegalizeEv", InProbe},
	} {
		if got := FunctionOf(symbol); got != want {
			t.Errorf("%s is %+v, want %+v", symbol, got, want)
		}
	}
}

// The program has functions that share a page, one that spans several, and one with a long name.
func TestTableAgreesWithDebugELF(t *testing.T) {
	compiler, err := exec.LookPath("c++")
	if err != nil {
		t.Skip(err)
	}
	program := filepath.Join(t.TempDir(), "program")
	build := exec.CommandContext(t.Context(), compiler, "-x", "c++", "-", "-no-pie", "-o", program)
	build.Stdin = strings.NewReader(`void a() {} void large() { asm(".skip 20000"); } void ` + strings.Repeat("b", 3000) + `() {} int main() {}`)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	file, err := elf.Open(program)
	if err != nil {
		t.Skip(err) // This system's programs are not ELF.
	}
	defer file.Close()
	all, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	table, err := Open(program)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(program); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, s := range all {
		if !strings.HasPrefix(s.Name, "_Z") {
			continue
		}
		for _, address := range []uint64{s.Value, s.Value + s.Size/2, s.Value + s.Size - 1} {
			if got, _ := table.At(address); got != FunctionOf(s.Name) {
				t.Errorf("%#x is in %.40s, want %.40s", address, got.Name, s.Name)
			}
		}
		checked++
	}
	if checked != 3 {
		t.Errorf("checked %d functions, want 3", checked)
	}
	for _, address := range []uint64{0, 0x1000, 0x7f0000000000} {
		if got, isKnown := table.At(address); isKnown {
			t.Errorf("%#x is in %s, but the program has no code there", address, got.Name)
		}
	}
}

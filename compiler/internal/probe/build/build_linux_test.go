package build

import (
	"bufio"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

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
	sources, _ := filepath.Abs("../src")
	for setting, mangled := range map[string]string{"0": "Lb0ELb0Ev", "1": "Lb1ELb0Ev"} {
		b := builder{Toolchain: llvm, work: t.TempDir()}
		for name, text := range map[string]string{
			"llvm/Config/abi-breaking.h": regexp.MustCompile(`(#define LLVM_ENABLE_ABI_BREAKING_CHECKS) \d`).ReplaceAllString(string(header), "$1 "+setting),
			"Caller.cpp":                 "#include \"SourceLines.cpp\"\nvoid call(Instruction *I, BasicBlock *B) { I->insertInto(B, B->end()); }\n",
		} {
			path := filepath.Join(b.work, name)
			_ = os.MkdirAll(filepath.Dir(path), 0o700) // The write reports it.
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		flags, err := b.compilerFlags(t.Context())
		if err == nil {
			_, err = b.runCompiler(t.Context(), slices.Concat([]string{"-I.", "-I" + sources}, flags, []string{"-c", "Caller.cpp"})...)
		}
		if err != nil {
			t.Fatal(err)
		}
		object := filepath.Join(b.work, "Caller.o")
		file, err := elf.Open(object)
		if err != nil {
			t.Fatal(err)
		}
		symbols, _ := file.Symbols()
		file.Close()
		hooks, _ := declaredHooks(object)
		wrapped := wrapFlags(hooks, nil)
		i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return strings.HasPrefix(s.Name, "_ZN4llvm11Instruction10insertInto") })
		if i < 0 || !strings.Contains(symbols[i].Name, mangled) || !slices.Contains(wrapped, "-Wl,--wrap="+symbols[i].Name) {
			t.Errorf("with the macro at %s, the call's name is not among %q", setting, wrapped)
		}
	}
}

// The kernel closes a killed explorer's end of the pipe, as release does.
func TestACompilersChildrenEndWithThePipe(t *testing.T) {
	cmd, release, err := command(t.Context(), "sh", "-c", "sleep 600 & echo $!; wait")
	if err != nil {
		t.Fatal(err)
	}
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(out).ReadString('\n')
	alive := func() bool {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/status")
		return err == nil && !strings.Contains(string(status), "zombie")
	}
	if !alive() {
		t.Fatal("the child never ran")
	}
	release()
	for deadline := time.Now().Add(30 * time.Second); alive(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the child lives on")
		}
	}
	_ = cmd.Wait() // It was killed.
}

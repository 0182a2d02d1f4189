package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/internal/testsources"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"explorer": main})
}

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../web/internal/examples")
	if err != nil {
		t.Fatal(err)
	}
	buildProbes(t, "22", "19")
	namedLLVM, sources, hasSources := testsources.Find()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			if name != "sources" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return hasSources, nil
		},
		Setup: func(env *testscript.Env) error {
			// The scripts share the user's LLVMs and built probes, and Graphviz's compiled code.
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "CXX"} {
				env.Setenv(name, os.Getenv(name))
			}
			if places, set := os.LookupEnv("ISEL_EXPLORER_LLVM_PATH"); set {
				env.Setenv("ISEL_EXPLORER_LLVM_PATH", places)
			}
			env.Setenv("NAMED_LLVM", namedLLVM)
			env.Setenv("SOURCES", sources)
			env.Setenv("EXAMPLES", examples)
			env.Setenv("TESTDATA", filepath.Join(examples, "../../../compiler/testdata"))
			for _, llvm := range compiler.Installations() {
				env.Setenv("LLVM"+llvm.Version[:2], llvm.Path)
				env.Setenv("VERSION"+llvm.Version[:2], llvm.Version)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"enlarge": enlarge, "exits": exits, "wellformed": wellFormed},
	})
}

// buildProbes keeps a build's progress out of the output that scripts check.
func buildProbes(t *testing.T, llvms ...string) {
	c, err := compiler.New(compiler.Options{LLVM: llvms})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, llvm := range llvms {
		if _, err := c.Abilities(t.Context(), llvm); err != nil {
			t.Fatal(err)
		}
	}
}

// exits CODE ARGS... runs the explorer and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("explorer", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// wellFormed json|xml requires that of the last standard output.
func wellFormed(ts *testscript.TestScript, _ bool, args []string) {
	unmarshal := map[string]func([]byte, any) error{"json": json.Unmarshal, "xml": xml.Unmarshal}[args[0]]
	ts.Check(unmarshal([]byte(ts.ReadFile("stdout")), &struct{}{}))
}

// enlarge pads files with comments until they count as large.
func enlarge(script *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		script.Check(os.WriteFile(script.MkAbs(name), []byte(script.ReadFile(name)+strings.Repeat("; padding\n", 10_000)), 0o600))
	}
}

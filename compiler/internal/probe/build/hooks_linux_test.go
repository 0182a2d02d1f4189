package build_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/build"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

var allHooks = flag.Bool("hooks.all", false, "break every hook in turn, and not one each of a few features")

// Each broken hook takes two links of LLVM. These cover features that others need, and features that need others.
var brokenByDefault = []features.Feature{"DAGs", "MachineInstrs", "Trace", "Schedules"}

// hookedSource has work for both legalizers, and a loop with no preheader.
const hookedSource = `define void @f(ptr addrspace(1) %p, i37 %a, float %x, i1 %c) {
  %b = add i37 %a, 5
  store i37 %b, ptr addrspace(1) %p
  %q = fdiv float 3.0, %x
  br i1 %c, label %loop, label %end
loop:
  store volatile float %q, ptr addrspace(1) %p
  br label %loop
end:
  ret void
}
`

// shown tells whether a feature's results are in the compiles of the two selectors.
var shown = map[features.Feature]func(dag, global *capture.Function) bool{
	"RequiredPasses": func(f, _ *capture.Function) bool { return f.Stage("loop-simplify") != nil },
	"Figures":        func(f, _ *capture.Function) bool { return len(f.Opcodes) > 0 },
	"DAGs":           func(f, _ *capture.Function) bool { return f.Stage(capture.Selected) != nil },
	"Trace":          func(f, _ *capture.Function) bool { return f.Stage(capture.Trace) != nil },
	"DAGSteps":       func(f, _ *capture.Function) bool { return hasSteps(f.Stage(capture.Legalized)) },
	"TypeSteps":      func(f, _ *capture.Function) bool { return hasSteps(f.Stage(capture.TypeLegalized)) },
	"Lineage":        func(f, _ *capture.Function) bool { return len(f.Lineage) > 0 },
	"MachineInstrs": func(f, _ *capture.Function) bool {
		return slices.ContainsFunc(f.Stage("finalize-isel").IDs, isSet) || slices.ContainsFunc(f.Stage("amdgpu-isel").IDs, isSet)
	},
	"Schedules": func(f, _ *capture.Function) bool { return f.Schedule("machine-scheduler") != nil },
	"GlobalISelSteps": func(_, f *capture.Function) bool { // It would still have the steps of any machine pass.
		return slices.ContainsFunc(f.Stage("legalizer").Rewrites, func(r capture.Rewrite) bool { return r.Action == "custom" })
	},
	"Allocation": func(f, _ *capture.Function) bool { return len(f.Allocation) > 0 },
}

func isSet(id int) bool { return id != 0 }

func hasSteps(s *capture.Stage) bool {
	return s != nil && (len(s.Rewrites) > 0 || len(s.DAGs) > 0 && len(s.DAGs[0].Rewrites) > 0)
}

// onlyAMDGPU is an llvm-config that makes links quick: every other target is AMDGPU again.
const onlyAMDGPU = `#!/bin/sh
[ "$1" = --targets-built ] && exec echo AMDGPU
%[1]q "$@" || exit
[ "$1" = --link-static ] || exit 0
for target in $(%[1]q --targets-built | sed s/AMDGPU//); do
	for part in TargetInfo Target TargetMC AsmPrinter AsmParser; do
		echo -Wl,--defsym=LLVMInitialize$target$part=LLVMInitializeAMDGPUTargetInfo
	done
done
`

var hookRecord = regexp.MustCompile("[wv](" + strings.Trim(strings.ReplaceAll(fmt.Sprint(features.All()), " ", "|"), "[]") + `) (_Z\w+|\w+::\w+)\x00`)

func TestABrokenHookCostsOnlyItsFeature(t *testing.T) {
	llvm, err := toolchain.Resolve("22")
	cache, cacheErr := os.UserCacheDir()
	if err != nil || cacheErr != nil {
		t.Fatal(err, cacheErr)
	}
	config := probe.Config{Toolchain: llvm, CacheDir: filepath.Join(cache, "isel-explorer"), Progress: func(string) {},
		Limits: backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 64 << 20}}
	compileBoth := func(t *testing.T, config probe.Config) (both [2]*capture.Capture) {
		p := probe.New(config)
		defer p.Close()
		for i, selector := range []string{"-global-isel=0", "-global-isel"} {
			result, err := p.Run(t.Context(), backend.Job{Source: []byte(hookedSource), Flags: []string{"-mtriple=amdgcn", "-mcpu=gfx900", selector}, Detailed: true})
			if err != nil || result.Capture.Status != capture.OK {
				t.Fatalf("%s: %v, %+v", selector, err, result)
			}
			both[i] = result.Capture
		}
		return both
	}
	whole := compileBoth(t, config)

	// The usual cache's objects spare a compile.
	objects, err := build.Objects(t.Context(), llvm, config.CacheDir, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	set := filepath.Dir(objects[0])
	config.Toolchain.Config = filepath.Join(t.TempDir(), "llvm-config")
	if err := os.WriteFile(config.Toolchain.Config, fmt.Appendf(nil, onlyAMDGPU, llvm.Config), 0o700); err != nil {
		t.Fatal(err)
	}
	hooked := map[features.Feature]bool{features.Passes: true}
	for _, object := range objects {
		content, err := os.ReadFile(object)
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range hookRecord.FindAllSubmatch(content, -1) {
			hook := features.Hook{Feature: features.Feature(record[1]), Name: string(record[2])}
			isWanted := *allHooks || !hooked[hook.Feature] && slices.Contains(brokenByDefault, hook.Feature)
			hooked[hook.Feature] = true
			if !isWanted || hook.Feature == features.Passes { // Without that one, llc runs in the probe's stead.
				continue
			}
			t.Run(string(hook.Feature), func(t *testing.T) {
				config := config
				config.CacheDir = t.TempDir()
				copied := filepath.Join(config.CacheDir, "objects", filepath.Base(set))
				if err := os.CopyFS(copied, os.DirFS(set)); err != nil {
					t.Fatal(err)
				}
				breakHook(t, filepath.Join(copied, filepath.Base(object)), content, record[0], hook.Name)
				checkLoss(t, hook, whole, compileBoth(t, config))
			})
		}
	}
	if len(hooked) != len(features.All()) {
		t.Errorf("only %v have hooks", hooked)
	}
}

// breakHook writes the object as it would be if LLVM had changed the hook's function.
func breakHook(t *testing.T, object string, content, record []byte, name string) {
	t.Helper()
	changed, renamed := "!"+string(record[1:]), strings.Replace(name, "4llvm", "4LLVM", 1)
	if record[0] == 'w' {
		changed = strings.Replace(string(record), name, renamed, 1)
	}
	if err := os.WriteFile(object, bytes.Replace(content, record, []byte(changed), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	rename := exec.CommandContext(t.Context(), "objcopy", "--redefine-sym=__wrap_"+name+"=__wrap_"+renamed, "--redefine-sym=__real_"+name+"=__real_"+renamed, object)
	if out, err := rename.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func checkLoss(t *testing.T, hook features.Hook, whole, got [2]*capture.Capture) {
	t.Helper()
	for feature, isShown := range shown {
		if isLost := (features.Unmatched{hook}).Loses(feature); isShown(got[0].Functions[0], got[1].Functions[0]) == isLost {
			t.Errorf("without %s, %s should be lost: %v", hook.Name, feature, isLost)
		}
	}
	for i, c := range got {
		isNote := func(d capture.Diagnostic) bool { return d.Kind == capture.LostFeatures }
		if c.Asm != whole[i].Asm || !slices.ContainsFunc(c.Diagnostics, isNote) || slices.ContainsFunc(whole[i].Diagnostics, isNote) {
			t.Errorf("without %s, the diagnostics are %+v, and the assembly is\n%s", hook.Name, c.Diagnostics, c.Asm)
		}
		f, want := c.Functions[0], whole[i].Functions[0]
		if hook.Feature == "RequiredPasses" { // Their changes show in the next stage.
			continue
		}
		for _, s := range f.Stages {
			if other := want.Stage(s.Name); other == nil || textOf(s) != textOf(other) {
				t.Errorf("without %s, the stage %s differs", hook.Name, s.Name)
			}
		}
	}
}

func textOf(s *capture.Stage) string {
	if len(s.DAGs) > 0 {
		return s.DAGs[0].String()
	}
	return s.Text
}

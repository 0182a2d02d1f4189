package probe_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

var (
	fingerprintFiles = flag.Int("fingerprints.files", 20, "how many lit tests to compile with and without fingerprints")
	fingerprintLLVM  = flag.String("fingerprints.llvm", "22", "the LLVM to compile them with")
)

func TestFingerprintsHideNoChange(t *testing.T) {
	llvm, err1 := toolchain.Resolve(*fingerprintLLVM)
	cache, err2 := os.UserCacheDir()
	examples, err3 := filepath.Glob("../../../web/internal/examples/*.ll")
	reports, err4 := filepath.Glob("../../testdata/*/*.ll")
	if err := errors.Join(err1, err2, err3, err4); err != nil || len(examples) == 0 || len(reports) == 0 {
		t.Fatal(examples, err)
	}
	p := probe.New(probe.Config{
		Toolchain: llvm, CacheDir: filepath.Join(cache, "isel-explorer"), Progress: func(string) {},
		Limits: backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 96 << 20},
	})
	t.Cleanup(p.Close)

	for i, path := range slices.Concat(examples, reports, litSample(t)) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		runs := lit.RunLines(source)
		if i%3 == 0 && filepath.Ext(path) == ".ll" {
			source = withDebugInfo(t, llvm, source)
		}
		for _, run := range runs {
			if run.Problem != "" {
				continue
			}
			if filepath.Ext(path) == ".mir" {
				run.Flags = append(run.Flags, "-x=mir")
			}
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), run.Line), func(t *testing.T) {
				t.Parallel()
				got, err1 := p.Capture(t.Context(), source, run.Flags)
				want, err2 := p.CaptureJob(t.Context(), backend.Job{Source: source, Flags: run.Flags, PrintAfterEveryPass: true})
				if err := errors.Join(err1, err2); err != nil {
					t.Fatal(err)
				}
				compareStages(t, got, want)
				if len(got.Functions) > 1 && !got.PassedLimit() {
					wantedAloneIsTheSame(t, p, source, got)
				}
			})
		}
	}
}

func wantedAloneIsTheSame(t *testing.T, p *probe.Probe, source []byte, whole *capture.Capture) {
	last := whole.Functions[len(whole.Functions)-1]
	one, err := p.CaptureJob(t.Context(), backend.Job{Source: source, Flags: whole.Flags, Wanted: capture.Only(last.Name)})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(one.Function(last.Name), last) || one.Asm != whole.Asm || len(one.Diagnostics) != len(whole.Diagnostics) {
		t.Errorf("@%s is another when it alone is wanted", last.Name)
	}
	for i, f := range one.Functions[:len(one.Functions)-1] {
		if other := whole.Functions[i]; !f.AssemblyOnly || len(f.Stages) > 1 || f.Assembly() != other.Assembly() || !reflect.DeepEqual(f.Removed, other.Removed) {
			t.Errorf("@%s, which is not wanted, has %d stages or another end", f.Name, len(f.Stages))
		}
	}
}

// withDebugInfo gives each instruction a location and a variable, unless opt cannot read the source.
func withDebugInfo(t *testing.T, llvm toolchain.Toolchain, source []byte) []byte {
	debugify := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(llvm.LLC), "opt"), "-passes=debugify", "-S")
	debugify.Stdin = bytes.NewReader(source)
	if out, err := debugify.Output(); err == nil {
		return out
	}
	return source
}

func litSample(t *testing.T) (paths []string) {
	err := filepath.WalkDir("../../../../shared/llvm-tests/", func(path string, _ fs.DirEntry, err error) error {
		if kind := filepath.Ext(path); kind == ".ll" || kind == ".mir" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Log("only the examples are compiled:", err)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths[:min(len(paths), *fingerprintFiles)]
}

func compareStages(t *testing.T, got, want *capture.Capture) {
	if got.Status != want.Status || got.Asm != want.Asm || len(got.Functions) != len(want.Functions) {
		t.Fatalf("%s with %d functions, want %s with %d and the same assembly", got.Status, len(got.Functions), want.Status, len(want.Functions))
	}
	for i, f := range want.Functions {
		stages := got.Functions[i].Stages
		if len(stages) != len(f.Stages) {
			t.Fatalf("%s has %d stages, want %d", f.Name, len(stages), len(f.Stages))
		}
		for j, s := range f.Stages {
			if stages[j].Name != s.Name || stages[j].Unchanged != s.Unchanged || stages[j].Text != s.Text {
				t.Fatalf("%s of %s is\n%s\nwant\n%s", s.Name, f.Name, stages[j].Text, s.Text)
			}
		}
	}
}

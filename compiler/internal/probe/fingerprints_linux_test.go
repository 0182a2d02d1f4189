package probe_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

var (
	fingerprintFiles = flag.Int("fingerprints.files", 20, "how many lit tests to compile with and without fingerprints")
	fingerprintLLVM  = flag.String("fingerprints.llvm", "22", "the LLVM to compile them with")
)

func TestFingerprintsAndPackingHideNoChange(t *testing.T) {
	llvm, err1 := toolchain.Resolve(*fingerprintLLVM)
	cache, err2 := os.UserCacheDir()
	examples, err3 := filepath.Glob("../../../web/internal/examples/*.ll")
	reports, err4 := filepath.Glob("../../testdata/reports/*.ll")
	if err := errors.Join(err1, err2, err3, err4); err != nil || len(examples) == 0 || len(reports) == 0 {
		t.Fatal(examples, err)
	}
	p := probe.New(probe.Config{
		Toolchain: llvm, CacheDir: filepath.Join(cache, "isel-explorer"), Progress: func(string) {},
		Limits: probe.Limits{Time: time.Minute, Memory: 2 << 30, Output: 96 << 20},
	})
	t.Cleanup(p.Close)

	for _, path := range slices.Concat(examples, reports, litSample(t)) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range lit.RunLines(source) {
			if run.Problem != "" {
				continue
			}
			if filepath.Ext(path) == ".mir" {
				run.Flags = append(run.Flags, "-x=mir")
			}
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), run.Line), func(t *testing.T) {
				t.Parallel()
				got, err1 := p.Capture(t.Context(), source, run.Flags)
				want, err2 := p.CapturePrintingAll(t.Context(), source, run.Flags)
				packed, err3 := p.CapturePacked(t.Context(), source, run.Flags, nil)
				if err := errors.Join(err1, err2, err3); err != nil {
					t.Fatal(err)
				}
				compareStages(t, got, want)
				packed.Stderr = got.Stderr // which may hold addresses and timings
				if !reflect.DeepEqual(packed.Unpacked(), got) {
					t.Error("the packed Capture is another")
				}
			})
		}
	}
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

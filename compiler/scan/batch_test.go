package scan

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

var everyTrial = flag.Bool("scan.all", false, "check every trial of a scan against a compile of its own, and not a sample")

func TestBatchingChangesNoResult(t *testing.T) {
	const source = `
define half @fma(half %a, half %b, half %c) {
  %r = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %r
}
define i64 @bits(i64 %a, i64 %b) {
  %n = call i64 @llvm.ctpop.i64(i64 %a)
  %r = mul i64 %n, %b
  ret i64 %r
}`
	c, err := compiler.New(compiler.Options{LLVM: []string{"22", "19"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, test := range []struct {
		llvm, flags string
		processors  bool
	}{
		{"22", "-mtriple=amdgcn -mcpu=gfx1100", false},
		{"22", "-mtriple=x86_64 -mcpu=haswell -regalloc=basic", false},
		{"19", "-mtriple=riscv64", true},
	} {
		t.Run(test.flags, func(t *testing.T) {
			r := compiler.Request{LLVM: test.llvm, Source: []byte(source), Flags: strings.Fields(test.flags)}
			base, err := c.Capture(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			var trials []trial.Trial
			if err := Run(t.Context(), c, r, Options{Processors: test.processors}, func(t trial.Trial, _, _ int) { trials = append(trials, t) }); err != nil {
				t.Fatal(err)
			}
			judge := newJudge(base, "")
			ownCodes, batchedCodes, outcomes := map[string]string{}, map[string]string{}, map[trial.Outcome]bool{}
			for i, got := range trials {
				if i%8 != 0 && outcomes[got.Outcome] && !*everyTrial {
					continue
				}
				outcomes[got.Outcome] = true
				own, err := c.Capture(t.Context(), compiler.Request{LLVM: r.LLVM, Source: r.Source, Flags: changedFlags(r.Flags, got)})
				if err != nil {
					t.Fatal(err)
				}
				want := judge.outcome(trial.Trial{Features: got.Features, Processor: got.Processor}, own)
				if want.Outcome == trial.DifferentCode {
					want = judge.difference(want, base, own)
				}
				if _, seen := ownCodes[got.Code]; !seen {
					if _, seen := batchedCodes[want.Code]; !seen {
						ownCodes[got.Code], batchedCodes[want.Code] = want.Code, got.Code
					}
				}
				want.Code = batchedCodes[want.Code]
				if !reflect.DeepEqual(got, want) {
					t.Errorf("batched: %+v\nalone:   %+v", got, want)
				}
			}
			if len(outcomes) < 3 {
				t.Errorf("only these outcomes were compared: %v", outcomes)
			}
		})
	}
}

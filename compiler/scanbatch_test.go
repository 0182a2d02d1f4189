package compiler

import (
	"context"
	"flag"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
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
	c, err := New(Options{LLVM: []string{"22", "19"}})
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
			r := Request{LLVM: test.llvm, Source: []byte(source), Flags: strings.Fields(test.flags)}
			base, err := c.Capture(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			var trials []Trial
			if err := c.Scan(t.Context(), r, ScanOptions{Processors: test.processors}, func(t Trial, _, _ int) { trials = append(trials, t) }); err != nil {
				t.Fatal(err)
			}
			judge := newScanJudge(base, "")
			ownCodes, batchedCodes, outcomes := map[string]string{}, map[string]string{}, map[Outcome]bool{}
			for i, got := range trials {
				if i%8 != 0 && outcomes[got.Outcome] && !*everyTrial {
					continue
				}
				outcomes[got.Outcome] = true
				own, err := c.Capture(t.Context(), Request{LLVM: r.LLVM, Source: r.Source, Flags: got.scanFlags(r.Flags)})
				if err != nil {
					t.Fatal(err)
				}
				want := judge.outcome(Trial{Features: got.Features, Processor: got.Processor}, own)
				if want.Outcome == DifferentCode {
					want = judge.difference(want, own)
				}
				if _, seen := ownCodes[got.Code]; !seen {
					if _, seen := batchedCodes[want.Code]; !seen {
						ownCodes[got.Code], batchedCodes[want.Code] = want.Code, got.Code
					}
				}
				if want.Code = batchedCodes[want.Code]; !reflect.DeepEqual(got, want) {
					t.Errorf("batched: %+v\nalone:   %+v", got, want)
				}
			}
			if len(outcomes) < 3 {
				t.Errorf("only these outcomes were compared: %v", outcomes)
			}
		})
	}
}

func TestScansLeaveAWorker(t *testing.T) {
	c, err := New(Options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	holding := make(chan struct{}, 3)
	for _, client := range []string{"a", "b", "c"} {
		go func() {
			_ = (&scan{compiler: c}).inLane(WithClient(ctx, client), func(ctx context.Context) error {
				holding <- struct{}{}
				<-ctx.Done()
				return nil
			})
		}()
	}
	<-holding
	for range 100 {
		runtime.Gosched()
		if err := c.inTurn(WithClient(ctx, "a"), func(context.Context) error { return nil }); err != nil || len(holding) > 0 {
			t.Fatalf("scans hold %d workers: %v", 1+len(holding), err)
		}
	}
}

package compiler_test

import (
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
)

const onGFX1100 = "-mtriple=amdgcn -mcpu=gfx1100"

// scanned returns the trials by their processor or feature.
func scanned(t testing.TB, c *compiler.Compiler, r compiler.Request, o compiler.ScanOptions) map[string]compiler.Trial {
	t.Helper()
	trials, planned := map[string]compiler.Trial{}, -1
	err := c.Scan(t.Context(), r, o, func(trial compiler.Trial, done, total int) {
		trials[trial.Processor+strings.Join(trial.Features, ",")], planned = trial, total
		if done != len(trials) {
			t.Errorf("%+v is trial %d, and was counted as %d", trial, len(trials), done)
		}
	})
	if err != nil || len(trials) != planned {
		t.Fatalf("%d of %d trials: %v", len(trials), planned, err)
	}
	return trials
}

func TestScanFindsRealTrue16(t *testing.T) {
	trials := scanned(t, shared(t), request("22", example(t, "fma-f16"), onGFX1100), compiler.ScanOptions{})
	if got := trials["-real-true16"]; got.Outcome != compiler.DifferentCode || got.Func != "fma_f16" || got.First == "" || got.Code == trials["+xnack"].Code {
		t.Errorf("-real-true16: %+v", got)
	}
}

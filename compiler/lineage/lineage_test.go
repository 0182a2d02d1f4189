package lineage_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lineage"
)

const source = `define i64 @f(i64 %a, i64 %b) {
  %same = or i64 %a, 0
  %product = mul i64 %same, %b
  ret i64 %product
}`

func history(t *testing.T, line int) (*capture.Function, []lineage.Event) {
	t.Helper()
	c, err := compiler.New(compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result, err := c.Capture(t.Context(), compiler.Request{Source: []byte(source), Flags: []string{"-mtriple=amdgcn", "-mcpu=gfx900"}, Detailed: true})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Functions[0]
	return f, lineage.New(f).History(lineage.OnLine(f, line)[0])
}

func TestAHistoryRunsFromItsLineToItsAssembly(t *testing.T) {
	_, events := history(t, 3)
	first, last := events[0], events[len(events)-1]
	if first.What != lineage.Written || first.Line != 3 || last.What != lineage.Emitted || !strings.Contains(strings.Join(last.Opcodes, " "), "v_mad_u64_u32") {
		t.Errorf("got %+v", events)
	}
	expanded := slices.IndexFunc(events, func(e lineage.Event) bool { return len(e.Opcodes) > 1 })
	if expanded < 0 || !regexp.MustCompile(`(?i)mul|mad`).MatchString(events[expanded].Opcodes[0]) {
		t.Errorf("the multiplications are not named first in %+v", events)
	}
}

func TestWhatVanishedNamesWhereItDid(t *testing.T) {
	f, events := history(t, 2)
	if last := events[len(events)-1]; last.What != lineage.Removed && last.What != lineage.Replaced || f.Stage(last.Stage) == nil {
		t.Errorf("got %+v", events)
	}
}

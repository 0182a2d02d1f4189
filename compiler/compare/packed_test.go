package compare_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// everything lists all that a report can be asked.
func everything(r *compare.Report) (answers []any) {
	answers = append(answers, r.First, r.Data)
	for _, f := range r.Functions {
		answers = append(answers, f.First, f.Stages, f.FiguresA, f.FiguresB, f.Opcodes, f.Blocks())
		for _, stage := range f.Stages {
			answers = append(answers, f.Text(stage))
			for _, blocks := range f.Blocks() {
				answers = append(answers, f.DAGs(stage, blocks))
			}
		}
	}
	return answers
}

func TestPackedCapturesCompareAsWholeOnesDo(t *testing.T) {
	for _, c := range []struct{ file, flag, from, to string }{
		{file: "fdiv-denormals", flag: "-mcpu=gfx1100"},
		{file: "fdiv-denormals", flag: "-O2", from: "preserve-sign,preserve-sign", to: "ieee,ieee"},
		{file: "atomic-fadd-becomes-cas-loop", flag: "-mcpu=gfx900"},
		{file: "lds-atomic", flag: "-global-isel"},
		{file: "sendmsg-rtn", flag: "-mcpu=fiji"},
		{file: "freeze-blocks-fma", flag: "-O2", from: "= freeze float", to: "= fneg float"},
	} {
		t.Run(c.file+c.flag, func(t *testing.T) {
			text := source(t, c.file)
			flags := lit.RunLines([]byte(text))[0].Flags
			var packed [2]*capture.Capture
			for i, r := range []compiler.Request{
				{Source: []byte(text), Flags: flags, Packed: true},
				{Source: []byte(strings.ReplaceAll(text, c.from, c.to)), Flags: llcflags.Layer(flags, []string{c.flag}), Packed: true},
			} {
				var err error
				if packed[i], err = llvm.Capture(t.Context(), r); err != nil || !packed[i].Functions[0].IsPacked() {
					t.Fatal("not packed:", err)
				}
			}
			want := compare.Captures(packed[0].Unpacked(), packed[1].Unpacked(), compare.Options{})
			if !want.Differs {
				t.Fatal("the sides are equal")
			}
			for _, base := range []*capture.Capture{packed[0], packed[0].Unpacked()} {
				if !reflect.DeepEqual(everything(compare.Captures(base, packed[1], compare.Options{})), everything(want)) {
					t.Error("the report is another")
				}
			}
		})
	}
}

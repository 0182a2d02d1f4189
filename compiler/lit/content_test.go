package lit

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatLLCReads(t *testing.T) {
	const parts = ";--- a.ll\nT one T\n;--- dir/b.ll\nT two\n"
	for _, tc := range []struct {
		commands     string // one to a line
		input, tools string // the input's lines after the commands' own, joined by |
		reason       Reason
	}{
		{`sed 's/T/i32/g' %s | llc`, ";--- a.ll|i32 one i32|;--- dir/b.ll|i32 two|", "", ""},
		{`sed -e "s,T,\{a\,b\},;s/one//" -e s/two/2/ < %s | not --crash llc`, ";--- a.ll|{a,b}  T|;--- dir/b.ll|{a,b} 2|", "", ""},
		{"split-file %s %t\nllc -global-isel %t/dir/b.ll", "|||T two|", "", ""},
		{"rm -rf %t && split-file %s %t && cd %t\ncat a.ll dir/b.ll > c.ll\necho '@x = 1' >> c.ll\nsed s/T/U/ c.ll | llc", "|U one T||U two|@x = 1|", "", ""},
		{"split-file %s %t\ncp %t/a.ll %t.ll\nopt -S %t.ll -O2 -o %t.o\nllvm-as -data-layout=A5 < %t.o | llc", "|T one T|", "[{opt [-S -O2]} {llvm-as [-data-layout=A5]}]", ""},

		{`sed 's/T.*//' %s | llc`, "", "", ComplexSed},
		{`sed 's/\(T\)/\1/' %s | llc`, "", "", ComplexSed},
		{`sed 's/T/&&/' %s | llc`, "", "", ComplexSed},
		{`sed 's/T/x/w out' %s | llc`, "", "", ComplexSed},
		{`sed -E 's/T+/x/' %s | llc`, "", "", ComplexSed},
		{"cp %s %t\nsed -i s/T/x/ %t\nllc %t", "", "", OtherProgram},
		{"cp %s %t\nllvm-link %t -o %t\nllc %t", "", "", OtherProgram},
		{"llc %s -stop-after=greedy -o %t.mir\nllc %t.mir", "", "", OtherProgram},
		{`opt -S %s | sed s/T/x/ | llc`, "", "", OtherProgram},
		{"split-file %s %t\nllc %t/missing.ll", "", "", OtherFile},
		{`opt %S/Inputs/a.ll | llc`, "", "", OtherFile},
		{`opt -load-pass-plugin=a.so %s | llc`, "", "", RefusedFlag},
		{`opt -passes='function(dot-cfg)' %s | llc`, "", "", RefusedFlag},
		{`opt -passes-ep-peephole=dot-cfg %s | llc`, "", "", RefusedFlag},
		{`opt -debugify-export=a %s | llc`, "", "", RefusedFlag},
		{`opt -O2 @flags %s | llc`, "", "", RefusedFlag},
		{`sed s/T/$X/ %s | llc`, "", "", NeedsShell},
		{"cp %s %t\n" + strings.Repeat("cat %t %t > %t\n", 40) + "llc %t", "", "", NeedsShell},
	} {
		head := "; RUN: " + strings.ReplaceAll(tc.commands, "\n", "\n; RUN: ") + "\n"
		lines := RunLines([]byte(head + parts))
		run := lines[len(lines)-1]
		input, err := run.Input([]byte(head + parts))
		if err != nil || run.Reason != tc.reason {
			t.Errorf("%.80s: got %v and the reason %q (%s), want %q", tc.commands, err, run.Reason, run.Problem, tc.reason)
			continue
		}
		if tc.reason != "" {
			if !run.ReadsSource() {
				t.Errorf("%.80s is followed in part", tc.commands)
			}
			continue
		}
		got := strings.Join(strings.Split(string(input), "\n")[strings.Count(head, "\n"):], "|")
		if tools := fmt.Sprint(run.Tools); got != tc.input || tools != tc.tools && run.Tools != nil || (run.Tools == nil) != (tc.tools == "") {
			t.Errorf("%s:\n got %q through %s\nwant %q through %s", tc.commands, got, tools, tc.input, tc.tools)
		}
	}
}

func TestAnInputCannotGrowWithoutBound(t *testing.T) {
	test := []byte("; RUN: sed '" + strings.Repeat("s/x/"+strings.Repeat("x", 9000)+"/g;", 2) + "' %s | llc\n")
	if _, err := RunLines(test)[0].Input(test); err == nil || !strings.Contains(err.Error(), "over 64 MB") {
		t.Errorf("got %v", err)
	}
}

var tests = flag.String("tests", "", "count the RUN lines that cannot be honoured under this folder of lit tests")

func TestShareOfRunLines(t *testing.T) {
	if *tests == "" {
		t.Skip("name a folder of lit tests with `make run-lines LLVM_TESTS=DIR`")
	}
	all, skipped, reasons := map[string]int{}, map[string]int{}, map[Reason]int{}
	err := fs.WalkDir(os.DirFS(*tests), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ll", ".mir"}, filepath.Ext(name)) {
			return err
		}
		test, err := os.ReadFile(filepath.Join(*tests, name))
		folder, _, _ := strings.Cut(name, "/")
		for _, run := range RunLines(test) {
			all[folder]++
			all["all"]++
			if run.Problem != "" {
				skipped[folder]++
				skipped["all"]++
				reasons[run.Reason]++
				t.Logf("%s:%d: %s", name, run.Line, run.Problem)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range slices.Sorted(maps.Keys(all)) {
		t.Logf("%s: %d of %d cannot be honoured (%.2f%%)", folder, skipped[folder], all[folder], 100*float64(skipped[folder])/float64(all[folder]))
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		t.Logf("%d: %s", reasons[reason], reason)
	}
	if 100*skipped["all"] >= all["all"] {
		t.Error("there must be RUN lines, and over 99% of them must be honoured")
	}
}

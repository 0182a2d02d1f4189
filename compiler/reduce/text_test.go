package reduce

import (
	"errors"
	"testing"
)

func TestTheGistOfAMessageOutlivesReductionAndTellsFailuresApart(t *testing.T) {
	alike := [][]string{
		{"Cannot select: t9: nxv4bf16 = fp_round nnan t7, TargetConstant:i64<0>, /src/a.c:3:4\n  t7: ...", "Cannot select: 0x55e0: nxv4bf16 = fp_round 0x55f0, 0x5600"},
		{"Cannot select: t9: nxv2bf16 = fp_round t7"},
		{"Cannot select: intrinsic %llvm.a.1"}, {"Cannot select: intrinsic %llvm.a.2"},
		{"unable to legalize instruction: %5:_(s32) = nnan G_X %4:_(<8 x s32>) (in function: f)", "unable to legalize instruction: %1:_(s32) = G_X %0:_(<8 x s32>), debug-location !7; a.c:1:2 (in function: f)"},
		{"unable to legalize instruction: %5:_(s32) = G_X %4:_(<4 x s32>) (in function: f)"},
		{"a b.c:3:4: in function f void (ptr, i32): unsupported call to @g", "in function f void (): unsupported call to @h"},
		{"local memory (70000) exceeds limit (65536) in function 'f'", "local memory (66000) exceeds limit (65536) in function 'f'"},
		{"Found 3 machine code errors.\n*** Bad machine code: Illegal operand ***\n- function: f", "Found 1 machine code errors.\n*** Bad machine code: Illegal operand ***"},
		{"Found 1 machine code errors.\n*** Bad machine code: Too few operands ***"},
		{"Assertion `N' failed, at lib/A.cpp:10"}, {"Assertion `N' failed, at lib/A.cpp:20"},
	}
	seen := map[string]bool{}
	for _, messages := range alike {
		first := gist(messages[0])
		if last := gist(messages[len(messages)-1]); last != first || seen[first] {
			t.Errorf("%q has the gists %q and %q, or another failure's", messages, first, last)
		}
		seen[first] = true
	}
}

func TestWithoutPaths(t *testing.T) {
	for text, want := range map[string]string{
		`!DIFile(filename: "../my work/a.c", directory: "/home/me")`: `!DIFile(filename: "a.c", directory: "")`,
		`!DIFile(filename: "C:\\me\\a.c", directory: "C:\\me")`:      `!DIFile(filename: "a.c", directory: "")`,
		`source_filename = "/home/my name/a.c"`:                      `source_filename = "a.c"`,
		`[17 x i8] c"at /home/me/a.c\00"`:                            `[17 x i8] c"at _________a.c\00"`,
		`!{!"clang -I/home/me/include /home/me/a.c"}`:                `!{!"clang -Iinclude a.c"}`,
		"/home/me/a.c:3:4: in function f":                            "a.c:3:4: in function f",
		`asm "// a / b /* c */", "https://llvm.org/a/b"`:             `asm "// a / b /* c */", "https://llvm.org/a/b"`,
	} {
		if got := WithoutPaths(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyAFewReductionsRunAtOnce(t *testing.T) {
	x := New(nil)
	var leave func()
	for i, client := range []string{"a", "a", "a", "b", "c", "d"} {
		left, err := x.admit(client)
		if isRefused := i == 2 || i == 5; errors.Is(err, ErrBusy) != isRefused {
			t.Fatalf("reduction %d, of %s: %v", i, client, err)
		} else if !isRefused {
			leave = left
		}
	}
	leave()
	if _, err := x.admit("d"); err != nil {
		t.Error(err)
	}
}

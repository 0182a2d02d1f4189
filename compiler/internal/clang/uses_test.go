package clang

import "testing"

func TestOnlyNamedValuesKeepTheOrderOfTheirUses(t *testing.T) {
	for line, isKept := range map[string]bool{
		"  uselistorder i32 %5, { 1, 0 }\n":                               true,
		"  uselistorder label %\"a b\", { 1, 0 }\n":                       true,
		"uselistorder ptr @f, { 1, 0 }\n":                                 true,
		"uselistorder ptr getelementptr (i8, ptr @g, i64 16), { 1, 0 }\n": true,
		"uselistorder_bb @f, %7, { 1, 0 }\n":                              true,
		"  store ptr null, ptr %1\n":                                      true,
		"uselistorder ptr null, { 1, 0 }\n":                               false,
		"uselistorder i64 -1, { 1, 0 }\n":                                 false,
		"uselistorder %struct.pair zeroinitializer, { 1, 0 }\n":           false,
		"  uselistorder { ptr, i32 } poison, { 1, 0 }\n":                  false,
		"uselistorder <2 x i32> <i32 1, i32 2>, { 1, 0 }\n":               false,
	} {
		if got := withoutOrderOfConstants(line); (got == line) != isKept || got != line && got != "" {
			t.Errorf("%q became %q", line, got)
		}
	}
}

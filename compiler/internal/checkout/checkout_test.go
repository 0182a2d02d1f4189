package checkout

import (
	"fmt"
	"os"
	"testing"
	"testing/fstest"
)

func TestDefinitions(t *testing.T) {
	files := fstest.MapFS{
		"lib/Target/A/Lower.cpp": {Data: []byte(`// Lowering::lower(x) { is not here.
static bool fold(int N);
SDValue Lowering::lower(SDValue Op,
                        Pair<int> P = make(1)) const {
  if (Op)
    return Lowering::lower(Op);
  if (fold(1)) {
  }
  for (auto X : fold(2)) {
  }
}
static bool
fold(int N) {}
template <class T>
T *Lowering::lower(T *) {}
bool OtherLowering::lower(int) {}
bool Lowering::fold(int) {}
Lowering::Lowering(int N)
    : Base(N) {}
`)},
		"lib/Target/B/Lower.cpp": {Data: []byte("bool fold(int N) {}\n")},
		"include/llvm/Inline.h": {Data: []byte(`class Combiner;
struct Before { void visit() {} };
class LLVM_ABI Combiner : public Base {
  void helper() { visit(); }
  bool visit() override { return true; }
};
struct After { void visit() {} };
`)},
	}
	c := Checkout{t.TempDir()}
	if err := os.CopyFS(c.Dir, files); err != nil {
		t.Fatal(err)
	}
	for function, want := range map[string]string{
		"Lowering::lower":                      "[{lib/Target/A/Lower.cpp 3} {lib/Target/A/Lower.cpp 15}]",
		"Lowering::lower<Pair<int>>":           "[{lib/Target/A/Lower.cpp 3} {lib/Target/A/Lower.cpp 15}]",
		"Lowering::Lowering":                   "[{lib/Target/A/Lower.cpp 18}]",
		"fold":                                 "[{lib/Target/A/Lower.cpp 13}]",
		"Combiner::visit":                      "[{include/llvm/Inline.h 5}]",
		"lower":                                "[{lib/Target/A/Lower.cpp 3} {lib/Target/A/Lower.cpp 15} {lib/Target/A/Lower.cpp 16}]",
		"Combiner::gone":                       "[]",
		"../../etc/passwd":                     "[]",
		"Lowering::fold::$_0::operator()":      "[{lib/Target/A/Lower.cpp 17}]",
		"Lowering::fold::{lambda}::operator()": "[{lib/Target/A/Lower.cpp 17}]",
	} {
		if got := fmt.Sprint(c.Definitions(t.Context(), function, "lib/Target/A")); got != want {
			t.Errorf("%s: got %s, want %s", function, got, want)
		}
	}
}

package layout

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzPlain(f *testing.F) {
	const whole = "graph 1 0.75 1.5\nnode n0 0.375 1.25 0.75 0.5 \"\" solid box black lightgrey\n" +
		"edge n0 n1 4 0.375 0.99 0.375 0.88 0.375 0.76 0.375 0.64 solid #000000\nstop\n"
	f.Add(whole, uint(20))
	f.Add(whole[:70], uint(3))
	f.Add("graph 1 x 2\nedge a b 9 1 2 3 solid c\nstop", uint(0))
	f.Fuzz(func(t *testing.T, text string, at uint) {
		l, err := parsePlain(text)
		if err != nil || strings.Contains(text, `\`) {
			return
		}
		if !strings.Contains(text, "stop") {
			t.Fatal("a layout without its end was accepted")
		}
		// Graphviz may continue a long line at any place.
		at %= uint(len(text))
		if wrapped, err := parsePlain(text[:at] + "\\\n" + text[at:]); err != nil || fmt.Sprint(wrapped) != fmt.Sprint(l) {
			t.Fatalf("wrapped at %d it is %+v, %v; want %+v", at, wrapped, err, l)
		}
	})
}

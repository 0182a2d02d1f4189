package pressure

import (
	"fmt"
	"slices"
	"strings"
)

// Summary spells the peak and the limit: "164 of 256".
func (k *Kind) Summary() string {
	text := fmt.Sprint(k.Peak)
	if k.AtLeast {
		text = "at least " + text
	}
	if k.Limit > 0 {
		text += fmt.Sprint(" of ", k.Limit)
	}
	return text
}

// Sparkline plots the pressure in at most so many characters, each the highest of its stretch of code. A full block stands for top.
func (k *Kind) Sparkline(width, top int) string {
	blocks, curve := []rune("▁▂▃▄▅▆▇█"), k.Curve()
	var line strings.Builder
	width = min(width, len(curve))
	for i := range width {
		highest := slices.Max(curve[i*len(curve)/width : (i+1)*len(curve)/width])
		line.WriteRune(blocks[min(highest*(len(blocks)-1)/max(top, 1), len(blocks)-1)])
	}
	return line.String()
}

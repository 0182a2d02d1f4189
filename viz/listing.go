package viz

import (
	"fmt"
	"strings"
)

const maxListingLines = 300

// Listing pictures text, such as assembly or a unified diff, as one box.
func Listing(title string, lines []string) *Graph {
	b := codeBox("text", title, lines, maxListingLines)
	return &Graph{title: "Listing", boxes: []*box{b}, root: b}
}

func codeBox(id, title string, lines []string, limit int) *box {
	f := &face{class: "block", lines: []line{{clip(title, maxCodeLine), heading}}}
	for _, text := range lines[:min(len(lines), limit)] {
		style := code
		if strings.HasPrefix(text, "+") {
			style = addedCode
		} else if strings.HasPrefix(text, "-") {
			style = removedCode
		}
		f.lines = append(f.lines, line{clip(strings.ReplaceAll(text, "\t", "  "), maxCodeLine), style})
	}
	if len(lines) > limit {
		f.lines = append(f.lines, line{fmt.Sprintf("%d more lines in the text", len(lines)-limit), note})
	}
	return &box{id: clip(id, maxTip), face: f}
}

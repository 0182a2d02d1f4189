package viz

import (
	"fmt"
	"slices"
	"strings"
)

const maxListingLines = 300

// Listing pictures text, such as assembly or a unified diff, as one box.
func Listing(title string, lines []string) *Graph { return Excerpt(title, lines, 0, nil) }

// Excerpt is a Listing in which some lines show the selection. Of a long text, it has
// the part with the line focus. Lines are given by index.
func Excerpt(title string, lines []string, focus int, selected map[int]bool) *Graph {
	const lead = 20 // lines before the focus
	start := 0
	if focus >= maxListingLines-lead {
		start = max(min(focus-lead, len(lines)-maxListingLines), 0)
	}
	b := codeBox("text", title, lines[start:], maxListingLines)
	f, first := b.face, 1 // after the heading
	if start > 0 {
		f.lines, first = slices.Insert(f.lines, 1, line{fmt.Sprintf("%d earlier lines in the text", start), note}), 2
	}
	f.lit = map[int]bool{}
	for i := range min(len(lines)-start, maxListingLines) {
		f.lit[first+i] = selected[start+i]
	}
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

package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

// How much of a summary the text shows. JSON and HTML have more.
const (
	textRows      = 10
	textDiffs     = 5
	textDiffLines = 16
)

// oneLine keeps a name or a message from moving a terminal's cursor.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, text)
}

func suiteText(h suite.Header, s *suite.Summary) string {
	var b strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&b, "\n== %s\n%s", title, body)
		}
	}
	fmt.Fprintf(&b, "%s.\nA: %s\nB: %s\n", s.Headline(), h.A, h.B)
	if h.Shard.N > 0 {
		fmt.Fprintf(&b, "This is shard %s.\n", h.Shard)
	}
	section("new failures", failuresText(h, s.Failures, 2*textRows))
	section("regressions", rankedText(h, s.Regressions))
	section("improvements", rankedText(h, s.Improvements))
	section("causes", causesText(h, s))
	section("newly compiles", failuresText(h, s.NewlyCompiles, textRows/2))

	totals := [][]string{{"of the changed functions", "A", "B", "change"}}
	for _, total := range s.Totals {
		totals = append(totals, []string{total.Name, strconv.Itoa(total.A), strconv.Itoa(total.B), total.Change()})
	}
	if s.Runs > 0 {
		section("totals", "RUN lines: "+s.VerdictCounts()+"\n")
	}
	if len(s.Totals) > 0 {
		b.WriteString(table(totals))
	}
	if noise := s.Noise(); noise != "" {
		section("set apart", "Only "+noise+".\n")
	}
	section("false alarms", countsText(s.FalseAlarms))
	section("skipped", countsText(s.Skipped))
	return b.String()
}

func placeText(h suite.Header, p suite.Place) string {
	return fmt.Sprintf("%s, RUN line %d", oneLine(h.ShortName(p.File)), p.Run)
}

func failuresText(h suite.Header, groups []*suite.FailureGroup, most int) (text string) {
	for i, g := range groups {
		if i == most {
			return text + fmt.Sprintf("Messages left out: %d.\n", len(groups)-i)
		}
		text += g.Words()
		if g.Pass != "" {
			text += ", in " + g.Pass
		}
		text += ": " + oneLine(g.Message) + "\n"
		for _, p := range g.Places {
			text += "  " + placeText(h, p.Place)
			if p.Function != "" {
				text += ", @" + oneLine(p.Function)
			}
			text += "\n"
		}
	}
	return text
}

func rankedText(h suite.Header, examples []*suite.Example) (text string) {
	for i, e := range examples[:min(len(examples), textRows)] {
		text += fmt.Sprintf("%2d. @%s in %s\n    %s; from %s\n", i+1, oneLine(e.Name), placeText(h, e.Place), e.Changes(), cmp.Or(e.Cause, "an unknown stage"))
	}
	return text
}

func causesText(h suite.Header, s *suite.Summary) (text string) {
	causes, rest := s.CommonestCauses(textRows)
	for i, c := range causes {
		e := c.Example
		text += fmt.Sprintf("%2d. %s: %s\n    %s\n", i+1, cmp.Or(c.Stage, "unknown"), oneLine(c.Change), c.Words())
		text += fmt.Sprintf("    smallest: @%s in %s", oneLine(e.Name), placeText(h, e.Place))
		if e.Site != "" {
			text += ", by " + e.Site
		}
		text += "\n"
		if i < textDiffs {
			text += e.DiffStart(textDiffLines)
		}
	}
	if rest.Causes > 0 {
		text += rest.String() + "\n"
	}
	return text
}

func countsText(counts []suite.Count) (text string) {
	for _, c := range counts {
		text += fmt.Sprintf("%s: %s\n", c, oneLine(c.Reason))
	}
	return text
}

package comment

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

func TestASuitesCommentFitsAndKeepsNamesAsText(t *testing.T) {
	for _, repeats := range []int{1, 4, 400} {
		name := strings.Repeat("`|\n<img src=x> [a](b) ", repeats)
		place := suite.Place{File: "/home/me/" + name, Run: 1}
		e := &suite.Example{Place: place, Function: suite.Function{Name: name, Cause: name}, Site: name, Diff: strings.Repeat("+```"+name+"\n", 100)}
		s := &suite.Summary{Runs: 99, Kinds: map[suite.Kind]int{suite.Regression: 99}, Verdicts: map[suite.Verdict]int{suite.Changed: 99}}
		for range 20 {
			at := suite.FailedPlace{Place: place, Function: name}
			s.Failures = append(s.Failures, &suite.FailureGroup{Side: "b", Status: capture.Crashed, Message: name, Pass: name, Runs: 3, Places: []suite.FailedPlace{at, at, at}})
			s.Regressions, s.Causes = append(s.Regressions, e), append(s.Causes, &suite.Cause{Stage: name, Change: name, Functions: 2, Example: e})
			s.Skipped = append(s.Skipped, suite.Count{Reason: name, Runs: 1})
		}
		text := Suite(suite.Header{Folder: "/home/me/", A: suite.Side{LLVM: name}, B: suite.Side{LLVM: "22.1.8", Flags: []string{name}}}, s)
		var html strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &html); err != nil {
			t.Fatal(err)
		}
		for _, unwanted := range []string{"raw HTML", "<a ", "/home/me"} {
			if strings.Contains(html.String(), unwanted) {
				t.Errorf("%q in:\n%s", unwanted, text)
			}
		}
		if len(text) > maxSize || !strings.HasPrefix(text, "**60 new crashes, 99 regressions") || !strings.Contains(text, "### Totals") || !strings.Contains(text, "Left out for size") {
			t.Errorf("%d bytes:\n%s", len(text), text)
		}
	}
}

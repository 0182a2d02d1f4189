package suite

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// The sentences that all kinds of report share. None holds a name or a message, unless it says so.

func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "sh"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// counted lists the counts that are not 0, each with its words.
type counted []string

func (c *counted) add(n int, words string) {
	if n > 0 {
		*c = append(*c, strings.Replace(words, "#", fmt.Sprint(n), 1))
	}
}

func (c counted) String() string { return strings.Join(c, ", ") }

// Headline says what matters most, in one sentence.
func (s *Summary) Headline() string {
	crashes, failures := 0, 0
	for _, g := range s.Failures {
		switch g.Status {
		case capture.Crashed:
			crashes += g.Runs
		case capture.Failed, capture.InvalidInput:
			failures += g.Runs
		}
	}
	var news counted
	news.add(crashes, count(crashes, "new crash"))
	news.add(failures, count(failures, "new failure"))
	news.add(s.Kinds[Removed], count(s.Kinds[Removed], "function")+" removed")
	news.add(s.Kinds[Regression], count(s.Kinds[Regression], "regression"))
	news.add(s.Kinds[Improvement], count(s.Kinds[Improvement], "improvement"))
	others := s.Kinds[Neutral] + s.Kinds[Added]
	news.add(others, count(others, "other change"))
	news.add(s.Verdicts[NewlyCompiles], "# newly compiling")
	text, compared := news.String(), s.Verdicts[Same]+s.Verdicts[Changed]
	switch {
	case s.Runs == 0:
		return "There is no llc RUN line to compare"
	case text != "":
	case len(s.FalseAlarms) > 0:
		text = "Nothing but false alarms and noise"
	case s.Kinds[Registers]+s.Kinds[Order] > 0:
		text = "No change but of register names, order or directives"
	case s.Verdicts[Changed] > 0:
		text = "No change but of directives or data"
	case compared == 0:
		text = "No code could be compared"
	default:
		text = "No change"
	}
	text += " in " + count(s.Runs, "RUN line")
	if s.Troubles > 0 {
		text += fmt.Sprintf("; %d not fully compared", s.Troubles)
	}
	return text
}

// VerdictCounts spells how many RUN lines have each verdict.
func (s *Summary) VerdictCounts() string {
	var c counted
	for _, v := range Verdicts {
		c.add(s.Verdicts[v], "# "+string(v))
	}
	return c.String()
}

// Noise spells what is set apart but for false alarms, or is empty.
func (s *Summary) Noise() string {
	var c counted
	c.add(s.Kinds[Registers], "register names in "+count(s.Kinds[Registers], "function"))
	c.add(s.Kinds[Order], "the order of instructions in "+count(s.Kinds[Order], "function"))
	c.add(s.Kinds[Directives], "directives in "+count(s.Kinds[Directives], "function"))
	c.add(s.DataOnly, "data or directives outside functions in "+count(s.DataOnly, "RUN line"))
	return c.String()
}

var failureWords = map[capture.Status]string{
	capture.Crashed: "crashes", capture.InvalidInput: "refuses the input", capture.Timeout: "runs out of time", capture.TooLarge: "grows too large",
}

// Words says which side fails, and how.
func (g *FailureGroup) Words() string {
	return fmt.Sprintf("Side %s %s on %s", strings.ToUpper(g.Side), cmp.Or(failureWords[g.Status], "fails"), count(g.Runs, "RUN line"))
}

// Words says what became of the cause's functions.
func (c *Cause) Words() string {
	var parts counted
	parts.add(c.Regressions, "# worse")
	parts.add(c.Improvements, "# better")
	if c.Instructions != 0 {
		parts = append(parts, fmt.Sprintf("%+d in instructions", c.Instructions))
	}
	return strings.TrimSuffix(count(c.Functions, "function")+": "+parts.String(), ": ")
}

// Change says what happens to the function in the stage of its cause. It holds the names of opcodes.
func (f *Function) Change() string {
	switch {
	case f.Cause == "":
		return f.Reason
	case f.More != "" && f.Fewer != "":
		return f.Fewer + " → " + f.More
	case f.More != "":
		return "more " + f.More
	case f.Fewer != "":
		return "fewer " + f.Fewer
	case f.Kind == Removed || f.Kind == Added:
		return "function " + string(f.Kind)
	}
	return "other " + f.Parts
}

func (r Rest) String() string {
	return fmt.Sprintf("Left out: %s, of %s.", count(r.Causes, "rarer cause"), count(r.Functions, "function"))
}

// Change spells the difference, and its share.
func (t Total) Change() string {
	if t.A == 0 {
		return fmt.Sprintf("%+d", t.B)
	}
	return fmt.Sprintf("%+d (%+.2f%%)", t.B-t.A, 100*float64(t.B-t.A)/float64(t.A))
}

func (c Count) String() string { return count(c.Runs, "RUN line") }

// CommonestCauses returns up to n of the Causes, and counts all others.
func (s *Summary) CommonestCauses(n int) ([]*Cause, Rest) {
	n = min(n, len(s.Causes))
	rest := s.OtherCauses
	for _, c := range s.Causes[n:] {
		rest.Causes, rest.Functions = rest.Causes+1, rest.Functions+c.Functions
	}
	return s.Causes[:n], rest
}

// DiffStart returns up to n lines of the Diff, and says if there are more.
func (e *Example) DiffStart(n int) string {
	if lines := strings.SplitAfterN(e.Diff, "\n", n+2); len(lines) == n+2 && lines[n+1] != "" {
		return strings.Join(lines[:n], "") + "@@ and more @@\n"
	}
	return e.Diff
}

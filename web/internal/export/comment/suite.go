package comment

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/suite"
)

// A suiteDraft writes a suite's summary with so many rows in each list, and so many lines of each example's diff.
type suiteDraft struct {
	strings.Builder
	header          suite.Header
	rows, diffLines int
}

// Suite returns the comment on a whole suite, which is at most 16 KiB. To fit, diffs get shorter, and then lists.
func Suite(h suite.Header, s *suite.Summary) (text string) {
	for _, size := range [][2]int{{10, 30}, {10, 14}, {7, 14}, {5, 14}, {5, 0}, {2, 0}, {1, 0}, {0, 0}} {
		d := suiteDraft{header: h, rows: size[0], diffLines: size[1]}
		d.write(s)
		if text = strings.TrimRight(d.String(), "\n") + "\n"; len(text) <= maxSize {
			break
		}
	}
	return text
}

func (d *suiteDraft) write(s *suite.Summary) {
	fmt.Fprintf(d, "**%s.**\n\n- Before (A): %s\n- After (B): %s\n", s.Headline(), sideWords(d.header.A), sideWords(d.header.B))
	if d.header.Shard.N > 0 {
		fmt.Fprintf(d, "- This is only shard %s\n", d.header.Shard)
	}
	d.WriteString("\n")
	d.failures("New failures", s.Failures, d.rows)
	d.ranked("Regressions", s.Regressions, s.Kinds[suite.Regression], d.rows)
	d.ranked("Improvements", s.Improvements, s.Kinds[suite.Improvement], (d.rows+1)/2)
	d.causes(s)
	d.failures("Newly compiles", s.NewlyCompiles, (d.rows+2)/3)
	if s.Runs == 0 {
		return
	}
	fmt.Fprintf(d, "### Totals\n\nRUN lines: %s.\n\n", s.VerdictCounts())
	if len(s.Totals) > 0 {
		rows := [][]string{{"of the changed functions", "before", "after", "change"}}
		for _, total := range s.Totals {
			rows = append(rows, []string{total.Name, strconv.Itoa(total.A), strconv.Itoa(total.B), total.Change()})
		}
		d.WriteString(strings.Join(table(rows), "") + "\n")
	}
	if noise := s.Noise(); noise != "" {
		fmt.Fprintf(d, "Set apart: only %s.\n\n", noise)
	}
	d.counts("False alarms", s.FalseAlarms)
	d.counts("Skipped", s.Skipped)
}

func sideWords(s suite.Side) string {
	if len(s.Flags) == 0 {
		return "LLVM " + plain(s.LLVM)
	}
	return "LLVM " + plain(s.LLVM) + ", " + code(clip(llcflags.Join(s.Flags), maxFlags))
}

func shortCode(text string) string { return code(clip(text, maxName)) }

func (d *suiteDraft) place(p suite.Place) string {
	return fmt.Sprintf("%s, RUN line %d", shortCode(d.header.ShortName(p.File)), p.Run)
}

func (d *suiteDraft) leftOut(all, shown int, noun string) {
	if all > shown {
		fmt.Fprintf(d, "Left out for size: %s.\n\n", count(all-shown, noun))
	}
}

func (d *suiteDraft) failures(title string, groups []*suite.FailureGroup, most int) {
	if len(groups) == 0 {
		return
	}
	fmt.Fprintf(d, "### %s\n\n", title)
	for _, g := range groups[:min(len(groups), most)] {
		if d.WriteString("- " + g.Words()); g.Pass != "" {
			d.WriteString(", in " + shortCode(g.Pass))
		}
		fmt.Fprintf(d, ": %s\n", code(clip(g.Message, maxLine)))
		for _, p := range g.Places {
			if d.WriteString("  - " + d.place(p.Place)); p.Function != "" {
				d.WriteString(", " + functionName(p.Function))
			}
			d.WriteString("\n")
		}
	}
	d.WriteString("\n")
	d.leftOut(len(groups), most, "more message")
}

func (d *suiteDraft) ranked(title string, examples []*suite.Example, all, most int) {
	if examples = examples[:min(len(examples), most)]; len(examples) == 0 {
		return
	}
	rows := [][]string{{"function", "test", "change", "from"}}
	for _, e := range examples {
		rows = append(rows, []string{functionName(e.Name), d.place(e.Place), e.Changes(), shortCode(cmp.Or(e.Cause, "unknown"))})
	}
	if len(examples) < all {
		title += fmt.Sprintf(": %d of %d", len(examples), all)
	}
	fmt.Fprintf(d, "### %s\n\n%s\n", title, strings.Join(table(rows), ""))
}

func (d *suiteDraft) causes(s *suite.Summary) {
	if len(s.Causes) == 0 {
		return
	}
	d.WriteString("### Causes\n\n")
	causes, rest := s.CommonestCauses(d.rows)
	for _, c := range causes {
		e := c.Example
		fmt.Fprintf(d, "**%s**, %s", shortCode(cmp.Or(c.Stage, "unknown")), shortCode(c.Change))
		if fmt.Fprintf(d, ", in %s. The smallest is %s in %s", c.Words(), functionName(e.Name), d.place(e.Place)); e.Site != "" {
			d.WriteString(", by " + shortCode(e.Site))
		}
		if e.Diff == "" || d.diffLines == 0 {
			d.WriteString(".\n\n")
		} else {
			d.WriteString(newListing("", "diff", e.DiffStart(d.diffLines)).String())
		}
	}
	if rest.Causes > 0 {
		d.WriteString(rest.String() + "\n\n")
	}
	if d.diffLines == 0 {
		d.WriteString("Left out for size: the examples' diffs.\n\n")
	}
}

func (d *suiteDraft) counts(title string, counts []suite.Count) {
	if len(counts) == 0 {
		return
	}
	d.WriteString(title + ":\n\n")
	for _, c := range counts[:min(len(counts), d.rows)] {
		fmt.Fprintf(d, "- %s: %s\n", c, shortCode(c.Reason))
	}
	d.WriteString("\n")
	d.leftOut(len(counts), d.rows, "more reason")
}

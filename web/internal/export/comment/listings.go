package comment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

const diffContext = 2

// A listing is a fenced diff, or a stage as it is.
type listing struct {
	title, language string
	lines           []string
	dags            *compare.DAGDiff // if it is the diff of a block
	isOutput        bool             // it is of the assembly
}

func (l listing) String() string {
	return l.title + ":\n\n" + fenced(l.language, strings.Join(l.lines, ""))
}

func newListing(title, language, text string) listing {
	l := listing{title: title, language: language}
	for line := range strings.Lines(text) {
		l.lines = append(l.lines, clip(strings.TrimSuffix(line, "\n"), maxLine)+"\n")
	}
	return l
}

func diffListing(title string, dags *compare.DAGDiff, text *compare.TextDiff) listing {
	if dags == nil {
		return newListing(title, "diff", text.Unified(diffContext))
	}
	l := newListing(title, "diff", dags.Unified(diffContext))
	l.dags = dags
	return l
}

// title names a place; block is -1 for the whole function.
func title(f *capture.Function, stage string, block int) string {
	text := functionName(f.Name)
	if block >= 0 && len(f.Blocks) > 1 {
		text += ", " + code(clip(f.Blocks[block].String(), maxName)) + ","
	}
	return text + " at " + code(clip(stage, maxName))
}

func titleOf(side scene.Side) string {
	if side.DAG == nil {
		return title(side.Function, side.Stage.Name, -1)
	}
	return title(side.Function, side.Stage.Name, side.Block)
}

var languages = map[capture.Kind]string{capture.KindIR: "llvm", capture.KindAsm: "asm"}

// listings returns the changed assembly, then the view, then the stages where each function differs for good, and where it first does.
func listings(s *scene.Scene) (all []listing) {
	d := s.Diff
	differs := d != nil && d.Report != nil && d.Report.Differs
	add := func(l listing) {
		if !slices.ContainsFunc(all, func(shown listing) bool { return shown.title == l.title && slices.Equal(shown.lines, l.lines) }) {
			all = append(all, l)
		}
	}
	changed := changedFunctions(s)
	addEach := func(stageOf func(*compare.Function) string) {
		for _, f := range changed {
			for _, l := range stageListings(s, f, stageOf(f)) {
				add(l)
			}
		}
	}
	if differs {
		addEach(func(*compare.Function) string { return capture.Asm })
		if d.Report.Data != nil {
			add(newListing("Data, symbols and metadata", "diff", d.Report.Data.Hunks()))
		}
		for i := range all {
			all[i].isOutput = true
		}
	}
	switch {
	case d.Differs():
		add(diffListing(titleOf(d.Now), d.DAG, d.Text))
	case s.Now.Text() != "" && !s.Stale && !differs && (!compared(s) || s.State.View.Stage != ""):
		add(newListing(titleOf(s.Now), cmp.Or(languages[s.Now.Stage.Kind], "text"), s.Now.Text()))
	}
	addEach(func(f *compare.Function) string { return cmp.Or(f.Lasting(), &compare.Lasting{}).Stage })
	addEach(func(f *compare.Function) string { return f.First })
	return all
}

// stageListings returns the difference of a function in one stage: of its text, or of each block's DAG.
func stageListings(s *scene.Scene, f *compare.Function, name string) (found []listing) {
	base := s.Now.Capture // when two of its functions are compared
	if compared(s) {
		base = s.Base
	}
	a, b := base.Function(f.A), s.Now.Capture.Function(f.B)
	for _, stage := range f.Stages {
		// A failure would show as the loss of the whole assembly.
		if !stage.Differs || cmp.Or(stage.B, stage.A) != name || name == capture.Asm && name != f.First && a != nil && b != nil && (stage.A == "" || stage.B == "") {
			continue
		}
		if text := f.Text(stage); text != nil && text.Differs() {
			found = append(found, diffListing(title(cmp.Or(b, a), name, -1), nil, text))
		}
		for _, pair := range f.Blocks() {
			if dags := f.DAGs(stage, pair); dags != nil && dags.Differs() {
				owner, block := b, pair[1]
				if block < 0 {
					owner, block = a, pair[0]
				}
				found = append(found, diffListing(title(owner, name, block), dags, nil))
			}
		}
	}
	return found
}

// changedFunctions has those whose instructions differ first, then those whose output does. Among equals, the one in view leads.
func changedFunctions(s *scene.Scene) (changed []*compare.Function) {
	if s.Diff == nil || s.Diff.Report == nil {
		return nil
	}
	for _, f := range s.Diff.Report.Functions {
		if f.First != "" && f == s.Diff.Function {
			changed = slices.Insert(changed, 0, f)
		} else if f.First != "" {
			changed = append(changed, f)
		}
	}
	rank := func(f *compare.Function) int {
		switch {
		case f.SameCode():
			return 2
		case f.SameInstructions:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changed, func(x, y *compare.Function) int { return rank(x) - rank(y) })
	return changed
}

// functionTable has a column for instructions, and for each resource that changed.
func functionTable(s *scene.Scene) []string {
	changed := changedFunctions(s)
	if len(changed) == 0 {
		return nil
	}
	var columns []string
	for _, f := range changed {
		for i, figure := range scene.FiguresOf(f) {
			if (i == 0 || figure.Delta() != "") && !slices.Contains(columns, figure.Name) {
				columns = append(columns, figure.Name)
			}
		}
	}
	rows := [][]string{slices.Concat([]string{"function", "first difference"}, columns, []string{"lasting difference"})}
	for _, f := range changed {
		row := []string{functionName(cmp.Or(f.B, f.A)), code(clip(f.First, maxName))}
		if f.AssemblyOnly {
			row[1] += " or earlier"
		} else if f.SameCode() {
			row[1] += " (same assembly)"
		} else if f.SameInstructions {
			row[1] += " (same instructions)"
		}
		switch {
		case f.A == "":
			row[1] = "added"
		case f.B == "":
			row[1] = "removed"
		case f.A != f.B:
			row[0] = functionName(f.A) + " → " + row[0]
		}
		figures := scene.FiguresOf(f)
		for _, name := range columns {
			cell := "n/a"
			if i := slices.IndexFunc(figures, func(f scene.Figure) bool { return f.Name == name }); i >= 0 {
				cell = figures[i].Value()
				if figures[i].Delta() != "" {
					cell = fmt.Sprintf("%d → %s (%s)", figures[i].Then, cell, figures[i].Delta())
				}
			}
			row = append(row, cell)
		}
		lasting := "n/a"
		if l := f.Lasting(); l != nil && l.Stage != "" {
			lasting = code(clip(l.Stage, maxName))
		} else if l != nil {
			lasting = "unknown"
		}
		rows = append(rows, append(row, lasting))
	}
	return table(rows)
}

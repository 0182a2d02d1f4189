package suite

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// How much a Summary holds.
const (
	mostRanked = 20 // of regressions, and of improvements
	mostCauses = 20
	mostPlaces = 3 // of each group of failures
)

// A Summary is what a reviewer reads first. Its size does not grow with the number of runs.
type Summary struct {
	Runs     int             `json:"runs"`
	Verdicts map[Verdict]int `json:"verdicts"`
	Kinds    map[Kind]int    `json:"kinds"`     // of the changed functions
	DataOnly int             `json:"data_only"` // changed runs in which no function changed
	Troubles int             `json:"troubles"`  // runs with Trouble

	Failures      []*FailureGroup `json:"failures"` // new ones, and compiles that passed a limit; crashes first
	NewlyCompiles []*FailureGroup `json:"newly_compiles"`
	Regressions   []*Example      `json:"regressions"`  // the worst first; a function once, with its worst RUN line
	Improvements  []*Example      `json:"improvements"` // likewise
	Causes        []*Cause        `json:"causes"`       // the commonest first; a shard has all of its own
	OtherCauses   Rest            `json:"other_causes"`
	Totals        []Total         `json:"totals"`
	FalseAlarms   []Count         `json:"false_alarms"` // of RUN lines
	Skipped       []Count         `json:"skipped"`
}

// A FailureGroup is the runs that fail in one way.
type FailureGroup struct {
	Side    string         `json:"side"` // "a" or "b"
	Status  capture.Status `json:"status"`
	Message string         `json:"message"`
	Pass    string         `json:"pass,omitempty"`
	Runs    int            `json:"runs"`
	Places  []FailedPlace  `json:"places"` // the first few
}

// A FailedPlace is a RUN line, and the function at fault if that is known.
type FailedPlace struct {
	Place    `json:",inline"`
	Function string `json:"function,omitempty"`
}

// A Cause is the functions whose lasting difference arises in one stage, with the same change in opcodes.
type Cause struct {
	Stage        string   `json:"stage"`
	Change       string   `json:"change"` // as Function.Change spells it
	Functions    int      `json:"functions"`
	Regressions  int      `json:"regressions"`
	Improvements int      `json:"improvements"`
	Instructions int      `json:"instructions"` // B's less A's
	Example      *Example `json:"example"`      // the smallest
}

// Rest counts the causes that a Summary does not list.
type Rest struct {
	Causes    int `json:"causes"`
	Functions int `json:"functions"`
}

// A Total sums a figure over the changed functions that are not set apart.
type Total struct {
	Name string `json:"name"`
	A    int    `json:"a"`
	B    int    `json:"b"`
}

// A Count says how many RUN lines have one reason.
type Count struct {
	Reason string `json:"reason"`
	Runs   int    `json:"runs"`
}

// Summarize goes through all results, and explains the examples. It calls each with every run, and the Tally that has counted it.
func Summarize(ctx context.Context, results Results, each func(*Run, *Tally) error) (*Summary, error) {
	t := newTally()
	err := results.Each(ctx, func(run *Run) error {
		t.add(run)
		return each(run, t)
	})
	if err != nil {
		return nil, err
	}
	limit := mostCauses
	if results.Header().Shard.N > 0 { // Any cause of a shard may be among the commonest of the whole.
		limit = len(t.causes)
	}
	s := t.summary(limit)
	examples := slices.Concat(s.Regressions, s.Improvements)
	for _, cause := range s.Causes {
		cause.Example.wantsSite = true
		examples = append(examples, cause.Example)
	}
	return s, results.Explain(ctx, examples)
}

// A Tally counts the runs so far.
type Tally struct {
	runs, dataOnly, troubles int

	verdicts             map[Verdict]int
	kinds                map[Kind]int
	failures, fixes      map[[4]string]*FailureGroup
	ranked               map[Kind][]*Example
	causes               map[[2]string]*Cause
	totals               map[string]Total
	falseAlarms, skipped map[string]int
}

func newTally() *Tally {
	return &Tally{
		verdicts: map[Verdict]int{}, kinds: map[Kind]int{}, failures: map[[4]string]*FailureGroup{}, fixes: map[[4]string]*FailureGroup{},
		ranked: map[Kind][]*Example{}, causes: map[[2]string]*Cause{}, totals: map[string]Total{}, falseAlarms: map[string]int{}, skipped: map[string]int{},
	}
}

// Runs returns how many have been counted, and how many of those have a verdict.
func (t *Tally) Runs(v Verdict) (all, with int) { return t.runs, t.verdicts[v] }

// NewFailure returns how side B fails, if that is news: side A compiles, or fails without the crash.
func (r *Run) NewFailure() *Failure {
	newlyCrashes := r.Verdict == BothFail && r.FailureB.Status == capture.Crashed && r.FailureA.Status != capture.Crashed && !r.Trouble
	if r.Verdict == NewlyFails && r.Reason == "" || newlyCrashes && r.FailureA.Status != capture.InvalidInput {
		return r.FailureB
	}
	return nil
}

func (f *Failure) passedLimit() bool {
	return f != nil && (f.Status == capture.Timeout || f.Status == capture.TooLarge)
}

func (t *Tally) add(r *Run) {
	t.runs++
	t.verdicts[r.Verdict]++
	if r.Trouble {
		t.troubles++
	}
	switch {
	case r.NewFailure() != nil, r.FailureB.passedLimit():
		addFailure(t.failures, "b", r, r.FailureB)
	case r.FailureA.passedLimit():
		addFailure(t.failures, "a", r, r.FailureA)
	case r.Verdict == NewlyCompiles:
		addFailure(t.fixes, "a", r, r.FailureA)
	case r.Verdict == Skipped:
		t.skipped[r.Reason]++
	case r.Reason != "":
		t.falseAlarms[r.Reason]++
	case r.Verdict == Changed && len(r.Functions) == 0:
		t.dataOnly++
	default:
		if i := slices.IndexFunc(r.Functions, func(f *Function) bool { return f.Kind == FalseAlarm }); i >= 0 {
			t.falseAlarms[r.Functions[i].Reason]++
		}
	}
	for _, f := range r.Functions {
		if t.kinds[f.Kind]++; !f.Kind.IsSetApart() {
			example := &Example{Place: r.place(), Function: *f}
			t.rank(example)
			t.addToCause(example)
			t.addToTotals(f)
		}
	}
}

func addFailure(groups map[[4]string]*FailureGroup, side string, r *Run, f *Failure) {
	key := [4]string{side, string(f.Status), f.Message, f.Pass}
	if groups[key] == nil {
		groups[key] = &FailureGroup{Side: side, Status: f.Status, Message: f.Message, Pass: f.Pass}
	}
	g := groups[key]
	if g.Runs++; len(g.Places) < mostPlaces {
		g.Places = append(g.Places, FailedPlace{r.place(), f.Function})
	}
}

// rank keeps the weightiest. Of equals it keeps the earlier, as do the other lists, so that the whole's choice is also some shard's.
func (t *Tally) rank(e *Example) {
	if e.Kind != Regression && e.Kind != Improvement {
		return
	}
	list, weight := t.ranked[e.Kind], e.Weight()
	isLighter := func(other *Example) bool {
		theirs := other.Weight()
		return slices.Compare(theirs[:], weight[:]) < 0
	}
	if len(list) == mostRanked && !isLighter(list[mostRanked-1]) {
		return
	}
	if i := slices.IndexFunc(list, func(other *Example) bool { return other.File == e.File && other.Name == e.Name }); i >= 0 {
		if !isLighter(list[i]) {
			return
		}
		list = slices.Delete(list, i, i+1)
	}
	at := slices.IndexFunc(list, isLighter)
	if at < 0 {
		at = len(list)
	}
	list = slices.Insert(list, at, e)
	t.ranked[e.Kind] = list[:min(len(list), mostRanked)]
}

// size orders examples. One without figures comes last.
func (e *Example) size() uint {
	a, b, isKnown := e.Measure(instructions)
	if !isKnown {
		return ^uint(0)
	}
	return uint(a + b)
}

func (t *Tally) addToCause(e *Example) {
	key := [2]string{e.Cause, e.Change()}
	if t.causes[key] == nil {
		t.causes[key] = &Cause{Stage: e.Cause, Change: e.Change(), Example: e}
	}
	c := t.causes[key]
	c.Functions++
	c.Instructions += e.Cost()[instructionsAt]
	switch e.Kind {
	case Regression:
		c.Regressions++
	case Improvement:
		c.Improvements++
	}
	if e.size() < c.Example.size() {
		c.Example = e
	}
}

func (t *Tally) addToTotals(f *Function) {
	for _, name := range shownFigures {
		if a, b, isKnown := f.Measure(name); isKnown && name != occupancy {
			t.totals[name] = Total{name, t.totals[name].A + a, t.totals[name].B + b}
		}
	}
}

// Summary returns a copy of what is known so far. Its examples are not explained.
func (t *Tally) Summary() *Summary { return t.summary(mostCauses) }

func (t *Tally) summary(mostCauses int) *Summary {
	s := &Summary{
		Runs: t.runs, DataOnly: t.dataOnly, Troubles: t.troubles, Verdicts: maps.Clone(t.verdicts), Kinds: maps.Clone(t.kinds),
		Failures: sortedFailures(t.failures), NewlyCompiles: sortedFailures(t.fixes),
		Regressions: copies(t.ranked[Regression]), Improvements: copies(t.ranked[Improvement]),
		FalseAlarms: sortedCounts(t.falseAlarms), Skipped: sortedCounts(t.skipped),
	}
	for i, c := range slices.SortedFunc(maps.Values(t.causes), func(a, b *Cause) int {
		return cmp.Or(b.Functions-a.Functions, cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Change, b.Change))
	}) {
		if i >= mostCauses {
			s.OtherCauses.Causes, s.OtherCauses.Functions = s.OtherCauses.Causes+1, s.OtherCauses.Functions+c.Functions
			continue
		}
		c = new(*c)
		c.Example = new(*c.Example)
		s.Causes = append(s.Causes, c)
	}
	for _, name := range shownFigures {
		if total := t.totals[name]; total.A != 0 || total.B != 0 {
			s.Totals = append(s.Totals, total)
		}
	}
	return s
}

func copies[T any](originals []*T) (copied []*T) {
	for _, original := range originals {
		copied = append(copied, new(*original))
	}
	return copied
}

var gravity = []capture.Status{capture.Crashed, capture.Failed, capture.InvalidInput, capture.Timeout, capture.TooLarge}

func sortedFailures(groups map[[4]string]*FailureGroup) []*FailureGroup {
	return copies(slices.SortedFunc(maps.Values(groups), func(a, b *FailureGroup) int {
		return cmp.Or(slices.Index(gravity, a.Status)-slices.Index(gravity, b.Status), b.Runs-a.Runs,
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.Side, b.Side))
	}))
}

func sortedCounts(byReason map[string]int) (counts []Count) {
	for reason, runs := range byReason {
		counts = append(counts, Count{reason, runs})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Reason, b.Reason)) })
	return counts
}

package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Names in LLVM need not be UTF-8.
var jsonOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// WriteJSON summarizes results, and writes each run as it comes, on a line of its own.
func WriteJSON(ctx context.Context, w io.Writer, results Results, each func(*Run, *Tally) error) (*Summary, error) {
	write := func(before string, value any, after string) error {
		data, err := json.Marshal(value, jsonOptions)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s%s", before, data, after)
		}
		return err
	}
	header, err := json.Marshal(results.Header(), jsonOptions)
	if err == nil {
		_, err = fmt.Fprintf(w, `%s,"runs":[`, header[:len(header)-len("}")])
	}
	if err != nil {
		return nil, err
	}
	separator := "\n"
	s, err := Summarize(ctx, results, func(run *Run, t *Tally) error {
		err := write(separator, run, "")
		separator = ",\n"
		return errors.Join(err, each(run, t))
	})
	if err != nil {
		return nil, err
	}
	return s, write("\n],\"summary\":", s, "}\n")
}

// merged is the Results of the shards' reports.
type merged struct {
	header   Header
	paths    []string // by shard
	examples map[exampleKey]*Example
}

type exampleKey struct {
	Place
	name      string
	wantsSite bool
}

// Merge reads the JSON of every shard of one run, or of a whole run. It needs neither LLVM nor the tests.
func Merge(paths ...string) (Results, error) {
	m, byShard := &merged{examples: map[exampleKey]*Example{}}, map[int]string{}
	var first Header
	for i, path := range paths {
		h, err := m.readAllButRuns(path)
		if err != nil {
			return nil, fmt.Errorf("%s is not a whole report of `explorer suite -format json`: %w", path, err)
		}
		if i == 0 {
			first, m.header = h, Header{A: h.A, B: h.B, Folder: h.Folder, Tests: h.Tests}
		}
		switch k := max(h.Shard.K, 1); {
		case !reflect.DeepEqual([]Side{h.A, h.B}, []Side{first.A, first.B}):
			return nil, fmt.Errorf("%s compares %s with %s, but %s compares %s with %s", path, h.A, h.B, paths[0], first.A, first.B)
		case h.Tests != first.Tests:
			return nil, fmt.Errorf("%s and %s are of different tests; give every shard the same paths and files", paths[0], path)
		case h.Shard.N != first.Shard.N:
			return nil, fmt.Errorf("%s and %s are of runs with different numbers of shards", paths[0], path)
		case byShard[k] != "":
			return nil, fmt.Errorf("%s and %s are the same shard", byShard[k], path)
		default:
			byShard[k], m.header.Total = path, m.header.Total+h.Total
		}
	}
	for k := 1; k <= max(first.Shard.N, 1); k++ {
		if byShard[k] == "" {
			return nil, fmt.Errorf("shard %s is missing", Shard{k, first.Shard.N})
		}
		m.paths = append(m.paths, byShard[k])
	}
	return m, nil
}

func (m *merged) readAllButRuns(path string) (Header, error) {
	var report struct {
		Header  `json:",inline"`
		Summary *Summary `json:"summary"`
	}
	file, err := os.Open(path)
	if err != nil {
		return report.Header, err
	}
	defer file.Close()
	if err := json.UnmarshalRead(file, &report); err != nil {
		return report.Header, err
	}
	if report.Summary == nil || report.Tests == "" {
		return report.Header, errors.New("it has no summary")
	}
	keep := func(e *Example, wantsSite bool) {
		if e != nil {
			m.examples[exampleKey{e.Place, e.Name, wantsSite}] = e
		}
	}
	for _, e := range slices.Concat(report.Summary.Regressions, report.Summary.Improvements) {
		keep(e, false)
	}
	for _, cause := range report.Summary.Causes {
		if cause != nil {
			keep(cause.Example, true)
		}
	}
	return report.Header, nil
}

func (m *merged) Header() Header { return m.header }

// Each takes one run from each shard in turn, which is how they were dealt out.
func (m *merged) Each(ctx context.Context, do func(*Run) error) error {
	decoders := make([]*jsontext.Decoder, len(m.paths))
	for i, path := range m.paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		decoders[i] = jsontext.NewDecoder(file)
		if err := enterRuns(decoders[i]); err != nil {
			return fmt.Errorf("%s has no runs: %w", path, err)
		}
	}
	for i := 0; i < m.header.Total && ctx.Err() == nil; i++ {
		var run Run
		err := json.UnmarshalDecode(decoders[i%len(decoders)], &run)
		if err == nil && !run.isWhole() {
			err = errors.New("a run lacks some of its fields")
		}
		if err != nil {
			return fmt.Errorf("%s is damaged: %w", m.paths[i%len(decoders)], err)
		}
		if err := do(&run); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *Run) isWhole() bool {
	failsA, failsB := r.Verdict == NewlyCompiles || r.Verdict == BothFail, r.Verdict == NewlyFails || r.Verdict == BothFail
	return slices.Contains(Verdicts, r.Verdict) && failsA == (r.FailureA != nil) && failsB == (r.FailureB != nil) && !slices.Contains(r.Functions, nil)
}

// enterRuns reads up to the first of a report's runs.
func enterRuns(d *jsontext.Decoder) error {
	_, err := d.ReadToken()
	for err == nil {
		var name jsontext.Token
		if name, err = d.ReadToken(); err == nil && name.String() == "runs" {
			_, err = d.ReadToken()
			return err
		} else if err == nil {
			err = d.SkipValue()
		}
	}
	return err
}

func (m *merged) Explain(_ context.Context, examples []*Example) error {
	for _, e := range examples {
		if theirs := m.examples[exampleKey{e.Place, e.Name, e.wantsSite}]; theirs != nil {
			e.Diff, e.Site = theirs.Diff, theirs.Site
		}
	}
	return nil
}

package probe

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

const tagVerdict = 0x80

// An Experiment alters the compile of one function, as src/Why.cpp reads it.
// The zero value alters nothing.
type Experiment struct {
	Index    int // of the function, among the source's definitions
	Function string
	Alone    bool // the other functions become declarations
	Unpinned bool // functions that name a processor lose that, and their features

	// With a Step, the compile ends with that selection of the function's, from 1.
	Step       int
	Predicates []int
}

// A Candidate is a subtarget: the function's own, with another processor or more features.
type Candidate struct {
	Processor string
	Features  []string
}

// A Verdict is what a candidate's subtarget says. It is empty if LLVM cannot make that subtarget.
type Verdict struct {
	Holds    string // a digit for each predicate
	Features string // a digit for each row of the feature table
}

func (e Experiment) job(candidates []Candidate) string {
	var words []string
	for _, c := range candidates {
		words = append(words, c.Processor+":"+strings.Join(c.Features, ","))
	}
	predicates := strings.Trim(fmt.Sprint(e.Predicates), "[]")
	return fmt.Sprintf("why\n%d\n%t\n%t\n%d\n%s\n%s\n%s", e.Index, e.Alone, e.Unpinned, e.Step, predicates, strings.Join(words, " "), e.Function)
}

// CaptureAltered compiles under an experiment, whose predicates are forced true at its step.
func (p *Probe) CaptureAltered(ctx context.Context, source []byte, flags []string, e Experiment) (*capture.Capture, error) {
	return p.capture(ctx, e.job(nil), source, flags, nil)
}

// Survey asks the experiment's predicates, at its step, about each candidate.
func (p *Probe) Survey(ctx context.Context, source []byte, flags []string, e Experiment, candidates []Candidate) ([]Verdict, error) {
	var verdicts []Verdict
	for len(verdicts) < len(candidates) {
		out, err := p.run(ctx, job{kind: e.job(candidates[len(verdicts):]), stdin: source, flags: flags, limits: p.config.Limits})
		if err == nil {
			_, err = decodeCapture(out, p.config.Limits)
		}
		if err != nil {
			return nil, err
		}
		if verdicts = append(verdicts, out.verdicts...); out.timedOut {
			return nil, fmt.Errorf("LLVM did not examine its predicates within %v", p.config.Limits.Time)
		}
		verdicts = append(verdicts, Verdict{}) // of the one that ended the child, if any did
	}
	return verdicts[:len(candidates)], nil
}

// IsBuilt reports whether the probe can start without a build.
func (p *Probe) IsBuilt() bool {
	dir, key, err := placeOf(p.config)
	return err == nil && exists(filepath.Join(dir, "probe-"+key))
}

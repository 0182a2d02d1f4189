package probe

import (
	"encoding/binary"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

// A request is a job as src/Job.cpp reads it. Its fields are encoded as those of a report are.
type request []byte

func requestFor(j backend.Job, limits backend.Limits) (r request) {
	r.number(limits.Memory)
	r.number(limits.Output)
	if j.Background {
		r.number(max(limits.Time.Microseconds(), 1))
	} else {
		r.number(0)
	}
	r.texts(j.Flags)
	r.flags(j.Tables, !j.Wanted.Limited, j.Wanted.OrFirst)
	r.texts(j.Wanted.Names)
	r.flags(j.Detailed, j.PrintAfterEveryPass, j.WithoutReasons)
	r.flags(j.SchedulesOnly)
	r.text(j.PressureAfter)
	r.texts(j.Batch)
	r.flags(j.Experiment != nil)
	if j.Experiment != nil {
		r.experiment(j.Experiment)
	}
	return r
}

func (r *request) experiment(e *backend.Experiment) {
	r.number(int64(e.Index))
	r.text(e.Function)
	r.flags(e.Alone, e.Unpinned)
	r.number(int64(e.Step))
	r.number(int64(len(e.Predicates)))
	for _, predicate := range e.Predicates {
		r.number(int64(predicate))
	}
	r.flags(e.Node != nil)
	if e.Node != nil {
		r.number(int64(*e.Node))
	}
	r.number(int64(len(e.Candidates)))
	for _, c := range e.Candidates {
		r.text(c.Processor)
		r.text(strings.Join(c.Features, ","))
	}
}

func (r *request) number(n int64) { *r = binary.AppendUvarint(*r, uint64(n)) }

func (r *request) flags(flags ...bool) {
	for _, isSet := range flags {
		if isSet {
			r.number(1)
		} else {
			r.number(0)
		}
	}
}

func (r *request) text(text string) {
	r.number(int64(len(text)))
	*r = append(*r, text...)
}

func (r *request) texts(texts []string) {
	r.number(int64(len(texts)))
	for _, text := range texts {
		r.text(text)
	}
}

package compiler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// A Subtarget lists what can be chosen for a target. If LLVM has no target for
// the triple, there are no processors and no features.
type Subtarget struct {
	Triple     string   // the flags', else the source's, else the host's
	Targets    []Target // all of this LLVM's, by name
	Processors []string
	Features   []Feature
	// Unknown says that LLVM's llc was asked, which does not tell which features
	// are on. Every Default is then false, and only -mattr's own entries count.
	Unknown bool
}

// A Target is one of LLVM's backends.
type Target struct {
	Name        string // as -march takes it
	Description string
	Triple      string // one that chooses it
}

// A Feature is one entry of a target's feature table.
type Feature struct {
	Name, Description string
	Enabled           bool // under -mcpu, the function's attributes and -mattr
	Default           bool // without -mattr
	ByAttribute       bool `json:",omitempty"` // the function's "target-features" made that differ from the processor's
	// Because is the entry of -mattr, with its sign, that last switched the
	// feature away from its default, by naming it or by implication.
	Because string
}

// Attributes returns the processor and features that a function, which may be nil, chooses
// for itself. Both are empty on a target that pays no heed to such attributes.
func Attributes(triple string, f *capture.Function) (processor, features string) {
	if f == nil || !target.ObeysAttributes(triple) {
		return "", ""
	}
	return f.TargetCPU, f.TargetFeatures
}

// For returns the request that asks Subtarget about a function of its Capture, which may be nil.
func (r Request) For(c *capture.Capture, f *capture.Function) Request {
	processor, features := Attributes(c.Triple, f)
	if processor != "" {
		r.Flags = llcflags.Layer(r.Flags, []string{"-mcpu=" + processor})
	}
	r.ownFeatures = features
	return r
}

// Flips returns the entries of -mattr that each switch one feature. Where its state is unknown, there are two.
func (s *Subtarget) Flips() (entries []string) {
	for _, f := range s.Features {
		unknown := s.Unknown && f.Because == "" && !f.ByAttribute
		if unknown || !f.Enabled {
			entries = append(entries, "+"+f.Name)
		}
		if unknown || f.Enabled {
			entries = append(entries, "-"+f.Name)
		}
	}
	return entries
}

// Subtarget describes the subtarget that the request's flags choose. Only the
// source's triple counts, so the rest need not parse. Its errors are those of
// Capture, and its results too are shared and must not be changed.
func (c *Compiler) Subtarget(ctx context.Context, r Request) (*Subtarget, error) {
	if piped, err := c.Piped(ctx, r); err == nil { // opt may name the target. A compile tells why it fails.
		r = piped
	}
	r, err := c.subtargetOfSource(ctx, r)
	if err != nil {
		return nil, err
	}
	llvm, err := c.accept(r.LLVM, backend.Job{Source: r.Source, Flags: r.Flags})
	if err != nil {
		return nil, err
	}
	// Other flags are left out, so that a half-typed one does no harm.
	var flags, entries []string
	for _, option := range llcflags.Options(r.Flags) {
		switch {
		case option.Is("mattr"):
			entries = append(entries, llcflags.Features(option.Value)...)
		case option.Is("mtriple", "march", "mcpu") && option.HasValue:
			flags = append(flags, "-"+option.Name+"="+option.Value)
		}
	}
	for _, entry := range entries {
		flags = append(flags, "-mattr="+entry)
	}
	job := backend.Job{Source: tripleSource(r.Source), Flags: flags, Tables: true}
	own := llcflags.Features(r.ownFeatures)
	if own != nil {
		job.Experiment = &backend.Experiment{Candidates: []backend.Candidate{{Features: own}}}
	}
	return onCurrentBuild(ctx, llvm, func(b *build) (*Subtarget, error) {
		key := cache.KeyOf(job.Source, llvm.name, b.stamp.Sum, flags, own)
		return c.subtargets.Get(ctx, key, func(ctx context.Context) (s *Subtarget, keep bool, err error) {
			err = c.onWorker(ctx, b, job, func(ctx context.Context, runner backend.Backend) error {
				result, err := runner.Run(ctx, job)
				if err == nil {
					s = newSubtarget(result.Tables, own, entries)
				}
				return err
			})
			return s, true, err
		})
	})
}

// tripleSource returns the triple that a text names, or all of a bitcode file.
func tripleSource(raw []byte) []byte {
	if source.IsBitcode(raw) {
		return raw
	}
	return []byte(source.Triple(CleanText(raw)))
}

func newSubtarget(tables *backend.Tables, own, entries []string) *Subtarget {
	s := &Subtarget{Triple: tables.Triple, Processors: tables.Processors, Unknown: tables.Stateless}
	for _, t := range tables.Targets {
		s.Targets = append(s.Targets, Target(t))
	}
	slices.SortFunc(s.Targets, func(a, b Target) int { return cmp.Compare(a.Name, b.Name) })
	for _, row := range tables.Features {
		f := Feature{Name: row.Name, Description: strings.TrimSpace(row.Description)}
		states := row.States
		if own != nil && len(states) > 1 {
			f.ByAttribute, states = states[0] != states[1], states[1:]
		}
		for i, on := range states {
			switch {
			case i == 0:
				f.Default = on
			case on == f.Default:
				f.Because = ""
			case on != f.Enabled:
				f.Because = entries[i-1]
			}
			f.Enabled = on
		}
		for _, entry := range own {
			if s.Unknown && entry[1:] == f.Name {
				f.Enabled, f.Default, f.ByAttribute = entry[0] == '+', entry[0] == '+', true
			}
		}
		for _, entry := range entries {
			if s.Unknown && entry[1:] == f.Name {
				f.Enabled, f.Because = entry[0] == '+', entry
			}
		}
		s.Features = append(s.Features, f)
	}
	return s
}

func subtargetSize(s *Subtarget) int {
	const perRow = 128
	return len(s.Triple) + perRow*(len(s.Targets)+len(s.Processors)+len(s.Features))
}

package compiler

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/tablegen"
)

// A namer gives an install's Captures the names that only LLVM's sources have.
type namer struct {
	store       *tablegen.Store
	treeSources string // the folder that a build tree was made from

	mu      sync.Mutex
	build   *build // whose library was last read
	library tablegen.Library
}

func newNamer(in *install) *namer {
	return &namer{store: tablegen.NewStore(filepath.Join(in.options.CacheDir, "names"), in.progress), treeSources: in.found.SourceDir()}
}

// withNames returns a detailed Capture with the names from its LLVM's sources, if that has any.
// Sources that do not fit the library give a note and no name at all. It does not change c.
func (c *Compiler) withNames(ctx context.Context, in *install, b *build, result *capture.Capture, isPatient bool) (*capture.Capture, error) {
	if !slices.ContainsFunc(result.Functions, func(f *capture.Function) bool { return f.Detailed }) {
		return result, nil
	}
	named := *result
	sources, err := c.sourcesOf(in)
	if sources.Dir != "" {
		t := tablegen.Target{TableGen: b.llvm.TableGen(), Prefix: b.llvm.Prefix}
		if t.Description, err = tablegen.Describe(sources, result.Triple); err == nil {
			named.Functions, err = c.namers[in].name(ctx, b, t, result.Functions, isPatient)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, tablegen.ErrOutdated) && b == in.current.Load() && in.life.Err() == nil:
		return c.withNames(ctx, in, b, result, isPatient)
	case errors.Is(err, tablegen.ErrPending):
		named.Functions, named.NamesPending = result.Functions, true
	case err != nil:
		message := fmt.Sprintf("No names are taken from the sources, which could not be matched to LLVM %s: %v.", result.LLVM, err)
		named.Functions = result.Functions
		named.Diagnostics = append(slices.Clip(named.Diagnostics), capture.Diagnostic{Severity: capture.Note, Kind: capture.SourcesDoNotMatch, Message: message})
	case sources.Dir == "":
		return result, nil
	}
	return &named, nil
}

func (n *namer) name(ctx context.Context, b *build, t tablegen.Target, functions []*capture.Function, isPatient bool) (_ []*capture.Function, err error) {
	if t.TableGen == "" {
		return nil, errors.New("it has no llvm-tblgen to read them with")
	}
	if t.Library, err = n.libraryOf(ctx, b); err != nil {
		return nil, errors.New("its own tables could not be read from the probe")
	}
	names, err := n.store.Names(t).Wait(ctx, isPatient)
	if err != nil {
		return nil, err
	}
	rulesOfPass := map[string]*tablegen.Rules{}
	rulesOf := func(stage *capture.Stage) (rules *tablegen.Rules, err error) {
		pass, _, _ := strings.Cut(stage.Name, ",")
		if rules = rulesOfPass[pass]; rules != nil {
			return rules, nil
		}
		rules = &tablegen.Rules{}
		if making := n.store.Rules(t, names, pass); making != nil {
			rules, err = making.Wait(ctx, isPatient)
		}
		rulesOfPass[pass] = rules
		return rules, err
	}
	functions = slices.Clone(functions)
	for i, original := range functions {
		if !original.Detailed {
			continue
		}
		f := new(*original)
		functions[i], f.OperandNames = f, operandNames(f, names)
		if f.MatcherTable, err = namedTable(f, t, names); err != nil {
			return nil, err
		}
		f.Stages = slices.Clone(f.Stages)
		for j, stage := range f.Stages {
			if stage.Kind == capture.KindTrace {
				f.Stages[j] = withWinners(stage, f.MatcherTable)
			} else if slices.ContainsFunc(stage.Rewrites, func(r capture.Rewrite) bool { return r.Rule > 0 }) {
				rules, err := rulesOf(stage)
				if err != nil {
					return nil, err
				}
				f.Stages[j] = withRules(stage, rules)
			}
		}
	}
	return functions, nil
}

func (n *namer) libraryOf(ctx context.Context, b *build) (tablegen.Library, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.build != b {
		program, err := b.probe.Program(ctx)
		if err != nil {
			return nil, err
		}
		library, err := tablegen.ReadLibrary(program)
		if err != nil {
			return nil, err
		}
		n.build, n.library = b, library
	}
	return n.library, nil
}

// namedTable returns the function's MatcherTable with the sources of all that its trace refers to.
func namedTable(f *capture.Function, t tablegen.Target, names *tablegen.Names) (*capture.MatcherTable, error) {
	trace := f.Stage(capture.Trace)
	if f.MatcherTable == nil || trace == nil {
		return f.MatcherTable, nil
	}
	table := *f.MatcherTable
	if !t.HasMatcherTable(table.Size, table.CRC) {
		return nil, fmt.Errorf("the selector did not use the table of %s", t.Name)
	}
	table.Patterns, table.Checks = map[int]capture.PatternSource{}, map[int]capture.CheckSource{}
	nameCheck := func(check *capture.Check) {
		if check != nil {
			if source, ok := names.Checks.Get(check.Offset); ok {
				table.Checks[check.Offset] = source
			}
		}
	}
	for _, dag := range trace.DAGs {
		for _, step := range dag.Trace {
			for i := range step.Checks {
				nameCheck(&step.Checks[i])
			}
			for _, match := range step.Matches {
				for _, candidate := range match.Candidates {
					pattern, ok := names.Patterns.Get(candidate.Offset)
					// The table's bytes cannot tell one instruction from another that the sources have in its place throughout.
					if last := len(candidate.Instructions) - 1; !ok || last >= 0 && candidate.Instructions[last] != pattern.Instruction {
						return nil, fmt.Errorf("they do not have its pattern for %s", strings.Join(candidate.Instructions, ", "))
					}
					table.Patterns[candidate.Offset] = pattern.PatternSource
					nameCheck(candidate.Failed)
					nameCheck(candidate.Also)
				}
			}
		}
	}
	return &table, nil
}

func setPattern(site *capture.Site, pattern capture.PatternSource) {
	site.Pattern, site.File, site.Line = pattern.Text, pattern.File, pattern.Line
}

// withWinners returns a trace in which each selection by a pattern has that as its Site.
func withWinners(original *capture.Stage, table *capture.MatcherTable) *capture.Stage {
	stage := *original
	stage.DAGs = slices.Clone(stage.DAGs)
	for i := range stage.DAGs {
		dag := *stage.DAGs[i]
		stage.DAGs[i], dag.Trace = &dag, slices.Clone(dag.Trace)
		for j := range dag.Trace {
			step := &dag.Trace[j]
			// The target may have selected other nodes first.
			if last := len(step.Matches) - 1; step.By == capture.Pattern && last >= 0 && step.Matches[last].Winner() != nil {
				setPattern(&step.Site, table.Pattern(step.Matches[last].Winner()))
			}
		}
	}
	return &stage
}

// withRules returns a pass of GlobalISel in which each step by a rule has that as its Site.
func withRules(original *capture.Stage, rules *tablegen.Rules) *capture.Stage {
	stage := *original
	stage.Rewrites = slices.Clone(stage.Rewrites)
	for i := range stage.Rewrites {
		if rule, ok := rules.Get(stage.Rewrites[i].Rule); ok {
			setPattern(&stage.Rewrites[i].Site, rule)
		}
	}
	return &stage
}

// operandNames has an entry for each instruction with operands among a function's machine nodes and MIR.
func operandNames(f *capture.Function, names *tablegen.Names) map[string]capture.OperandNames {
	found := map[string]capture.OperandNames{}
	add := func(opcode string) bool {
		operands, ok := names.Operands.Get(opcode)
		if operands.Defs != nil || operands.Uses != nil {
			found[opcode] = operands
		}
		return ok
	}
	for _, stage := range f.Stages {
		if stage.Name == capture.Selected {
			for _, dag := range stage.DAGs {
				for _, n := range dag.Nodes {
					if n.Machine {
						add(n.Opcode)
					}
				}
			}
		} else if stage.Kind == capture.KindMIR {
			// Parsing every line of every stage would take longer than the compile. No word before an opcode can be taken for one.
			for line := range strings.Lines(stage.Text) {
				for word := range strings.FieldsSeq(line) {
					if word[0] != '%' && word[0] != '$' && add(word) {
						break
					}
				}
			}
		}
	}
	return found
}

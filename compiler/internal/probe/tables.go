package probe

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

// Tables are what LLVM knows of its targets, and of the chosen one's
// processors and features. A triple with no target has neither.
type Tables struct {
	Triple     string
	Targets    []Target
	Processors []string
	Features   []Feature
	Stateless  bool // the features have no States, because llc listed them
}

// A Target is one of LLVM's backends, with a triple that chooses it.
type Target struct{ Name, Description, Triple string }

// A Feature is one row of a target's feature table.
type Feature struct {
	Name, Description string
	States            []bool // before -mattr, and after each of its entries
}

// Tables asks about the subtarget that the flags choose. The source is
// bitcode, or else only the triple that a text source names.
func (p *Probe) Tables(ctx context.Context, source []byte, flags []string) (*Tables, error) {
	out, err := p.run(ctx, job{kind: "subtarget", stdin: source, flags: flags, limits: p.config.Limits})
	if err != nil {
		return nil, err
	}
	return decodeTables(out)
}

const maxTablesSize = 64 << 20

func decodeTables(out *outcome) (*Tables, error) {
	var t Tables
	var fromTables, fromCodeGen []string
	var fatal string
	r := newReport(bytes.NewReader(out.report), maxTablesSize)
	err := r.each(func(tag byte) bool {
		switch tag {
		case tagTriple:
			t.Triple = r.text()
		case tagTarget:
			t.Targets = append(t.Targets, Target{r.text(), r.text(), r.text()})
		case tagProcessor:
			t.Processors = append(t.Processors, r.text())
		case tagFeature:
			t.Features = append(t.Features, Feature{Name: r.text(), Description: r.text()})
		case tagFeatureBits:
			if isFromCodeGen, bits := r.flag(), r.text(); isFromCodeGen {
				fromCodeGen = append(fromCodeGen, bits)
			} else {
				fromTables = append(fromTables, bits)
			}
		case tagFatal:
			fatal = r.text()
		default:
			panic(unknownTag(tag))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if t.Targets == nil || r.room < 0 || out.timedOut {
		return nil, fmt.Errorf("LLVM did not list its targets (exit code %d, signal %d): %s", out.exitCode, out.signal, strings.TrimSpace(out.stderr+fatal))
	}
	// The code generator knows best, unless it refused these features.
	steps := fromTables
	if len(fromCodeGen) == len(fromTables) {
		steps = fromCodeGen
	}
	for i := range t.Features {
		for _, bits := range steps {
			t.Features[i].States = append(t.Features[i].States, i < len(bits) && bits[i] == '1')
		}
	}
	return &t, nil
}

package assemble

import (
	"fmt"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/report"
)

// A tableBuilder gathers what the probe says of a subtarget.
type tableBuilder struct {
	backend.Tables
	// Each has the features' digits before -mattr, and after each of its entries.
	fromTables, fromCodeGen []string
}

// take returns false for an event that is not about the tables.
func (t *tableBuilder) take(event report.Event) bool {
	switch e := event.(type) {
	case backend.Target:
		t.Targets = append(t.Targets, e)
	case report.Processor:
		t.Processors = append(t.Processors, string(e))
	case backend.Feature:
		t.Features = append(t.Features, e)
	case report.FeatureBits:
		if e.IsFromCodeGen {
			t.fromCodeGen = append(t.fromCodeGen, e.Bits)
		} else {
			t.fromTables = append(t.fromTables, e.Bits)
		}
	default:
		return false
	}
	return true
}

func (a *Assembler) finishTables(exit *Exit) (*backend.Tables, error) {
	t := &a.tables
	if t.Targets == nil || a.events.IsOverBudget() || exit.TimedOut {
		said := exit.Stderr
		if a.fatal != nil {
			said += a.fatal.Message
		}
		return nil, fmt.Errorf("LLVM did not list its targets (exit code %d, signal %d): %s", exit.Code, exit.Signal, strings.TrimSpace(said))
	}
	t.Triple = a.capture.Triple
	// The code generator knows best, unless it refused these features.
	steps := t.fromTables
	if len(t.fromCodeGen) == len(t.fromTables) {
		steps = t.fromCodeGen
	}
	for i := range t.Features {
		for _, bits := range steps {
			t.Features[i].States = append(t.Features[i].States, i < len(bits) && bits[i] == '1')
		}
	}
	return &t.Tables, nil
}

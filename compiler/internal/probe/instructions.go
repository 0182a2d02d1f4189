package probe

import "github.com/isel-explorer/isel-explorer/compiler/capture"

func irValue(id int) capture.Value { return capture.Value{Kind: capture.KindIR, ID: id} }

// readInstruction reads where an IR instruction came from.
func (d *decoder) readInstruction() {
	f := d.functions[d.number()]
	descent := capture.Descent{Value: irValue(d.number()), Line: d.number(), Inferred: d.flag(), Stage: capture.Input}
	descent.From = list(&d.report, func() capture.Value { return irValue(d.number()) })
	if d.pass != nil {
		descent.Stage = d.pass.name
	}
	f.Lineage = append(f.Lineage, descent)
}

// readInstructionLines reads the ids for the IR text that comes next.
func (d *decoder) readInstructionLines() {
	f := d.functions[d.number()]
	f.irIDs = list(&d.report, d.number)
}

func (f *function) idsOf(kind capture.Kind) []int {
	if kind != capture.KindIR {
		return nil
	}
	return f.irIDs
}

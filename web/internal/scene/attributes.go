package scene

import (
	"cmp"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// An AttributeRow is the control of one function attribute.
type AttributeRow struct {
	compiler.AttributeKind
	Own       string // what the input gives the function in view
	Value     string // in force; "" if the function lacks it
	IsChanged bool   // by a flag
}

// Attributes are the controls of the function in view.
type Attributes struct {
	Rows    []AttributeRow
	Changed int
	// Obstacle says why none can be changed, and Caveat why a change may do nothing.
	Obstacle, Caveat string
	// CanOverride says that the function names a processor or features of its own, and Conflicts that the pickers say otherwise.
	CanOverride, Conflicts bool
}

// Attributes returns nil for a log, and while there is neither a function nor a change to undo.
func (s *Scene) Attributes() *Attributes {
	flags, _ := s.State.Input.Flags()        // Flags that cannot be read
	changes, _ := llcflags.Attributes(flags) // are reported as the compile's problem.
	c, f := s.Now.Capture, s.Now.Function
	if s.IsLog() || f == nil && changes == nil {
		return nil
	}
	a, kinds := &Attributes{Changed: len(changes)}, s.subtargetAttributes()
	var own map[string]string
	if f != nil {
		own, kinds = s.ownAttributes(), append(kinds, compiler.AttributeKinds(c.Triple)...)
		processor, features := compiler.Attributes(c.Triple, f)
		a.CanOverride = processor+features != ""
		a.Conflicts = processor != "" && s.Settings().CPU != "" && compiler.ProcessorConflict(c, f) != ""
	}
	switch {
	case s.State.Input.Base64 && compiler.IsBitcode(s.State.Input.Bytes()):
		a.Obstacle, a.CanOverride, a.Conflicts = compiler.BitcodeKeepsAttributes, false, false
		if f != nil {
			own = map[string]string{"target-cpu": f.TargetCPU, "target-features": f.TargetFeatures}
		}
	case f == nil || len(f.Stages) == 0 || f.Stages[0].Kind != capture.KindMIR:
	case own == nil:
		a.Obstacle = "attributes belong to IR, and this MIR has no IR for the function"
	default:
		a.Caveat = "What the MIR has stored, such as its occupancy and floating-point mode, stays as it is."
	}
	for _, change := range changes {
		if !slices.ContainsFunc(kinds, func(k compiler.AttributeKind) bool { return k.Key == change.Key }) {
			kinds = append(kinds, compiler.AttributeKind{Key: change.Key, Title: change.Key})
		}
	}
	for _, kind := range kinds {
		row := AttributeRow{AttributeKind: kind, Own: own[kind.Key], Value: own[kind.Key]}
		if i := slices.IndexFunc(changes, func(a llcflags.Attribute) bool { return a.Key == kind.Key }); i >= 0 {
			row.Value, row.IsChanged = changes[i].Value, true
		}
		// Tuning has a control only where it is set. Of bitcode, nothing but the subtarget is known.
		if row.IsChanged || row.Own != "" || kind.Key != "tune-cpu" && a.Obstacle == "" {
			a.Rows = append(a.Rows, row)
		}
	}
	return a
}

func (s *Scene) subtargetAttributes() []compiler.AttributeKind {
	processors := cmp.Or(s.Subtarget, &compiler.Subtarget{}).Processors
	return []compiler.AttributeKind{
		{Key: "target-cpu", Title: "Processor", Values: processors, IsChoice: true},
		{Key: "tune-cpu", Title: "Tuned for", Values: processors, IsChoice: true},
		{Key: "target-features", Title: "Features"},
	}
}

// ownAttributes returns what the input says of the function in view, before any flag.
func (s *Scene) ownAttributes() map[string]string {
	memo := cmp.Or(s.Memo, &Memo{})
	if memo.attributed != s.Now.Function {
		memo.attributed, memo.attributes = s.Now.Function, compiler.OwnAttributes(s.State.Input.Bytes(), s.Now.Capture, s.Now.Function.Name)
	}
	return memo.attributes
}

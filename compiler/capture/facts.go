package capture

import "slices"

// NodeFacts is what LLVM knows about a node at the end of a phase.
type NodeFacts struct {
	Node int `json:"node"`

	// Of the first result, if that is an integer of up to 128 bits; of a vector, what all elements share.
	KnownBits string `json:"known_bits,omitempty"` // '0', '1' or '?' for each, from the highest
	SignBits  int    `json:"sign_bits,omitempty"`  // at least so many of the highest bits are equal

	// Action is "Legal", "Promote", "Expand", "LibCall" or "Custom". The target's own opcodes have none.
	Action     string `json:"action,omitempty"`
	ActionFor  string `json:"action_for,omitempty"`  // what it is listed under: "f32", "i32 extended from i8"
	TypeAction string `json:"type_action,omitempty"` // of its first type that is not legal: "i8 is promoted to i32"

	IsSourceOfDivergence bool   `json:"source_of_divergence,omitempty"` // it is divergent whatever its operands are
	DivergentFrom        string `json:"divergent_from,omitempty"`       // for a value from another block, its source in the IR
}

// FactsOf returns what is known of a node, or nil.
func (d *DAG) FactsOf(id int) *NodeFacts {
	if i := slices.IndexFunc(d.Facts, func(f NodeFacts) bool { return f.Node == id }); i >= 0 {
		return &d.Facts[i]
	}
	return nil
}

// SourcesOfDivergence returns the nodes that a node has its divergence from, the nearest first.
func (d *DAG) SourcesOfDivergence(id int) (sources []NodeFacts) {
	isSource := map[int]NodeFacts{}
	for _, f := range d.Facts {
		if f.IsSourceOfDivergence {
			isSource[f.Node] = f
		}
	}
	index, seen := d.Index(), map[int]bool{id: true}
	for queue := []int{id}; len(queue) > 0; queue = queue[1:] {
		n := index[queue[0]]
		if n == nil || !n.Divergent {
			continue
		}
		if source, found := isSource[n.ID]; found {
			sources = append(sources, source)
			continue
		}
		for _, op := range n.Operands {
			if !seen[op.Node] && index.carriesDivergence(op) {
				seen[op.Node], queue = true, append(queue, op.Node)
			}
		}
	}
	return sources
}

// carriesDivergence is false for a chain, and for the glue of a copy.
func (x Index) carriesDivergence(op Operand) bool {
	switch x.Type(op) {
	case "ch":
		return false
	case "glue":
		return x[op.Node].Opcode != "CopyToReg" && x[op.Node].Opcode != "CopyFromReg"
	}
	return true
}

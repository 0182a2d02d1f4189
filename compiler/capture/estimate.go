package capture

// An Estimate is llvm-mca's simulation of one block that runs in a loop. It is no measurement.
type Estimate struct {
	Processor    string  `json:"processor"`
	Instructions int     `json:"instructions"`
	Cycles       float64 `json:"cycles"` // for each iteration
	// Throughput is the cycles that an iteration would take if no instruction waited for another's result.
	Throughput float64 `json:"throughput"`

	Busiest Share `json:"busiest,omitzero"` // the resource that is in use for the most cycles
	// Bottlenecks are what held instructions up, the greatest first. llvm-mca analyses them only for out-of-order processors.
	Bottlenecks []Share `json:"bottlenecks,omitempty"`
	InOrder     bool    `json:"in_order,omitempty"`

	Warnings []string `json:"warnings,omitempty"` // llvm-mca's own
}

// A Share is the part of all cycles that something accounts for.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

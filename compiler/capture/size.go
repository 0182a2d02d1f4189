package capture

import "unsafe"

// Size estimates the Capture's memory, in bytes.
func (c *Capture) Size() int {
	const (
		perRecord = 256 // a struct with its short strings and slices
		perNode   = int(unsafe.Sizeof(Node{})) + 16
		perCheck  = int(unsafe.Sizeof(Check{})) + 8
	)
	size := perRecord + len(c.Asm) + len(c.Stderr)
	if c.Clang != nil {
		size += len(c.Clang.IR)
	}
	for _, flag := range c.Flags {
		size += len(flag)
	}
	if c.Failure != nil {
		size += len(c.Failure.Message) + 64*len(c.Failure.Stack)
	}
	for _, d := range c.Diagnostics {
		size += perRecord + len(d.Message)
	}
	counted := map[*Stage]bool{}     // The probe's functions share their unchanged stages.
	countedNodes := map[*Node]bool{} // And so do phases their nodes.
	for _, f := range c.Functions {
		size += perRecord + 48*(len(f.Opcodes)+len(f.Values))
		size += int(unsafe.Sizeof(Frame{})) * len(f.Frames)
		size += f.sizeOfSchedules()
		size += (int(unsafe.Sizeof(Decision{})) + 16) * len(f.Allocation)
		for _, wait := range f.Waits {
			size += int(unsafe.Sizeof(wait)) + int(unsafe.Sizeof(Awaited{}))*len(wait.For) + int(unsafe.Sizeof(Need{}))*len(wait.Needs)
		}
		for _, descent := range f.Lineage {
			size += int(unsafe.Sizeof(descent)) + int(unsafe.Sizeof(descent.Value))*len(descent.From) + int(unsafe.Sizeof(Pos{}))*len(descent.At)
		}
		for _, stage := range f.Stages {
			size += 8
			if stage.Unchanged {
				if counted[stage] {
					continue
				}
				counted[stage] = true
			}
			size += perRecord + len(stage.Text) + 8*len(stage.IDs)
			size += stage.LiveRanges.size()
			for _, step := range stage.Rewrites {
				size += perRecord
				for _, splice := range step.Lines {
					size += int(unsafe.Sizeof(splice))
					for _, line := range splice.Insert {
						size += int(unsafe.Sizeof(line)) + len(line.Text)
					}
				}
			}
			for _, dag := range stage.DAGs {
				if len(dag.Nodes) > 0 && !countedNodes[&dag.Nodes[0]] {
					countedNodes[&dag.Nodes[0]] = true
					size += perNode*len(dag.Nodes) + int(unsafe.Sizeof(NodeFacts{}))*len(dag.Facts)
				}
				size += int(unsafe.Sizeof(*dag))
				for _, step := range dag.Rewrites {
					size += perRecord*(1+len(step.Changed)) + 8*len(step.Removed)
				}
				for _, step := range dag.Trace {
					size += perRecord*(1+len(step.Changed)) + perCheck*len(step.Checks)
					for _, match := range step.Matches {
						size += perRecord * len(match.Candidates)
					}
				}
			}
		}
	}
	return size
}

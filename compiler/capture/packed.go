package capture

import "slices"

// A Packing holds a Stage's Text or DAGs in a fraction of the room, and decodes them at each call.
// Only a Capture that was asked for packed has any. [Function.Text] and [Stage.DAG] read through
// it; to use a Stage's fields, or to encode it, take its Unpacked form first.
type Packing interface {
	// Unpack returns what the Stage's fields would hold.
	Unpack() (text string, dags []*DAG)
	// DAG does the same for one block.
	DAG(block int) *DAG
	// Digest is equal for equal contents from equal compiles, and else differs. It holds within one process.
	Digest() uint64
}

// Unpacked returns the stage with its Text and DAGs filled: s itself, unless that is packed.
func (s *Stage) Unpacked() *Stage {
	if s.Packed == nil {
		return s
	}
	whole := *s
	whole.Packed = nil
	whole.Text, whole.DAGs = s.Packed.Unpack()
	return &whole
}

// IsPacked reports whether any of the function's stages is.
func (f *Function) IsPacked() bool {
	return slices.ContainsFunc(f.Stages, func(s *Stage) bool { return s.Packed != nil })
}

// Unpacked returns the Capture with every stage unpacked: c itself, if that is nil or none is packed.
func (c *Capture) Unpacked() *Capture {
	if c == nil || !slices.ContainsFunc(c.Functions, (*Function).IsPacked) {
		return c
	}
	whole := *c
	whole.Functions = nil
	for _, f := range c.Functions {
		f := new(*f)
		f.Stages = slices.Clone(f.Stages)
		for i, s := range f.Stages {
			f.Stages[i] = s.Unpacked()
		}
		whole.Functions = append(whole.Functions, f)
	}
	return &whole
}

package probe

import (
	"hash/maphash"
	"math"
	"slices"
	"sync"
	"weak"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A packedBlock is the events of one DAG. The first phase that is asked for is
// decoded alone. Whoever wants a second mostly wants all, which are decoded together.
type packedBlock struct {
	piece
	index int

	// These serve for as long as any of their DAGs is in use.
	mu         sync.Mutex
	first      weak.Pointer[capture.DAG]
	firstPhase int
	all        weak.Pointer[blockPhases]
}

var emptyPhases = capture.Phases()

var phaseNames = func() (names []string) {
	for _, phase := range emptyPhases {
		names = append(names, phase.Name)
	}
	return names
}()

// blockPhases follows phaseNames. A phase that did not run has no nodes.
type blockPhases [11]capture.DAG

func (b *packedBlock) dag(phase int) *capture.DAG {
	b.mu.Lock()
	defer b.mu.Unlock()
	first, all := b.first.Value(), b.all.Value()
	switch {
	case first != nil && b.firstPhase == phase:
		return first
	case first == nil && all == nil && phaseNames[phase] != capture.Trace:
		first = b.decodeOne(phase)
		b.first, b.firstPhase = weak.Make(first), phase
		return first
	case all == nil:
		all = b.decodeAll()
		b.all = weak.Make(all)
	}
	if all[phase].Nodes == nil {
		return nil
	}
	return &all[phase]
}

func (b *packedBlock) decoder() *decoder {
	d := newDecoder(newReport(b.reader(), math.MaxInt64)) // Copying the events has paid for their room.
	d.function, d.block = &function{Function: &capture.Function{}}, newBlock(b.index)
	return d
}

// decodeOne cannot give the trace. It first finds the events that last described the phase's nodes, and decodes only those.
func (b *packedBlock) decodeOne(phase int) (dag *capture.DAG) {
	var places []int32 // by node event, where the DAG has that node, from 1
	latest, events := map[int32]int32{}, int32(0)
	d := b.decoder()
	damage := d.each(func(tag byte) bool {
		if tag != tagDAG || d.phase != phaseNames[phase] {
			if id := d.passEvent(tag); tag == tagNode {
				events++
				latest[int32(id)] = events
			}
			return true
		}
		root, nodes := d.number(), make([]capture.Node, d.length(0))
		places = make([]int32, events+1) // The first is for nodes that no event described.
		for i := range nodes {
			places[latest[int32(d.number())]] = int32(i + 1)
		}
		dag = &capture.DAG{Block: b.index, Root: root, Nodes: nodes}
		return false
	})
	if dag == nil || damage != nil {
		return nil
	}
	d, places = b.decoder(), places[1:]
	_ = d.each(func(tag byte) bool { // These events have been gone over.
		if tag == tagNode && len(places) > 0 && places[0] > 0 {
			dag.Nodes[places[0]-1] = d.readNode()
		} else {
			d.passEvent(tag)
		}
		if tag == tagNode && len(places) > 0 {
			places = places[1:]
		}
		return len(places) > 0
	})
	return dag
}

func (b *packedBlock) decodeAll() *blockPhases {
	d := b.decoder()
	d.readAll() // What comes before any damage is good.
	phases := new(blockPhases)
	for i, stage := range d.function.phases {
		if stage != nil && stage.DAGs != nil {
			phases[i] = *stage.DAGs[0]
		}
	}
	return phases
}

// A packedPhase is one phase of each block that went through it.
type packedPhase struct {
	phase  int
	blocks []*packedBlock // in order
}

func (p *packedPhase) Unpack() (_ string, dags []*capture.DAG) {
	for _, b := range p.blocks {
		if dag := b.dag(p.phase); dag != nil {
			dags = append(dags, dag)
		}
	}
	return "", dags
}

func (p *packedPhase) DAG(block int) *capture.DAG {
	if i, found := slices.BinarySearchFunc(p.blocks, block, func(b *packedBlock, index int) int { return b.index - index }); found {
		return p.blocks[i].dag(p.phase)
	}
	return nil
}

func (p *packedPhase) Digest() uint64 {
	sum := uint64(p.phase)
	for _, b := range p.blocks {
		sum = maphash.Comparable(digestSeed, [...]uint64{sum, uint64(b.index), b.digest})
	}
	return sum
}

// PackedSize estimates the memory of a Capture's packings, in bytes.
func PackedSize(c *capture.Capture) (size int) {
	var shared *archive
	for _, f := range c.Functions {
		for _, stage := range f.Stages {
			switch packed := stage.Packed.(type) {
			case *packedText:
				shared = packed.archive
			case *packedPhase:
				size += 32 * len(packed.blocks) // a pointer, and a share of the block
			}
		}
	}
	if shared != nil {
		size += shared.size
	}
	return size
}

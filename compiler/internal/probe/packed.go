package probe

import (
	"encoding/binary"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A packedText is a function's text as the probe printed it.
type packedText struct{ piece }

func (t *packedText) Unpack() (string, []*capture.DAG) { return tidyText(t.text()), nil }
func (t *packedText) DAG(int) *capture.DAG             { return nil }
func (t *packedText) Digest() uint64                   { return t.digest }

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

const checkFields = 4

var phaseNames = func() (names []string) {
	for _, phase := range capture.Phases() {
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

// decodeOne follows only the nodes, so it cannot give the trace.
func (b *packedBlock) decodeOne(phase int) (dag *capture.DAG) {
	d := b.decoder()
	_ = d.each(func(tag byte) bool { // After damage there is no DAG.
		switch {
		case tag == tagDAG && d.phase == phaseNames[phase]:
			d.readDAG()
			dag = d.function.phases[phase].DAGs[0]
		case tag == tagDAG:
			d.number()
			d.keepOnly(list(&d.report, d.number))
		case tag == tagEdit:
			d.number()
			for range d.length(0) {
				delete(d.block.nodes, d.number())
			}
		case tag == tagCheck:
			for range checkFields {
				d.number()
			}
		case tag == tagSelect:
			d.number()
		default:
			d.event(tag)
		}
		return dag == nil
	})
	return dag
}

func (d *decoder) keepOnly(ids []int) {
	slices.Sort(ids)
	maps.DeleteFunc(d.block.nodes, func(id int, _ capture.Node) bool {
		_, kept := slices.BinarySearch(ids, id)
		return !kept
	})
}

func (b *packedBlock) decodeAll() *blockPhases {
	d := b.decoder()
	d.readAll() // What comes before any damage is good.
	phases := new(blockPhases)
	for i, stage := range d.function.phases {
		for _, dag := range stage.DAGs {
			phases[i] = *dag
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

// packText reads a function's text into the archive, or returns nil if it is empty.
func (d *decoder) packText() capture.Packing {
	d.endPackedBlock()
	size := d.length(1)
	if size == 0 {
		return nil
	}
	d.copyBytes(size)
	return &packedText{d.archive.cut()}
}

func (d *decoder) endPackedBlock() {
	if d.packing != nil {
		d.packing.piece, d.packing = d.archive.cut(), nil
	}
}

// packEvent copies an event of a block's into the archive, and does only what
// progress and failures need. It spends the room that decoding the event will.
func (d *decoder) packEvent(tag byte) {
	b := d.block
	d.archive.endFullFrame()
	d.archive.open = append(d.archive.open, tag)
	switch tag {
	case tagPhase:
		d.phase = d.word()
		d.archive.open = append(binary.AppendUvarint(d.archive.open, uint64(len(d.phase))), d.phase...)
	case tagNode:
		d.copyNumbers(1)
		d.copyTexts(1)
		d.copyNumbers(2)
		d.copyTexts(2)
		d.copyNumbers(2 * d.copyLength(unsafe.Sizeof(capture.Operand{})))
		d.copyTexts(d.copyLength(unsafe.Sizeof("")))
	case tagDAG:
		d.copyNumbers(1)
		d.copyNumbers(d.copyLength(unsafe.Sizeof(capture.Node{})))
		stage := d.function.phase(d.phase)
		if stage.Packed == nil {
			stage.Packed = &packedPhase{phase: slices.Index(phaseNames, d.phase)}
		}
		packed := stage.Packed.(*packedPhase)
		packed.blocks = append(packed.blocks, d.packing)
	case tagSelect:
		b.step = d.packedStep
		b.step.Node.ID = d.copyNumbers(1)
	case tagTable:
	case tagCheck:
		d.copyNumbers(checkFields)
	case tagMerge:
		d.copyNumbers(2)
	case tagEdit:
		d.copyNumbers(1)
		d.copyNumbers(d.copyLength(unsafe.Sizeof(0)))
		if d.fatal == nil {
			b.step = nil
		}
	default:
		panic(unknownTag(tag))
	}
}

// packFatal tells a block's decoder that the edit to come ends no selection.
func (d *decoder) packFatal() {
	if d.packing != nil {
		d.archive.open = append(d.archive.open, tagFatal, 0)
	}
}

// copyNumbers returns the last.
func (d *decoder) copyNumbers(count int) (number int) {
	for range count {
		number = d.number()
		d.archive.open = binary.AppendUvarint(d.archive.open, uint64(number))
	}
	return number
}

func (d *decoder) copyLength(itemSize uintptr) int {
	count := d.length(int(itemSize))
	d.archive.open = binary.AppendUvarint(d.archive.open, uint64(count))
	return count
}

func (d *decoder) copyTexts(count int) {
	for range count {
		d.copyBytes(d.copyLength(1))
	}
}

func (d *decoder) copyBytes(size int) {
	for size > 0 {
		d.archive.endFullFrame()
		taken := d.take(size)
		d.archive.open, size = append(d.archive.open, taken...), size-len(taken)
	}
}

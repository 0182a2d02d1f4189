package probe

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A packer is the part of a decoder that leaves texts and DAGs as they come.
type packer struct {
	backlog
	archive *archive     // nil unless the Capture is packed
	packing *packedBlock // the block whose events are going into it
	step    *step        // stands for each of its selections, of which a failure needs only the node
	preview *Preview     // until it is shown
}

func newPacker(preview *Preview) packer {
	return packer{archive: newArchive(), step: &step{Selection: &capture.Selection{}}, preview: preview}
}

func (d *decoder) endPackedBlock() {
	if d.packing != nil {
		d.packing.piece, d.packing = d.archive.cut(), nil
	}
}

// packEvent copies an event of a block's into the archive, and does only what progress and failures need.
func (d *decoder) packEvent(tag byte) {
	d.archive.makeRoom(1)
	d.archive.open = append(d.archive.open, tag)
	id := d.passEvent(tag)
	switch {
	case tag == tagDAG:
		stage := d.function.phase(d.phase)
		if stage.Packed == nil {
			stage.Packed = &packedPhase{phase: slices.Index(phaseNames, d.phase)}
		}
		packed := stage.Packed.(*packedPhase)
		packed.blocks = append(packed.blocks, d.packing)
	case tag == tagSelect:
		d.block.step, d.step.Node.ID = d.step, id
	case tag == tagEdit && d.fatal == nil:
		d.block.step = nil
	}
}

// packFatal tells a block's decoder that the edit to come ends no selection.
func (d *decoder) packFatal() {
	if d.packing != nil {
		d.archive.open = append(d.archive.open, tagFatal, 0)
	}
}

// passEvent goes over the fields that dagEvent would read, and copies them if there is an archive.
// It spends the room that decoding them will, and returns the id that the event starts with, if any.
func (d *decoder) passEvent(tag byte) (id int) {
	switch tag {
	case tagPhase:
		d.phase = d.word()
		d.keepText(d.phase)
	case tagNode:
		id = d.passNumbers(1)
		d.passTexts(1)
		d.passNumbers(2)
		d.passTexts(2)
		d.passNumbers(2 * d.passLength(unsafe.Sizeof(capture.Operand{})))
		d.passTexts(d.passLength(unsafe.Sizeof("")))
	case tagDAG:
		id = d.passNumbers(1)
		d.passNumbers(d.passLength(unsafe.Sizeof(capture.Node{})))
	case tagSelect:
		id = d.passNumbers(1)
	case tagTable:
	case tagCheck:
		d.passNumbers(4)
	case tagMerge:
		d.passNumbers(2)
	case tagEdit:
		id = d.passNumbers(1)
		d.passNumbers(d.passLength(unsafe.Sizeof(0)))
	case tagFatal:
		d.passTexts(1)
	default:
		panic(unknownTag(tag))
	}
	return id
}

func (d *decoder) keepNumber(number int) int {
	if d.archive != nil {
		d.archive.open = binary.AppendUvarint(d.archive.open, uint64(number))
	}
	return number
}

func (d *decoder) keepText(text string) {
	d.keepNumber(len(text))
	if d.archive != nil {
		d.archive.makeRoom(len(text))
		d.archive.open = append(d.archive.open, text...)
	}
}

// passNumbers returns the last.
func (d *decoder) passNumbers(count int) (number int) {
	for range count {
		number = d.keepNumber(d.number())
	}
	return number
}

func (d *decoder) passLength(itemSize uintptr) int { return d.keepNumber(d.length(int(itemSize))) }

func (d *decoder) passTexts(count int) {
	for range count {
		d.passBytes(d.passLength(1))
	}
}

func (d *decoder) passBytes(size int) {
	for size > 0 {
		taken := d.take(size)
		size -= len(taken)
		if d.archive != nil {
			d.archive.makeRoom(len(taken))
			d.archive.open = append(d.archive.open, taken...)
		}
	}
}

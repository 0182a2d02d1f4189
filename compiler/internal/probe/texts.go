package probe

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"
	"weak"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// follow returns the text of at most size bytes that a script makes of the last one, as in
// src/TextChange.cpp. It uses room if that is enough, and stops where the script is damaged.
func follow(room, script, last []byte, size int) []byte {
	text := slices.Grow(room[:0], size)
	number := func() uint64 {
		value, length := binary.Uvarint(script)
		if length <= 0 {
			length = len(script)
		}
		script = script[length:]
		return value
	}
	for len(script) > 0 {
		step := number()
		count := min(step>>1, uint64(size-len(text)))
		if isCopy := step&1 == 1; isCopy {
			rest := last[min(number(), uint64(len(last))):]
			text = append(text, rest[:min(count, uint64(len(rest)))]...)
		} else {
			count = min(count, uint64(len(script)))
			text, script = append(text, script[:count]...), script[count:]
		}
	}
	return text
}

// updateText reads a function's text, which is empty unless it has changed.
func (d *decoder) updateText(f *function, kind capture.Kind) (changed bool) {
	size, digest := d.length(1), d.number()
	scriptSize := d.length(0)
	switch {
	case d.archive != nil:
		d.endPackedBlock()
		if size > 0 {
			d.keepNumber(size)
			d.passBytes(scriptSize)
			if kind == capture.KindIR {
				f.packed = nil // IR comes whole
			}
			f.packed = &packedText{d.archive.cut(), f.packed}
			f.packed.digest = uint64(digest) // of the text, which other scripts may make too
		}
	case size > 0:
		d.script = d.appendBytes(d.script[:0], scriptSize)
		f.printed = follow(nil, d.script, f.printed, size)
		f.text = tidyText(f.printed)
	}
	return size > 0
}

// packing is nil unless the function's text is packed.
func (f *function) packing() capture.Packing {
	if f.packed == nil {
		return nil
	}
	return f.packed
}

// tidyText shares the bytes, which must never change.
func tidyText(printed []byte) string {
	return withoutAddresses(strings.TrimLeft(unsafe.String(unsafe.SliceData(printed), len(printed)), "\n"))
}

// A packedText is the size of a function's text, and the script that makes it.
type packedText struct {
	piece
	before *packedText
}

func (t *packedText) Unpack() (string, []*capture.DAG) { return tidyText(t.printed()), nil }
func (t *packedText) DAG(int) *capture.DAG             { return nil }
func (t *packedText) Digest() uint64                   { return t.digest }

// An unpackedText serves while its text is in use, and until the next collection.
type unpackedText struct {
	start weak.Pointer[byte]
	size  int
}

func (t *packedText) unpacked() []byte {
	if entry, ok := t.archive.texts.Load(t); ok {
		if start := entry.(unpackedText).start.Value(); start != nil {
			return unsafe.Slice(start, entry.(unpackedText).size)
		}
	}
	return nil
}

// printed follows the scripts from the nearest text that is unpacked.
func (t *packedText) printed() (text []byte) {
	var due []*packedText
	for step := t; step != nil; step = step.before {
		if text = step.unpacked(); text != nil {
			break
		}
		due = append(due, step)
	}
	var script []byte
	var rooms [2][]byte // taken in turns, since garbage would bring on the collection that drops other texts
	for i, step := range slices.Backward(due) {
		script = step.appendTo(script[:0])
		size, length := binary.Uvarint(script)
		text = follow(rooms[i%2], script[length:], text, int(size))
		rooms[i%2] = text
	}
	if due != nil && len(text) > 0 {
		t.archive.texts.Store(t, unpackedText{weak.Make(&text[0]), len(text)})
	}
	return text
}

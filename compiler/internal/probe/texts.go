package probe

import (
	"encoding/binary"
	"slices"
	"strings"
	"weak"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// follow returns the text of at most size bytes that a script makes of the last one, as in
// src/TextChange.cpp. It stops where the script is damaged.
func follow(script []byte, last string, size int) string {
	var text strings.Builder
	text.Grow(size)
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
		count := min(step>>1, uint64(size-text.Len()))
		if isCopy := step&1 == 1; isCopy {
			rest := last[min(number(), uint64(len(last))):]
			text.WriteString(rest[:min(count, uint64(len(rest)))])
		} else {
			count = min(count, uint64(len(script)))
			text.Write(script[:count])
			script = script[count:]
		}
	}
	return text.String()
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
			f.packed.digest = uint64(digest)
		}
	case size > 0:
		d.script = d.appendBytes(d.script[:0], scriptSize)
		f.printed = follow(d.script, f.printed, size)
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

func tidyText(printed string) string { return withoutAddresses(strings.TrimLeft(printed, "\n")) }

// A packedText is the size of a function's text, and the script that makes it.
type packedText struct {
	piece
	before *packedText
}

func (t *packedText) Unpack() (string, []*capture.DAG) { return tidyText(t.printed()), nil }
func (t *packedText) DAG(int) *capture.DAG             { return nil }
func (t *packedText) Digest() uint64                   { return t.digest }

// printed follows the scripts from the nearest text that was unpacked since the last collection.
func (t *packedText) printed() (text string) {
	var due []*packedText
	for step := t; step != nil; step = step.before {
		if known, ok := t.archive.texts.Load(step); ok {
			if known := known.(weak.Pointer[string]).Value(); known != nil {
				text = *known
				break
			}
		}
		due = append(due, step)
	}
	var script []byte
	for _, step := range slices.Backward(due) {
		script = step.appendTo(script[:0])
		size, length := binary.Uvarint(script)
		text = follow(script[length:], text, int(size))
	}
	if due != nil {
		t.archive.texts.Store(t, weak.Make(new(text)))
	}
	return text
}

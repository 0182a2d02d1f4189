// Package report reads the stream of events that a child of the probe writes.
// src/Report.h describes their encoding.
package report

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unsafe"
)

// A Reader reads a report, which may still be growing.
type Reader struct {
	in     *bufio.Reader
	budget int64               // bytes left for what is made of the report, which can be many times its size
	words  map[string]string   // the opcodes and details so far, which nodes share
	types  map[string][]string // the same for lists of result types
}

// NewReader returns a Reader that stops once its events would take more than budget bytes of memory.
func NewReader(in io.Reader, budget int64) *Reader {
	return &Reader{bufio.NewReaderSize(in, 64<<10), budget, map[string]string{}, map[string][]string{}}
}

// A read ends the report by one of these panics, which Each recovers.
type (
	overBudget struct{}
	cutShort   struct{} // a child was killed half way through an event
)

// EventSize is about what an event becomes in memory, apart from its strings and lists.
const EventSize = 64

// Charge takes bytes from the budget. A handler calls it for what it keeps beyond its event.
func (r *Reader) Charge(size int) {
	if r.budget -= int64(size); r.budget < 0 {
		panic(overBudget{})
	}
}

// IsOverBudget reports whether the budget ended the reading.
func (r *Reader) IsOverBudget() bool { return r.budget < 0 }

// Each calls handle with each event, for as long as that returns true. LLVM may have corrupted
// the child's memory, so a report that makes no sense, even to handle, is an error and no panic.
func (r *Reader) Each(handle func(Event) bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil && cause != (cutShort{}) && cause != (overBudget{}) {
			err = fmt.Errorf("the probe's report is damaged: %v", cause)
		}
	}()
	for {
		tag, err := r.in.ReadByte()
		if err != nil {
			return nil
		}
		if tag != '(' && tag != ')' { // Most events are these, and they leave nothing behind.
			r.Charge(EventSize)
		}
		event := r.figureEvent(tag)
		if event == nil {
			event = r.scheduleEvent(tag)
		}
		if event == nil {
			event = r.allocationEvent(tag)
		}
		if event == nil {
			event = r.stackEvent(tag)
		}
		if event == nil {
			event = r.pressureEvent(tag)
		}
		if event == nil {
			event = r.matcherEvent(tag)
		}
		if event == nil {
			event = r.event(tag)
		}
		if !handle(event) {
			return nil
		}
	}
}

func (r *Reader) number() int {
	value, err := binary.ReadUvarint(r.in)
	if err != nil {
		panic(cutShort{})
	}
	return int(value)
}

func (r *Reader) flag() bool { return r.number() != 0 }

func (r *Reader) numbers() []int { return list(r, r.number) }

// length reads a count of items, and charges for them.
func (r *Reader) length(itemSize int) int {
	const absurd = 1 << 28 // the limit on output is far less
	count := r.number()
	if count < 0 || count > absurd {
		panic(cutShort{})
	}
	r.Charge(count * itemSize)
	return count
}

// take returns up to a buffer's worth of the next bytes, which hold until the next read.
func (r *Reader) take(size int) []byte {
	taken, err := r.in.Peek(min(size, r.in.Size()))
	if err != nil {
		panic(cutShort{})
	}
	_, _ = r.in.Discard(len(taken)) // They are in the buffer.
	return taken
}

func (r *Reader) text() string { return r.textOf(r.length(1)) }

func (r *Reader) textOf(size int) string {
	var text strings.Builder
	for text.Grow(size); text.Len() < size; {
		text.Write(r.take(size - text.Len()))
	}
	return text.String()
}

// word reads a text that comes again and again, and keeps one copy of it.
func (r *Reader) word() string {
	size := r.length(1)
	if size > r.in.Size() {
		return r.textOf(size)
	}
	spelling := r.take(size)
	word, known := r.words[string(spelling)]
	if !known {
		word = string(spelling)
		r.words[word] = word
	}
	return word
}

// list reads a count and that many items.
func list[T any](r *Reader, item func() T) []T {
	var zero T
	count := r.length(int(unsafe.Sizeof(zero)))
	if count == 0 {
		return nil
	}
	items := make([]T, count)
	for i := range items {
		items[i] = item()
	}
	return items
}

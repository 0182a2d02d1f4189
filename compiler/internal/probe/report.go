package probe

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// The tags of events, as in src/Report.h.
const (
	tagTriple     = 'T'
	tagDiagnostic = 'd'
	tagFatal      = '!'
	tagRefused    = 'R'
	tagFinished   = '.'

	tagFunction = 'F'
	tagPass     = 'P'
	tagPrinter  = 'W'
	tagEnter    = '('
	tagLeave    = ')'
	tagText     = 't'
	tagAssembly = 'a'
	tagRemoved  = 'r'

	tagInstruction      = 'i'
	tagInstructionLines = 'I'
	tagBuilt            = 'H'
	tagReplacement      = 'J'
	tagLeafUsers        = 'l'
	tagRewrite          = 'E'

	tagBlock   = 'B'
	tagPhase   = 'p'
	tagNode    = 'n'
	tagDAG     = 'D'
	tagSelect  = 's'
	tagTable   = 'm'
	tagCheck   = 'c'
	tagMerge   = '='
	tagEdit    = 'e'
	tagAddress = '@'

	tagMachineIDs   = 'M'
	tagOrigin       = 'o'
	tagRegisterRead = 'v'
	tagMachineStep  = 'S'
	tagEmitted      = 'x'

	tagTarget      = 'G'
	tagProcessor   = 'C'
	tagFeature     = 'f'
	tagFeatureBits = 'b'
)

// A report reads the fields of a child's events, which may still be coming. A handler
// reads all of an event's fields before it acts, because any read may end the report.
type report struct {
	in    *bufio.Reader
	room  int64             // bytes left for what is decoded, which can be many times the report
	words map[string]string // the opcodes and types so far, which nodes share
}

func newReport(in io.Reader, room int64) report {
	size := 64 << 10
	if whole, ok := in.(interface{ Len() int }); ok {
		size = min(size, whole.Len()) // a function may have thousands of small blocks
	}
	return report{bufio.NewReaderSize(in, size), room, map[string]string{}}
}

// No report has a string or a list this long: the limit on output is far less.
const absurdLength = 1 << 28

// outOfRoom is the panic of a read whose result would not fit.
type outOfRoom struct{}

// eventSize is about what an event becomes, apart from its strings and lists.
const eventSize = 128

func (r *report) spend(size int) {
	if r.room -= int64(size); r.room < 0 {
		panic(outOfRoom{})
	}
}

// cutShort is the panic of a read past the end, where a child was killed
// half way through an event.
type cutShort struct{}

// each calls handle with the tag of each event, for as long as that returns true. LLVM may have
// corrupted the child's memory, so a report that makes no sense is an error and no panic.
func (r *report) each(handle func(tag byte) bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil && cause != (cutShort{}) && cause != (outOfRoom{}) {
			err = fmt.Errorf("the probe's report is damaged: %v", cause)
		}
	}()
	for {
		tag, err := r.in.ReadByte()
		if err != nil {
			return nil
		}
		if tag != tagEnter && tag != tagLeave { // Most events are these, and they leave nothing behind.
			r.spend(eventSize)
		}
		if !handle(tag) {
			return nil
		}
	}
}

func (r *report) number() int {
	value, err := binary.ReadUvarint(r.in)
	if err != nil {
		panic(cutShort{})
	}
	return int(value)
}

func (r *report) flag() bool { return r.number() != 0 }

// length reads a count of items, and makes room for them.
func (r *report) length(itemSize int) int {
	count := r.number()
	if count < 0 || count > absurdLength {
		panic(cutShort{})
	}
	r.spend(count * itemSize)
	return count
}

// take returns up to a buffer's worth of the next bytes, which hold until the next read.
func (r *report) take(size int) []byte {
	taken, err := r.in.Peek(min(size, r.in.Size()))
	if err != nil {
		panic(cutShort{})
	}
	_, _ = r.in.Discard(len(taken)) // They are in the buffer.
	return taken
}

func (r *report) text() string { return r.textOf(r.length(1)) }

func (r *report) textOf(size int) string {
	var text strings.Builder
	for text.Grow(size); text.Len() < size; {
		text.Write(r.take(size - text.Len()))
	}
	return text.String()
}

func (r *report) appendBytes(to []byte, size int) []byte {
	for end := len(to) + size; len(to) < end; {
		to = append(to, r.take(end-len(to))...)
	}
	return to
}

// word reads a short text that comes again and again.
func (r *report) word() string {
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
func list[T any](r *report, item func() T) []T {
	count := r.length(int(reflect.TypeFor[T]().Size()))
	if count == 0 {
		return nil
	}
	items := make([]T, count)
	for i := range items {
		items[i] = item()
	}
	return items
}

func unknownTag(tag byte) string { return fmt.Sprintf("unknown event %q", tag) }

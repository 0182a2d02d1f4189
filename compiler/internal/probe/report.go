package probe

import (
	"encoding/binary"
	"fmt"
	"reflect"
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

// A report reads the fields of a child's events. A handler reads all of an
// event's fields before it acts, because any read may end the report.
type report struct {
	rest []byte
	room int64 // bytes left for what is decoded, which can be many times the report
}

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

// each calls handle with the tag of each event. LLVM may have corrupted the
// child's memory, so a report that makes no sense is an error and no panic.
func (r *report) each(handle func(tag byte)) (err error) {
	defer func() {
		if cause := recover(); cause != nil && cause != (cutShort{}) && cause != (outOfRoom{}) {
			err = fmt.Errorf("the probe's report is damaged %d bytes before its end: %v", len(r.rest), cause)
		}
	}()
	for len(r.rest) > 0 {
		r.spend(eventSize)
		handle(r.bytes(1)[0])
	}
	return nil
}

func (r *report) bytes(n int) []byte {
	if n > len(r.rest) {
		panic(cutShort{})
	}
	taken := r.rest[:n]
	r.spend(n)
	r.rest = r.rest[n:]
	return taken
}

func (r *report) number() int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 {
		panic(cutShort{})
	}
	r.rest = r.rest[size:]
	return int(value)
}

func (r *report) flag() bool { return r.number() != 0 }

func (r *report) text() string { return string(r.bytes(r.number())) }

// list reads a count and that many items, each of at least one byte.
func list[T any](r *report, item func() T) []T {
	count := r.number()
	if count > len(r.rest) {
		panic(cutShort{})
	}
	if count == 0 {
		return nil
	}
	r.spend(count * int(reflect.TypeFor[T]().Size()))
	items := make([]T, count)
	for i := range items {
		items[i] = item()
	}
	return items
}

func unknownTag(tag byte) string { return fmt.Sprintf("unknown event %q", tag) }

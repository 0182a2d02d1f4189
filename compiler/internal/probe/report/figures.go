package report

// Events from which a function's figures are counted.
type (
	// Streamed lists the instructions of the latest Assembly.
	Streamed []StreamedInstruction
	// A StreamedInstruction is an MCInst, or without a Name an inline asm that LLVM did not parse.
	StreamedInstruction struct {
		Begin, End int // in stdout
		Name       string
	}
	// Value is that of an expression which follows a function's assembly, in a comment or as a symbol.
	Value struct {
		Function int
		Name     string
		Value    int
	}
)

// figureEvent returns nil for the tag of another event.
func (r *Reader) figureEvent(tag byte) Event {
	switch tag {
	case 'z':
		return Streamed(list(r, func() StreamedInstruction { return StreamedInstruction{r.number(), r.number(), r.word()} }))
	case 'V':
		return Value{r.number(), r.word(), r.number()}
	}
	return nil
}

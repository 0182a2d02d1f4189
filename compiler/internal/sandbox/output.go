package sandbox

import "strings"

// A BoundedText keeps as much of a program's output as fits, and calls Full when more comes.
type BoundedText struct {
	Room int64 // in bytes; negative once more has come
	Full func()

	text strings.Builder
}

func (b *BoundedText) Write(p []byte) (int, error) {
	b.text.Write(p[:max(0, min(int64(len(p)), b.Room))])
	if b.Room -= int64(len(p)); b.Room < 0 {
		b.Full()
	}
	return len(p), nil
}

func (b *BoundedText) String() string { return b.text.String() }

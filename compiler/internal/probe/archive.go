package probe

import (
	"bytes"
	"hash/maphash"
	"io"
	"slices"
	"sync"
	"weak"

	"github.com/klauspost/compress/zstd"
)

// A frame is compressed once it has this many bytes. So a small compile never is,
// and a large piece is never whole in memory unless it is read.
const frameSize = 128 << 10

var (
	// These fail only for a wrong option.
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(frameSize), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))

	digestSeed = maphash.MakeSeed()
)

// An archive keeps pieces of a report, one after another, in a chain of frames.
type archive struct {
	open    []byte // of the last frame; the piece under way is at its end
	start   int    // of what that piece has in this frame
	last    *frame
	current piece // the one under way, without what it has in this frame
	digest  maphash.Hash
	scratch []byte
	size    int // of the frames, as they are kept

	texts sync.Map // from a *packedText to its unpackedText
}

type frame struct {
	archive    *archive
	next       *frame
	kept       []byte
	compressed bool

	mu    sync.Mutex
	plain weak.Pointer[[]byte] // serves until the next collection
}

// A piece can be read once its last frame has ended.
type piece struct {
	*frame      // its first
	start, size uint32
	digest      uint64
}

func newArchive() *archive {
	a := &archive{}
	a.last = &frame{archive: a}
	a.current.frame = a.last
	a.digest.SetSeed(digestSeed)
	return a
}

// settle counts what was appended to the piece under way.
func (a *archive) settle() {
	_, _ = a.digest.Write(a.open[a.start:]) // It never fails.
	a.current.size += uint32(len(a.open) - a.start)
	a.start = len(a.open)
}

// cut ends the piece under way.
func (a *archive) cut() piece {
	a.settle()
	p := a.current
	p.digest = a.digest.Sum64()
	a.digest.Reset()
	a.current = piece{frame: a.last, start: uint32(a.start)}
	return p
}

// makeRoom is called before so many bytes are appended. It ends a full frame, and doubles where append would creep.
func (a *archive) makeRoom(size int) {
	if len(a.open) >= frameSize {
		a.endFrame()
	}
	if len(a.open)+size > cap(a.open) {
		a.open = slices.Grow(a.open, max(size, len(a.open)))
	}
}

func (a *archive) endFrame() {
	a.settle()
	kept := a.open
	if a.last.compressed = len(kept) >= frameSize; a.last.compressed {
		a.scratch = compressor.EncodeAll(kept, a.scratch[:0])
		kept = a.scratch
	}
	a.last.kept, a.last.next = bytes.Clone(kept), &frame{archive: a}
	a.size += len(kept)
	a.open, a.start, a.last = a.open[:0], 0, a.last.next
}

func (a *archive) close() {
	a.endFrame()
	a.open, a.scratch = nil, nil
}

func (f *frame) unpackInto(buffer []byte) []byte {
	plain, err := decompressor.DecodeAll(f.kept, buffer[:0])
	if err != nil {
		panic(err) // this process compressed it
	}
	return plain
}

// bytes must not be changed.
func (f *frame) bytes() []byte {
	if !f.compressed {
		return f.kept
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	plain := f.plain.Value()
	if plain == nil {
		plain = new(f.unpackInto(nil))
		f.plain = weak.Make(plain)
	}
	return *plain
}

// A pieceReader unpacks one frame at a time.
type pieceReader struct {
	rest     piece
	unpacked []byte
	own      []byte // for frames that a long piece has almost to itself
}

func (p piece) reader() *pieceReader { return &pieceReader{rest: p} }

func (r *pieceReader) Len() int { return len(r.unpacked) + int(r.rest.size) }

func (r *pieceReader) Read(buffer []byte) (int, error) {
	for len(r.unpacked) == 0 {
		if r.rest.size == 0 {
			return 0, io.EOF
		}
		r.unpacked = r.takeFrame()
	}
	n := copy(buffer, r.unpacked)
	r.unpacked = r.unpacked[n:]
	return n, nil
}

// takeFrame returns what the piece has in its next frame, which holds until the next call.
func (r *pieceReader) takeFrame() (taken []byte) {
	p := &r.rest
	if p.compressed && p.size > frameSize {
		r.own = p.unpackInto(r.own)
		taken = r.own[p.start:]
	} else {
		taken = p.bytes()[p.start:]
	}
	taken = taken[:min(len(taken), int(p.size))]
	p.frame, p.start, p.size = p.next, 0, p.size-uint32(len(taken))
	return taken
}

func (p piece) appendTo(buffer []byte) []byte {
	buffer = slices.Grow(buffer, int(p.size))
	for r := p.reader(); r.Len() > 0; {
		buffer = append(buffer, r.takeFrame()...)
	}
	return buffer
}

package probe

import (
	"bytes"
	"hash/maphash"
	"sync"
	"weak"

	"github.com/klauspost/compress/zstd"
)

// A frame is compressed once it has this many bytes. So a small compile never is,
// and reading from a large one takes a fraction of a millisecond.
const frameSize = 512 << 10

var (
	// These fail only for a wrong option.
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(frameSize))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))

	digestSeed = maphash.MakeSeed()
)

// An archive keeps pieces of a report. Neighbouring stages are much alike,
// so together they compress to about a twentieth.
type archive struct {
	open  []byte // of the last frame; the piece under way is at its end
	start int    // of that piece
	last  *frame
	size  int // of the frames, as they are kept
}

type frame struct {
	archive    *archive
	kept       []byte
	compressed bool

	mu    sync.Mutex
	plain weak.Pointer[[]byte] // serves until the next collection
}

// A piece can be read once its frame has ended.
type piece struct {
	*frame
	start, end uint32
	digest     uint64
}

func newArchive() *archive {
	a := &archive{}
	a.last = &frame{archive: a}
	return a
}

// cut ends the piece under way.
func (a *archive) cut() piece {
	p := piece{a.last, uint32(a.start), uint32(len(a.open)), maphash.Bytes(digestSeed, a.open[a.start:])}
	if a.start = len(a.open); a.start >= frameSize {
		a.endFrame()
	}
	return p
}

func (a *archive) endFrame() {
	kept := a.open
	if a.last.compressed = len(kept) >= frameSize; a.last.compressed {
		kept = compressor.EncodeAll(kept, make([]byte, 0, len(kept)/8))
	}
	a.last.kept = bytes.Clone(kept)
	a.size += len(kept)
	a.open, a.start, a.last = a.open[:0], 0, &frame{archive: a}
}

func (a *archive) close() {
	a.endFrame()
	a.open = nil
}

// bytes must not be changed.
func (p piece) bytes() []byte {
	if !p.compressed {
		return p.kept[p.start:p.end]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	plain := p.plain.Value()
	if plain == nil {
		all, err := decompressor.DecodeAll(p.kept, nil)
		if err != nil {
			panic(err) // this process compressed it
		}
		plain = &all
		p.plain = weak.Make(plain)
	}
	return (*plain)[p.start:p.end]
}

package probe

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAPieceIsTheSameWhereverItsFramesEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a := newArchive()
	sizes := []int{0, 1, 1000, frameSize - 1, frameSize, 3*frameSize + 5}
	var texts []string
	var pieces []piece
	for range 60 {
		text := strings.Repeat("0123456", 4*frameSize/7)[:sizes[random.IntN(len(sizes))]]
		for part := range slices.Chunk([]byte(text), 1+random.IntN(frameSize)) {
			a.makeRoom(len(part))
			a.open = append(a.open, part...)
		}
		texts, pieces = append(texts, text), append(pieces, a.cut())
		if random.IntN(5) == 0 {
			a.endFrame() // as a preview does
		}
	}
	a.close()
	for i, p := range pieces {
		read, err := io.ReadAll(p.reader())
		if err != nil || string(read) != texts[i] || string(p.appendTo(nil)) != texts[i] {
			t.Fatalf("piece %d, of %d bytes, reads as %d others: %v", i, len(texts[i]), len(read), err)
		}
		for k, other := range pieces {
			if (p.digest == other.digest) != (texts[i] == texts[k]) {
				t.Fatalf("the digests of pieces %d and %d disagree with their texts", i, k)
			}
		}
	}
}

package layout

import (
	"fmt"
	"testing"
)

func TestAKilledWorkerIsReplacedUnseen(t *testing.T) {
	p := NewPool()
	defer p.Close()
	for i := range 3 {
		placed, err := p.Place(t.Context(), fmt.Sprintf("digraph { a -> b%d }", i))
		if err != nil || len(placed.Centres) != 2 {
			t.Fatalf("layout %d: got %v, %v", i, placed, err)
		}
		w := p.takeIdle()
		w.kill()
		<-w.gone // reaped, though nobody asks it anything
		p.putIdle(w)
	}
}

func TestABadGraphFailsAlone(t *testing.T) {
	p := NewPool()
	defer p.Close()
	if _, err := p.Place(t.Context(), "digraph {"); err == nil {
		t.Error("no error")
	}
	if _, err := p.Place(t.Context(), "digraph { a }"); err != nil {
		t.Error(err)
	}
}

package probe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"
)

const progressEvery = 500 * time.Millisecond

type progressKey struct{}

// WithProgress has the compiles under a context say what they are working on. tell may be nil.
func WithProgress(ctx context.Context, tell func(message string)) context.Context {
	return context.WithValue(ctx, progressKey{}, tell)
}

// A pacer waits for a growing report, and ticks on the reader's goroutine, where the decoder may be looked at.
type pacer struct {
	io.Reader
	tick func()
	last time.Time
}

func (p *pacer) Read(buffer []byte) (n int, err error) {
	for n == 0 && err == nil {
		if time.Since(p.last) >= progressEvery {
			p.last = time.Now()
			p.tick()
		}
		n, err = p.Reader.Read(buffer)
	}
	return n, err
}

func tellProgress(ctx context.Context, d *decoder) {
	if tell, _ := ctx.Value(progressKey{}).(func(string)); tell != nil {
		tell(d.progress())
	}
}

// progress says how far the compile has come.
func (d *decoder) progress() string {
	if d.latestPass == nil {
		return "Reading the input"
	}
	message := "Running " + cmp.Or(d.phase, d.latestPass.name)
	if d.phase != "" && d.function != nil && len(d.function.Blocks) > 1 {
		message += fmt.Sprintf(" on block %d", len(d.function.Blocks))
	}
	if len(d.functions) > 1 {
		message += fmt.Sprintf("; %d of %d functions done", len(d.assembly), len(d.functions))
	}
	return message
}

package assemble

import (
	"cmp"
	"fmt"
	"io"
	"time"
)

const progressEvery = 500 * time.Millisecond

// A pacer waits for a growing report, and ticks on the reader's goroutine, where the Assembler may be looked at.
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

// tellProgress says how far the compile has come.
func (a *Assembler) tellProgress() {
	if a.job.Progress == nil {
		return
	}
	message := "Reading the input"
	if a.latestPass != nil {
		message = "Running " + cmp.Or(a.phase, a.latestPass.name)
		if a.phase != "" && a.function != nil && len(a.function.Blocks) > 1 {
			message += fmt.Sprintf(" on block %d", len(a.function.Blocks))
		}
		if len(a.functions) > 1 {
			message += fmt.Sprintf("; %d of %d functions done", len(a.printed), len(a.functions))
		}
	}
	a.job.Progress(message)
}

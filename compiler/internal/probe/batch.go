package probe

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// tagTrialEnd follows each compile of a batch that the child outlives.
const tagTrialEnd = 0x90

// backgroundPatience is how many times its limit on CPU time a child of the
// lowest priority may take by the clock.
const backgroundPatience = 10

// CaptureInBackground is Capture at the lowest CPU priority.
func (p *Probe) CaptureInBackground(ctx context.Context, source []byte, flags []string) (*capture.Capture, error) {
	out, err := p.runInBackground(ctx, source, flags, nil)
	if err != nil {
		return nil, err
	}
	c, err := decodeCapture(out, p.config.Limits)
	if err != nil {
		return nil, err
	}
	c.LLVM, c.Flags = p.config.Toolchain.Version, slices.Clone(flags)
	return c, nil
}

// Batch compiles a source once for each change, which is a processor or a
// feature with its sign, in one child of the lowest priority. It returns the
// results of the first few changes, and at least one: the child ends at most
// failures, or after a short turn. Their only stages are the assembly. The last
// is nil if the batch cannot vouch for it, as after a crash.
func (p *Probe) Batch(ctx context.Context, source []byte, flags, changes []string) ([]*capture.Capture, error) {
	out, err := p.runInBackground(ctx, source, flags, changes)
	if err != nil {
		return nil, err
	}
	return decodeBatch(out, len(changes), p.config.Limits), nil
}

func (p *Probe) runInBackground(ctx context.Context, source []byte, flags, changes []string) (*outcome, error) {
	limits := p.config.Limits
	kind := strings.Join(append([]string{fmt.Sprint("scan ", max(limits.Time.Microseconds(), 1))}, changes...), " ")
	limits.Time = max(limits.Time, limits.Time*backgroundPatience) // It may overflow.

	// On a busy machine such a child is slow even to die, so nobody waits for that.
	var out *outcome
	ended := make(chan error, 1)
	go func() {
		var err error
		out, err = p.run(ctx, job{kind: kind, stdin: source, flags: flags, limits: limits})
		ended <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-ended:
		return out, err
	}
}

func decodeBatch(out *outcome, most int, limits Limits) (results []*capture.Capture) {
	r, start := newReport(bytes.NewReader(out.report), limits.room()), 0
	for isLast := false; !isLast && len(results) < most; {
		d := newDecoder(r)
		var asm string
		ended := false
		err := d.each(func(tag byte) bool {
			if tag != tagTrialEnd {
				d.event(tag)
				return true
			}
			end, last := d.number(), d.flag()
			asm = out.stdout[start:end]
			start, isLast, ended = end, last, true
			return false
		})
		d.fillAssembly(out.stdout)
		c := d.capture
		for _, f := range c.Functions {
			if f.Stage(capture.Asm) != nil { // One pass removed it, and a later one made it again.
				f.Removed = nil
			}
		}
		if ended {
			if c.Status, c.Asm = capture.OK, asm; d.fatal != nil {
				c.Status, c.Failure, c.Asm = capture.Failed, d.fatal, ""
			}
			results = append(results, c)
			continue
		}
		d.conclude(out, limits)
		if toldWhy := out.signal == 0 && out.exitCode == 1 && (d.fatal != nil || d.firstError != nil); err != nil || !toldWhy && !out.timedOut {
			return append(results, nil)
		}
		c.Asm, c.Stderr = "", "" // They are the whole batch's.
		return append(results, c)
	}
	return results
}

// Package llc fills a Capture from what an ordinary llc prints, for an LLVM
// that the probe cannot be built against.
package llc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// A Runner runs one llc in the sandbox. It is safe for concurrent use.
type Runner struct {
	llvm    toolchain.Toolchain
	stamp   toolchain.Stamp
	limits  backend.Limits
	noProbe string
	life    context.Context
	end     context.CancelFunc

	mu      sync.Mutex
	program *sandbox.Program
	banner  string // what --version prints

	namesByClass map[string]string // of the new pass manager's passes so far; replaced, never changed
}

var errClosed = errors.New("the compiler is closed")

// New starts nothing. stamp is of the build to run, and
// noProbe says why the probe is not used, and what mends that.
func New(llvm toolchain.Toolchain, stamp toolchain.Stamp, limits backend.Limits, noProbe string) *Runner {
	life, end := context.WithCancel(context.Background())
	return &Runner{llvm: llvm, stamp: stamp, limits: limits, noProbe: noProbe, life: life, end: end}
}

// Close ends any compile.
func (r *Runner) Close() { r.end() }

// Ready checks that llc runs in the sandbox. It must succeed before any other call.
func (r *Runner) Ready(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.program != nil {
		return nil
	}
	program, err := sandbox.Find(ctx, r.llvm.LLC)
	if err != nil {
		return fmt.Errorf("LLVM %s cannot be used: %w; and %s", r.llvm.Version, err, r.noProbe)
	}
	out, err := r.runProgram(ctx, program, tableLimits, nil, []string{"--version"})
	if err != nil {
		return err
	}
	if !out.state.Success() {
		return fmt.Errorf("%s --version fails in the sandbox (%v): %.500s", r.llvm.LLC, out.state, out.stderr)
	}
	r.program, r.banner = program, out.stdout
	return nil
}

// Abilities says that llc can only compile.
func (r *Runner) Abilities() backend.Abilities { return backend.Abilities{} }

// Run runs a job.
func (r *Runner) Run(ctx context.Context, j backend.Job) (result *backend.Result, err error) {
	if j.Background {
		ctx = sandbox.WithLowPriority(ctx)
	}
	result = &backend.Result{}
	if j.Tables {
		result.Tables, err = r.tables(ctx, j.Source, j.Flags)
	} else if err = refusal(j.Flags); err == nil {
		result.Capture, err = r.captureWanted(ctx, j)
	}
	if err == nil && r.llvm.Stamp() != r.stamp { // llc is read from its tree at each run
		err = errors.New("llc changed during the compile")
	}
	return result, err
}

func (r *Runner) hasAssertions() bool { return strings.Contains(r.banner, "with assertions") }

// capture does what `llc FLAGS < input` does, with llc's printing options added.
func (r *Runner) capture(ctx context.Context, input []byte, printing, flags []string) (*capture.Capture, error) {
	out, flags, err := r.compile(ctx, input, printing, flags)
	if err != nil {
		return nil, err
	}
	names, err := r.passNames(ctx, input, flags, out.stderr)
	if err != nil {
		return nil, err
	}
	c := logs.ReadLLC(out.stdout, out.stderr, names)
	c.Origin, c.LLVM, c.Flags = capture.FromLLC, r.llvm.Version, append([]string{}, flags...)
	if c.Triple == "" {
		c.Triple = r.triple(source.Triple(string(input)), flags)
	}
	logs.LiftUnknownSettings(c, out.stderr)
	logs.NoteFallbacks(c)
	keepRemarks(c, out.stderr)
	conclude(c, out, r.limits)
	logs.QuoteAssertion(c, out.stderr)
	if llcflags.Value(flags, "x") == "mir" && c.Status != capture.InvalidInput {
		if err := r.addMIRInput(ctx, c, input); err != nil {
			return nil, err
		}
	}
	note := "There are no DAGs and no ISel trace, because llc %s was built without assertions, and %s. An llc built with -DLLVM_ENABLE_ASSERTIONS=ON also gives them."
	if r.hasAssertions() {
		note = "This is read from the log of llc %s, which has no steps, lineage or names, because %s."
	}
	c.Diagnostics = append(c.Diagnostics, capture.Diagnostic{Severity: capture.Note, Message: fmt.Sprintf(note, r.llvm.Version, r.noProbe)})
	return c, nil
}

// An outcome is all that one run of llc left behind.
type outcome struct {
	stdout, stderr           string
	state                    *os.ProcessState
	timedOut, outputTooLarge bool
}

func (r *Runner) runProgram(ctx context.Context, program *sandbox.Program, limits backend.Limits, stdin []byte, args []string) (*outcome, error) {
	limited, kill := context.WithTimeout(ctx, limits.Time)
	defer kill()
	defer context.AfterFunc(r.life, kill)()
	stdout, stderr := &sandbox.BoundedText{Room: limits.Output, Full: kill}, &sandbox.BoundedText{Room: limits.Output, Full: kill}
	cmd := program.Command(context.WithoutCancel(ctx), sandbox.Policy{Memory: limits.Memory}, args...)
	cmd.Env = append(cmd.Env, "LLVM_DISABLE_SYMBOLIZATION=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, stderr
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", r.llvm.LLC, err)
	}
	stop := context.AfterFunc(limited, func() { _ = cmd.Process.Kill() }) // It may have ended already.
	err := cmd.Wait()
	killed := !stop()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case r.life.Err() != nil:
		return nil, errClosed
	case cmd.ProcessState == nil:
		return nil, err
	}
	return &outcome{
		stdout: stdout.String(), stderr: stderr.String(), state: cmd.ProcessState,
		timedOut:       killed && errors.Is(limited.Err(), context.DeadlineExceeded),
		outputTooLarge: stdout.Room < 0 || stderr.Room < 0,
	}, nil
}

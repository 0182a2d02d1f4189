// Package sandbox runs a program that reads other people's input. docs/security.md
// says what it stops, and what it does not.
package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// A Policy limits a program, which in any case can only load itself and use the
// descriptors that it is given.
type Policy struct {
	Memory int64 // bytes of heap; 0 for no limit
	Forks  bool  // it may make processes and threads

	Reads []string // files and folders that it may read, where they exist

	Helper   *Program // another program that it may run, in the same sandbox
	Scratch  string   // a folder in which it may make, read and remove plain files, but run none
	FileSize int64    // bytes of each of those; 0 for no limit
}

// A Program is an executable with the files that loading it reads.
type Program struct {
	path       string
	executable []string // itself and its loader
	libraries  []string
}

// Find resolves a program and its shared libraries. That runs the system's
// loader, so keep the result.
func Find(ctx context.Context, name string) (*Program, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	p := &Program{path: path}
	return p, p.findLibraries(ctx)
}

// A Cmd is an exec.Cmd that starts confined. Use Run, or Start and Wait:
// Output and CombinedOutput would go round the sandbox, so they fail.
type Cmd struct {
	*exec.Cmd
	program *Program
	policy  Policy
	release func() // lets go of the thread whose end kills the process

	lowPriority bool
}

var errUnconfined = errors.New("a sandboxed command must be started by its own Start or Run")

type lowPriorityKey struct{}

// WithLowPriority gives the commands that are made under a context the lowest CPU priority.
func WithLowPriority(ctx context.Context) context.Context {
	return context.WithValue(ctx, lowPriorityKey{}, true)
}

// Command prepares a run of the program, with an empty environment.
func (p *Program) Command(ctx context.Context, policy Policy, args ...string) *Cmd {
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Env = []string{}
	cmd.Dir = string(filepath.Separator)
	cmd.Err = errUnconfined
	return &Cmd{Cmd: cmd, program: p, policy: policy, release: func() {}, lowPriority: ctx.Value(lowPriorityKey{}) != nil}
}

// Start starts the process. Where Landlock or seccomp is missing, the rest still applies.
func (c *Cmd) Start() error {
	// Limits can only be set once the process exists, so its input waits for them.
	limited := make(gate)
	if _, isFile := c.Stdin.(*os.File); c.Stdin != nil && !isFile {
		c.Stdin = io.MultiReader(limited, c.Stdin)
	}
	c.Err = nil
	if err := c.startConfined(); err != nil {
		return err
	}
	err := c.limit()
	if err != nil {
		_ = c.Process.Kill() // It may have ended already.
	}
	close(limited)
	if err != nil {
		_ = c.Wait()
	}
	return err
}

// Wait waits for the process to end.
func (c *Cmd) Wait() error {
	defer c.release()
	return c.Cmd.Wait()
}

// Run starts the process and waits for it.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// A gate is an empty reader that blocks until it is closed.
type gate chan struct{}

func (g gate) Read([]byte) (int, error) {
	<-g
	return 0, io.EOF
}

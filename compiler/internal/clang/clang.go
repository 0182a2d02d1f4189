// Package clang makes IR of C, C++, OpenCL and HIP, with the clang that belongs to an LLVM.
// The driver only says what it would run, so that the frontend can be confined more tightly, and
// llc be given the flags that the frontend would have given its own backend.
package clang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// MainFile is what clang calls the source, in diagnostics and debug info.
const MainFile = "<stdin>"

// A Clang runs one clang in the sandbox. It is safe for concurrent use.
type Clang struct {
	llvm     toolchain.Toolchain
	program  *sandbox.Program
	limits   backend.Limits
	cacheDir string
}

// New finds the libraries of the clang at a path. limits.Output bounds the IR.
func New(ctx context.Context, path string, llvm toolchain.Toolchain, limits backend.Limits, cacheDir string) (*Clang, error) {
	program, err := sandbox.Find(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("the clang of LLVM %s cannot be used: %w", llvm.Version, err)
	}
	return &Clang{llvm, program, limits, cacheDir}, nil
}

// An Output is what one run of clang made, and what it said.
type Output struct {
	IR          string
	Library     string // the libclc that was linked into it, or ""
	Status      capture.Status
	Failure     *capture.Failure
	Diagnostics []capture.Diagnostic

	stdout, stderr string
}

func (o *Output) fail(status capture.Status, message string) {
	o.IR, o.Status, o.Failure = "", status, &capture.Failure{Message: message}
}

// Compile makes IR of a source.
func (c *Clang) Compile(ctx context.Context, v Invocation, plan *Plan, text string, folders Folders) (*Output, error) {
	compile := func(library string) (*Output, error) {
		p, err := c.frontend(v, plan, text, folders, library)
		if err != nil {
			return nil, err
		}
		out, err := c.run(ctx, p)
		if err == nil {
			out.IR, out.Library = withoutOrderOfConstants(out.IR), library
		}
		return out, err
	}
	// Loading libclc takes a third as long as a small kernel does, so one that seems to need none is tried without.
	library := c.llvm.Libclc(plan.value("-triple"), plan.value("-target-cpu"))
	first := ""
	if v.Language != source.LangHIP && IsForGPU(v.Language) && commonBuiltins.MatchString(text) {
		first = library
	}
	out, err := compile(first)
	if err != nil || !IsForGPU(v.Language) {
		return out, err
	}
	if out.Library != library && slices.ContainsFunc(undefined(out.IR), isMangled) {
		if out, err = compile(library); err != nil {
			return nil, err
		}
	}
	if out.Library != "" && out.Status == capture.InvalidInput && out.Failure.Line == 0 { // It may be the libclc of a later LLVM.
		library = ""
		if out, err = compile(""); err != nil {
			return nil, err
		}
	}
	if names := undefined(out.IR); names != nil {
		out.Diagnostics = slices.Insert(out.Diagnostics, 0, c.unresolved(names, plan.value("-triple"), library != ""))
	}
	return out, nil
}

// frontend returns the process that compiles a source, and links a library of bitcode into it if one is named.
func (c *Clang) frontend(v Invocation, plan *Plan, text string, folders Folders, library string) (process, error) {
	p := process{stdin: text}
	p.args = slices.Clone(plan.frontend)
	p.addSystemHeaders(plan)
	// Without the order of uses, llc would not make quite the code that clang does.
	p.args = append(p.args, "-emit-llvm-uselists", "-fno-caret-diagnostics", "-fno-diagnostics-fixit-info", "-fdebug-compilation-dir=.", "-disable-pragma-debug-crash")
	for _, feature := range v.Features {
		p.args = append(p.args, "-target-feature", feature)
	}
	if library != "" {
		p.args, p.reads = append(p.args, "-mlink-builtin-bitcode", library), append(p.reads, library)
	}
	p.addFolders(folders)
	if v.Language == source.LangHIP {
		if err := p.addHIPHeader(c.cacheDir); err != nil {
			return p, err
		}
	}
	p.isVirtual = true
	return p, nil
}

// A process is one run of clang.
type process struct {
	args      []string
	stdin     string
	dir       string   // where it runs; empty for the root
	reads     []string // the files and folders that it may read
	isVirtual bool     // it cannot even tell whether any other exists
	hidden    []string // folders whose names are cut from what it prints
}

func (c *Clang) run(ctx context.Context, p process) (*Output, error) {
	limited, kill := context.WithTimeout(ctx, c.limits.Time)
	defer kill()
	cmd := c.program.Command(limited, sandbox.Policy{Memory: c.limits.Memory, Reads: p.reads}, p.args...)
	if p.isVirtual {
		overlay, err := overlayOf(p.reads)
		if err != nil {
			return nil, err
		}
		defer overlay.Close()
		cmd.Args, cmd.ExtraFiles = append(cmd.Args, "-ivfsoverlay", "/dev/fd/3"), []*os.File{overlay}
	}
	const mostDiagnostics = 1 << 20
	stdout, stderr := &sandbox.BoundedText{Room: c.limits.Output, Full: kill}, &sandbox.BoundedText{Room: mostDiagnostics, Full: func() {}}
	cmd.Env, cmd.Dir = append(cmd.Env, "LLVM_DISABLE_SYMBOLIZATION=1"), cmp.Or(p.dir, cmd.Dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(p.stdin), stdout, stderr
	err := cmd.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if cmd.ProcessState == nil && limited.Err() == nil {
		return nil, fmt.Errorf("the clang of LLVM %s did not start: %w", c.llvm.Version, cmp.Or(errors.Unwrap(err), err))
	}
	out := &Output{IR: stdout.String(), Status: capture.OK, stdout: stdout.String(), stderr: stderr.String()}
	said := p.withoutFolders(out.stderr)
	out.Diagnostics = diagnosticsIn(said)
	firstError := slices.IndexFunc(out.Diagnostics, func(d capture.Diagnostic) bool { return d.Severity == capture.Error })
	switch {
	case stdout.Room < 0:
		out.fail(capture.TooLarge, fmt.Sprintf("the IR that clang makes is over the limit of %.4g MB", float64(c.limits.Output)/(1<<20)))
	case err != nil && limited.Err() != nil:
		out.fail(capture.Timeout, fmt.Sprintf("clang did not finish within %v", c.limits.Time))
	case err != nil && outOfMemory.MatchString(said):
		out.fail(capture.TooLarge, fmt.Sprintf("clang needed more than the limit of %d MB of memory", c.limits.Memory>>20))
	case firstError >= 0: // The driver of some versions exits with 0 even so.
		d := out.Diagnostics[firstError]
		out.fail(capture.InvalidInput, d.Message)
		out.Failure.Line, out.Failure.Column = d.Line, d.Column
		out.Diagnostics = slices.Delete(out.Diagnostics, firstError, firstError+1)
	case err != nil && cmd.ProcessState.Exited():
		out.fail(capture.InvalidInput, fmt.Sprintf("clang failed: %.2000s", strings.TrimSpace(said)))
	case err != nil: // Its report has the command line, and so local paths.
		out.fail(capture.Crashed, fmt.Sprintf("clang crashed (%v)", cmd.ProcessState))
	}
	return out, nil
}

package reduce

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
)

// llvm-reduce starts its test afresh for each candidate. This one, for /bin/sh, takes a millisecond:
// it writes the candidate's path to descriptor 3, and reads the verdict from descriptor 4.
const testScript = `printf '%s\n' "$0" >&3 && read -r verdict <&4 && [ "$verdict" = keep ]`

// A tool is one toolchain's llvm-reduce.
type tool struct {
	program, shell *sandbox.Program
	version        string
	limits         backend.Limits
}

func findTool(ctx context.Context, llvm compiler.Toolchain, limits backend.Limits) (*tool, error) {
	path := filepath.Join(filepath.Dir(llvm.Path), strings.Replace(filepath.Base(llvm.Path), "llc", "llvm-reduce", 1))
	program, err := sandbox.Find(ctx, path)
	if err != nil || path == llvm.Path {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("LLVM %s has no llvm-reduce beside its llc; in a build tree, build the target llvm-reduce", llvm.Version))
	}
	shell, err := sandbox.Find(ctx, "/bin/sh")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errors.New("reducing needs /bin/sh"))
	}
	return &tool{program, shell, llvm.Version, limits}, nil
}

// skipping returns the flag that leaves out a delta pass, if this version has that pass.
func (t *tool) skipping(ctx context.Context, pass string) []string {
	cmd := t.program.Command(ctx, sandbox.Policy{Memory: t.limits.Memory}, "--print-delta-passes")
	var passes strings.Builder
	cmd.Stdout = &passes
	if cmd.Run() != nil || !slices.Contains(strings.Fields(passes.String()), pass) {
		return nil
	}
	return []string{"--skip-delta-passes=" + pass}
}

// disassemble returns bitcode as text.
func (t *tool) disassemble(ctx context.Context, bitcode []byte) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	text := &sandbox.BoundedText{Room: t.limits.Output, Full: cancel}
	err := t.run(ctx, bitcode, text, []string{"--max-pass-iterations=0", "-o", "-"}, func(string) (bool, error) { return true, nil })
	return text.String(), err
}

// reduce offers each of llvm-reduce's candidates to keep. The last that is kept is the result.
func (t *tool) reduce(ctx context.Context, text string, args []string, keep func(candidate string) (bool, error)) error {
	return t.run(ctx, []byte(text), nil, append(args, "-o", os.DevNull), keep)
}

// newScratch makes llvm-reduce's folder, and removes those that an explorer left when it was killed.
func newScratch() (string, error) {
	const prefix, abandonedAfter = "isel-explorer-reduce-", 24 * time.Hour // Each candidate touches the folder.
	others, _ := filepath.Glob(filepath.Join(os.TempDir(), prefix+"[0-9]*"))
	for _, other := range others {
		if info, err := os.Lstat(other); err == nil && info.IsDir() && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(other) // It may be another user's.
		}
	}
	return os.MkdirTemp("", prefix)
}

// A toolError says that llvm-reduce itself failed.
type toolError struct{ error }

func (t *tool) run(ctx context.Context, source []byte, stdout io.Writer, args []string, keep func(candidate string) (bool, error)) error {
	scratch, err := newScratch()
	if err != nil {
		return fmt.Errorf("making a folder for llvm-reduce: %w", errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)
	paths, theirPaths, err := os.Pipe()
	if err != nil {
		return err
	}
	defer paths.Close()
	defer theirPaths.Close()
	theirVerdicts, verdicts, err := os.Pipe()
	if err != nil {
		return err
	}
	defer verdicts.Close()
	defer theirVerdicts.Close()

	running, kill := context.WithCancel(ctx)
	defer kill()
	policy := sandbox.Policy{Memory: t.limits.Memory, Forks: true, Helper: t.shell, Scratch: scratch, FileSize: t.limits.Output}
	cmd := t.program.Command(running, policy, append(args, "--test=/bin/sh", "--test-arg=-c", "--test-arg="+testScript, "-")...)
	complaints := &sandbox.BoundedText{Room: 1 << 20, Full: func() {}}
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(source), stdout, complaints, []*os.File{theirPaths, theirVerdicts}
	if err := cmd.Start(); err != nil { // That error has a path, and a page may show this one.
		return cmp.Or(ctx.Err(), fmt.Errorf("the llvm-reduce of LLVM %s did not start", t.version))
	}
	_, _ = theirPaths.Close(), theirVerdicts.Close()
	defer context.AfterFunc(running, func() { _, _ = paths.Close(), verdicts.Close() })()

	err = t.answer(scratch, paths, verdicts, keep)
	if err != nil {
		kill()
	}
	switch ended := cmd.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil || ended == nil:
		return err
	case !cmd.ProcessState.Exited():
		return toolError{fmt.Errorf("the llvm-reduce of LLVM %s crashed (%v)", t.version, cmd.ProcessState)}
	}
	return toolError{fmt.Errorf("the llvm-reduce of LLVM %s failed: %.400s", t.version, WithoutPaths(strings.TrimSpace(complaints.String())))}
}

// answer gives a verdict on each path, until llvm-reduce has ended.
func (t *tool) answer(scratch string, paths io.Reader, verdicts io.Writer, keep func(candidate string) (bool, error)) error {
	for lines := bufio.NewScanner(paths); lines.Scan(); {
		// The path comes from inside the sandbox, so only that folder is looked in.
		file, err := os.OpenInRoot(scratch, filepath.Base(lines.Text()))
		if err != nil {
			return fmt.Errorf("reading a candidate of llvm-reduce's: %w", errors.Unwrap(err))
		}
		candidate, err := io.ReadAll(io.LimitReader(file, t.limits.Output))
		if err := cmp.Or(err, file.Close()); err != nil {
			return err
		}
		isKept, err := keep(string(candidate))
		if err != nil {
			return err
		}
		verdict := "drop\n"
		if isKept {
			verdict = "keep\n"
		}
		_, _ = io.WriteString(verdicts, verdict) // If nobody reads it, Wait says why.
	}
	return nil
}

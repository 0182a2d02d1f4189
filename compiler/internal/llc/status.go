package llc

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
)

var (
	outOfMemory = regexp.MustCompile(`(?m)^LLVM ERROR: out of memory|^terminate called .*std::bad_alloc`)
	fatalError  = regexp.MustCompile(`(?m)^LLVM ERROR: `)
	programName = regexp.MustCompile(`(?m)^\S*llc\S*: (error: (: error: )?)?| +Try: '.*--help'`)
)

var remarkLine = regexp.MustCompile(`(?m)^remark: .*\n`)

// keepRemarks puts back the remarks that the log's reader took. llc prints only those that a flag asks for.
func keepRemarks(c *capture.Capture, stderr string) {
	if strings.Contains(stderr, "remark: ") { // Far quicker than the pattern.
		c.Stderr += strings.Join(remarkLine.FindAllString(stderr, -1), "")
	}
}

// conclude says how the compile ended. The log knows where and in which words,
// but only the process knows whether.
func conclude(c *capture.Capture, out *outcome, limits backend.Limits) {
	if out.state.Success() && !out.outputTooLarge {
		c.Status, c.Failure = capture.OK, nil
		return
	}
	if c.Failure == nil {
		c.Failure = &capture.Failure{}
	}
	f := c.Failure
	switch {
	case out.timedOut:
		c.Status, f.Message = capture.Timeout, fmt.Sprintf("LLVM did not finish within %v", limits.Time)
	case out.outputTooLarge:
		c.Status, f.Message = capture.TooLarge, fmt.Sprintf("LLVM's output passed the limit of %d MB", limits.Output>>20)
	case outOfMemory.MatchString(out.stderr):
		c.Status, f.Message = capture.TooLarge, fmt.Sprintf("LLVM needed more than the limit of %d MB of memory", limits.Memory>>20)
	case !out.state.Exited() && !fatalError.MatchString(out.stderr): // A fatal error aborts.
		c.Status, f.Message = capture.Crashed, cmp.Or(f.Message, fmt.Sprintf("LLVM crashed (%v)", out.state))
	default:
		c.Status = capture.InvalidInput
		if slices.ContainsFunc(c.Functions, func(f *capture.Function) bool { return len(f.Stages) > 0 }) {
			c.Status = capture.Failed
		} else if f.Message == "" { // The option parser, for one, prints its complaint and exits.
			f.Message, c.Stderr = out.stderr, ""
		}
		f.Message = cmp.Or(strings.TrimSpace(programName.ReplaceAllString(f.Message, "")), fmt.Sprintf("LLVM ended with %v", out.state))
	}
	// Of a compile that stops early, llc prints only the buffers that happened to fill.
	if !out.state.Exited() {
		c.Asm = ""
	}
}

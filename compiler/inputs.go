package compiler

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

// A log may be this large, or as large as a source if that is more.
const maxLogSize = 64 << 20

// Reading a log of this size takes about a tenth of a second.
const slowLogSize = 4 << 20

func (c *Compiler) readLog(ctx context.Context, r Request, in source.Input) (*capture.Capture, error) {
	text := in.Text
	if r.Progress != nil && len(text) > slowLogSize {
		r.Progress(fmt.Sprintf("Reading a log of %d MB", len(text)>>20))
	}
	return c.captures.Get(ctx, cache.KeyOf(r.Source, "log"), func(context.Context) (*capture.Capture, bool, error) {
		read := logs.Read(text)
		if language := in.ForeignLanguage(); language != nil && read.Failure != nil {
			read = read.Noting(capture.Note, fmt.Sprintf("The text also holds %s, which the explorer does not compile. %s", language.Name, language.Advice))
		}
		return read, true, nil
	})
}

// explainRefusal adds what is known about an input that LLVM did not accept.
func (c *Compiler) explainRefusal(ctx context.Context, r Request, in source.Input, refused *capture.Capture) *capture.Capture {
	explained := new(*refused)
	explained.Failure = new(*refused.Failure)
	if refused.Failure.Column > 0 {
		explained.Failure.Column = max(refused.Failure.Column+in.Columns, 1)
	}
	if note := c.tooNew(ctx, r, in, refused); note != "" {
		return explained.Noting(capture.Note, note)
	}
	return explained
}

// tooNew says so if an input that failed to parse is for a later LLVM.
func (c *Compiler) tooNew(ctx context.Context, r Request, in source.Input, failed *capture.Capture) string {
	if failed.Failure.Line == 0 && in.Kind != source.Bitcode {
		return "" // a flag is at fault
	}
	major := majorOf(failed.LLVM)
	newest := slices.MaxFunc(c.Toolchains(), func(a, b Toolchain) int { return a.Major() - b.Major() })
	r.LLVM, r.Wanted, r.Preview = newest.Name, capture.Only(), nil
	if newest.Major() > major {
		if other, err := c.compile(ctx, r, in); err == nil && other.Status != capture.InvalidInput {
			return fmt.Sprintf("This input is too new for LLVM %d. LLVM %s reads it.", major, newest.Name)
		}
	}
	if wrote := producerMajor(in, failed.Failure); wrote > major {
		return fmt.Sprintf("This input was written by LLVM %d, and may be too new for LLVM %d. Choose LLVM %[1]d or later, or make the IR with an older compiler.", wrote, major)
	}
	if feature := newerSyntax(in.Text, failed.Failure.Line, major); feature != "" {
		return fmt.Sprintf("This input is too new for LLVM %d: %s.", major, feature)
	}
	return ""
}

// laterSyntax is what clang and rustc write into nearly every module, from the release that brought it in.
var laterSyntax = []struct {
	text  string
	since int
}{
	{" memory(", 16}, {"nofpclass(", 17}, {"or disjoint ", 18}, {"zext nneg ", 18}, {"#dbg_", 19}, {" range(", 19},
	{"getelementptr inbounds nuw ", 19}, {"initializes(", 19}, {"icmp samesign ", 20}, {"captures(", 21}, {"nocreateundeforpoison", 22},
}

func newerSyntax(text string, number, major int) string {
	lines := strings.SplitN(text, "\n", number+1)
	for _, syntax := range laterSyntax {
		if number > 0 && number <= len(lines) && syntax.since > major && strings.Contains(lines[number-1], syntax.text) {
			return fmt.Sprintf("%q needs LLVM %d or later", strings.Trim(syntax.text, " ("), syntax.since)
		}
	}
	return ""
}

// CleanText returns IR or MIR as a Compiler reads it: as UTF-8 with LF line ends, without
// the report, quotes or marks around it, and with what a fragment lacks. Lines keep their numbers.
func CleanText(raw []byte) string { return source.Read(raw, nil).Text }

// OwnTriple returns the triple that a text names, or "".
func OwnTriple(text string) string { return source.Triple(text) }

// IsBitcode reports whether an input is bitcode.
func IsBitcode(raw []byte) bool { return source.IsBitcode(raw) }

var processorAttribute = regexp.MustCompile(`"target-cpu"\s*=\s*"([^"]+)"`)

// OwnTarget returns the triple that IR or MIR names, and the processor if all "target-cpu" attributes agree on one.
func OwnTarget(raw []byte) (triple, processor string) {
	if source.IsBitcode(raw) {
		return "", ""
	}
	text := CleanText(raw)
	var named []string
	for line := range strings.Lines(text) {
		if strings.Contains(line, `"target-cpu"`) { // Far quicker than the pattern.
			code, _, _ := strings.Cut(line, ";")
			if match := processorAttribute.FindStringSubmatch(code); match != nil {
				named = append(named, match[1])
			}
		}
	}
	if named = slices.Compact(named); len(named) == 1 {
		processor = named[0]
	}
	return source.Triple(text), processor
}

var producer = regexp.MustCompile(`Producer: 'LLVM(\d+)|!"[^"]*clang version (\d+)`)

// producerMajor returns the LLVM that wrote an input which failed to parse, or 0 if nothing tells.
func producerMajor(in source.Input, failure *capture.Failure) int {
	match := producer.FindStringSubmatch(failure.Message + in.Text)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1] + match[2]) // digits, and 0 if absurdly many
	return major
}

func majorOf(version string) int {
	digits, _, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(digits) // toolchains have checked their versions
	return major
}

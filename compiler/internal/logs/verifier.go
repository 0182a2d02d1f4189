package logs

import (
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// badMachineCode starts each complaint of the machine verifier's.
const badMachineCode = "*** Bad machine code"

// A verdict is what the machine verifier has printed so far. Its fatal error only counts the complaints.
type verdict struct {
	after     *passHeader // from the line before its dump of the function
	complaint string      // the first, with its details
}

// bannerLine reads "# After Machine Copy Propagation Pass", which heads the verifier's dump.
func (r *reader) bannerLine(line string) {
	if title, found := strings.CutPrefix(line, "# After "); found && r.verdict.complaint == "" {
		h := &passHeader{name: r.passes.names[title], title: title}
		if h.name == "" {
			h.name = nameFromTitle(title)
		}
		r.verdict.after = h
	}
}

// complaintLine reads the verifier's first complaint, and reports whether the line began it.
func (r *reader) complaintLine(line string) bool {
	if !strings.HasPrefix(line, badMachineCode) || r.verdict.complaint != "" {
		return false
	}
	text, function := line, ""
	for r.more() {
		_, detail := splitMargin(r.peek())
		if !strings.HasPrefix(detail, "- ") {
			break
		}
		r.take()
		if name, found := strings.CutPrefix(detail, "- function:"); found {
			function = strings.TrimSpace(name)
		}
		text += "\n" + detail
	}
	r.verdict.complaint = text
	if r.capture.Failure == nil || r.capture.Status == capture.InvalidInput {
		f := r.failHere(capture.Failed, text)
		f.Function = function
		if r.verdict.after != nil {
			f.Pass = r.verdict.after.name
		}
	}
	return true
}

// countLine adds the verifier's fatal error to its complaint, and reports whether the message was that.
func (r *reader) countLine(message string) bool {
	f := r.capture.Failure
	if f == nil || f.Message != r.verdict.complaint || !strings.Contains(message, "machine code error") {
		return false
	}
	f.Message = message + "\n" + f.Message
	return true
}

// FailureIn returns the failure that a bug report tells of, or nil.
func FailureIn(report string) (capture.Status, *capture.Failure) {
	lines := strings.Split(report, "\n")
	for i, line := range lines {
		// A sentence may quote the message.
		for _, start := range []string{"LLVM ERROR: ", cannotSelect} {
			if before, message, found := strings.Cut(line, start); found {
				if n := len(before); n > 0 && strings.ContainsAny(before[n-1:], "`\"") {
					message, _, _ = strings.Cut(message, before[n-1:])
				}
				lines[i] = start + message
				break
			}
		}
	}
	c := read(strings.Join(lines, "\n"), capture.FromLog, nil).capture
	if c.Failure == nil && strings.Contains(report, "Segmentation fault") {
		return capture.Crashed, &capture.Failure{Message: "LLVM crashed"}
	}
	return c.Status, c.Failure
}

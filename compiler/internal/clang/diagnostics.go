package clang

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

var (
	diagnosticLine = regexp.MustCompile(`^(?:(.+?):(\d+):(?:(\d+):)? |clang[\w+-]*: )?(?:fatal )?(error|warning|remark|note): (.*)`)
	includedFrom   = regexp.MustCompile(`^In file included from ` + MainFile + `:(\d+):`)
	outOfMemory    = regexp.MustCompile(`(?m)^LLVM ERROR: out of memory|^terminate called .*std::bad_alloc`)
)

// mostKept bounds the warnings and remarks of one compile. clang bounds its errors itself.
const mostKept = 100

// diagnosticsIn reads what clang printed. Notes join the message before them. One about
// a header is placed on the line of the source that instantiates the code, or else that includes it.
func diagnosticsIn(said string) (found []capture.Diagnostic) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // Where there is none, it is 0.
		return n
	}
	including, isPlaced, isKept := 0, false, false
	for line := range strings.Lines(said) {
		if match := includedFrom.FindStringSubmatch(line); match != nil {
			including = number(match[1])
		}
		match := diagnosticLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		file, severity, message := strings.TrimPrefix(match[1], "./"), capture.Severity(match[4]), match[5]
		place := capture.Pos{File: file, Line: number(match[2])}
		if file == MainFile {
			place.File = ""
		}
		if severity != capture.Note {
			if isKept = severity == capture.Error || len(found) < mostKept; !isKept {
				continue
			}
			found, isPlaced = append(found, capture.Diagnostic{Severity: severity, Kind: capture.FromClang, Message: message}), false
			if d := &found[len(found)-1]; place.File != "" {
				d.Message, d.Line = place.String()+": "+message, including
			}
		} else if !isKept {
			continue
		} else if file == "" {
			found[len(found)-1].Message += "\nnote: " + message
		} else {
			found[len(found)-1].Message += "\n" + place.String() + ": note: " + message
		}
		if d := &found[len(found)-1]; file == MainFile && !isPlaced {
			d.Line, d.Column, isPlaced = place.Line, cmp.Or(number(match[3]), 1), true
		}
	}
	return found
}

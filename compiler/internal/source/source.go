package source

import (
	"bytes"
	"regexp"
	"strings"
)

// Kind says what an input is.
type Kind int

// The kinds. Text that is nothing else counts as IR, about which LLVM has most to say.
const (
	IR Kind = iota
	MIR
	Bitcode
	Log
	C // or C++, OpenCL or HIP; see Language
)

// An Input is a source as LLVM or the log reader should get it.
type Input struct {
	Kind    Kind
	Text    string // for bitcode, its bytes
	Columns int    // cut from the start of each line

	Notes    []string  // say what was taken from where, and what was supplied
	Commands []Command // that the text holds beside its code, or in comments
	Report   *Report   // nil unless the text holds more than code

	missing []string // what a fragment lacks that could not be supplied
}

// Read recognises and cleans an input, and supplies what a fragment lacks. isLog is the log reader's own test, and may be nil.
func Read(raw []byte, isLog func(string) bool) Input {
	in := Clean(raw, isLog)
	in.complete()
	return in
}

// Clean is Read, but supplies nothing.
func Clean(raw []byte, isLog func(string) bool) Input {
	if IsBitcode(raw) {
		return Input{Kind: Bitcode, Text: string(raw)}
	}
	whole := plainSpaces(decode(raw))
	log := Input{Kind: Log, Text: whole}
	readsAsLog := isLog != nil && isLog(whole)
	if readsAsLog && len(whole) > maxReportSize {
		return log
	}
	text, hadInvisible := replaceOutsideStrings(uncolour(whole), invisible)
	text, columns := unquote(text)
	in := readPaste(text)
	if readsAsLog && (in.Report == nil || !in.Report.hasFunction) {
		return log
	}
	in.Columns += columns
	if hadInvisible {
		in.note("Removed invisible characters, such as zero-width spaces.")
	}
	if in.Kind != C {
		if plain, wasRestyled := replaceOutsideStrings(in.Text, restyled); wasRestyled {
			in.Text = plain
			in.note("Put back the plain quotes, dashes and angle brackets that a web page had changed.")
		}
		in.Commands = append(in.Commands, commandsInComments(in.Kind, in.Text)...)
	}
	return in
}

// IsBitcode goes by the magic number of bitcode, or of its wrapper.
func IsBitcode(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte("BC\xc0\xde")) || bytes.HasPrefix(raw, []byte("\xde\xc0\x17\x0b"))
}

var tripleLine = regexp.MustCompile(`^\s*target\s+triple\s*=\s*"([^"]*)"`)

// Triple returns the target that a clean text names, or "". Of several, LLVM takes the last.
func Triple(text string) (triple string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "triple") { // Far quicker than the pattern.
			if match := tripleLine.FindStringSubmatch(line); match != nil {
				triple = match[1]
			}
		}
	}
	return triple
}

var irStart = regexp.MustCompile(`^(define |declare |target |source_filename|attributes |module asm|[@%!$])`)

// kindOf goes by the first line that only one language could have.
func kindOf(text string) Kind {
	kind, _ := firstSign(text)
	return kind
}

// StartsAsIR reports whether a line tells that a text is IR, which it otherwise only counts as.
func StartsAsIR(text string) bool {
	kind, isTold := firstSign(text)
	return kind == IR && isTold
}

func firstSign(text string) (kind Kind, isTold bool) {
	inComment := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case inComment || strings.HasPrefix(line, "/*"):
			inComment = !strings.Contains(line, "*/")
		case line == "" || line[0] == ';':
		case strings.HasPrefix(line, "---") || strings.HasPrefix(line, "name:") || mirDocument.MatchString(line) || isBareBody(line):
			return MIR, true
		case irStart.MatchString(line):
			return IR, true
		case StartsCode(line):
			return C, true
		}
	}
	return IR, false
}

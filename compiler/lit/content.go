package lit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
)

// A content is what a file or a pipe would hold, told as the way to make it from the source.
type content struct {
	pieces  []piece
	tools   []Tool  // through which the pieces then go
	problem problem // why it cannot be made
}

// A piece is a part of the source, or a line that a command adds, after some substitutions.
type piece struct {
	part  string // as split-file names it; "" for the whole source
	added string
	edits []substitution
}

var wholeSource = content{pieces: []piece{{}}}

func (c content) isWholeSource() bool {
	return len(c.pieces) == 1 && c.pieces[0].part == "" && c.pieces[0].added == "" && c.pieces[0].edits == nil
}

func madeBy(program string) content {
	return content{problem: problem{OtherProgram, fmt.Sprintf("llc's input is made by %s; run that first, and open its output", program)}}
}

// These bound the work that a few RUN lines can ask for.
const (
	mostSteps    = 64 // pieces, substitutions and tools of one content
	maxInputSize = 64 << 20
)

func (c content) bounded() content {
	steps := len(c.pieces) + len(c.tools)
	for _, p := range c.pieces {
		steps += len(p.edits)
	}
	if steps > mostSteps {
		return content{problem: problem{NeedsShell, fmt.Sprintf("it takes over %d steps to make llc's input", mostSteps)}}
	}
	return c
}

func joined(a, b content) content {
	if a.tools != nil || b.tools != nil {
		return madeBy("cat, from the output of opt or llvm-as")
	}
	return content{pieces: slices.Concat(a.pieces, b.pieces), problem: cmp.Or(a.problem, b.problem)}.bounded()
}

func echo(args []string) content {
	line := strings.Join(args, " ")
	if strings.HasPrefix(line, "-") || strings.Contains(line, `\`) || firstLitVariable(args) != "" {
		return madeBy("echo")
	}
	return content{pieces: []piece{{added: strings.ReplaceAll(line, "%%", "%") + "\n"}}}
}

// splitFile follows `split-file %s DIR`.
func (sh *shell) splitFile(args []string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasSuffix(arg, "-leading-lines") })
	if len(args) != 2 || args[0] != "%s" {
		return
	}
	if sh.parts == nil {
		sh.parts = partsOf(sh.source)
	}
	const mostFiles = 10_000
	for name := range sh.parts {
		if len(sh.files) < mostFiles {
			sh.write(args[1]+"/"+name, content{pieces: []piece{{part: name}}})
		} else {
			break
		}
	}
}

// A part is what follows a separator of split-file's.
type part struct {
	line int // of the source, from 0
	text string
}

var partSeparator = regexp.MustCompile(`^(?://|.)--- (.+)`)

func partsOf(text string) map[string]part {
	parts := map[string]part{}
	name, start, offset, number := "", 0, 0, 0
	for line := range strings.Lines(text) {
		offset, number = offset+len(line), number+1
		if strings.Contains(line, "--- ") { // Far quicker than the pattern.
			if match := partSeparator.FindStringSubmatch(line); match != nil {
				name, start = strings.Clone(match[1]), offset
				parts[name] = part{line: number}
				continue
			}
		}
		if name != "" {
			parts[name] = part{parts[name].line, text[start:offset]}
		}
	}
	return parts
}

var errTooLarge = fmt.Errorf("the RUN line makes an input of over %d MB", maxInputSize>>20)

// Input returns what the line makes of a source, up to its Tools. Blank lines stand
// for what it leaves out, so that the others keep their numbers.
func (r RunLine) Input(raw []byte) ([]byte, error) {
	if r.pieces == nil {
		return raw, nil
	}
	whole := source.Clean(raw, nil).Text
	parts := partsOf(whole)
	parts[""] = part{text: whole}
	var made []byte
	lines := 0
	for _, p := range r.pieces {
		from, exists := parts[p.part]
		if !exists {
			return nil, fmt.Errorf("the text has no part %s, which the RUN line reads", p.part)
		}
		text := cmp.Or(p.added, from.text)
		for _, edit := range p.edits {
			if len(text)+strings.Count(text, edit.old)*(len(edit.new)-len(edit.old)) > maxInputSize {
				return nil, errTooLarge
			}
			text = edit.apply(text)
		}
		text = strings.Repeat("\n", max(from.line-lines, 0)) + text
		if len(made)+len(text) > maxInputSize {
			return nil, errTooLarge
		}
		made, lines = append(made, text...), lines+strings.Count(text, "\n")
	}
	return made, nil
}

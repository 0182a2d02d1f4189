package syntax

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// DebugInfo says where the instructions and functions of a module of IR are in its source code.
type DebugInfo struct {
	attached map[int]string    // by line of the IR, from 1: the node that its !dbg names
	nodes    map[string]string // the text of each location, scope and file
}

// A Frame is a position, and whether its function starts on the same line.
type Frame struct {
	capture.Pos
	OnFirstLine bool
}

// ReadDebugInfo indexes a module's !dbg attachments.
func ReadDebugInfo(ir string) DebugInfo {
	d := DebugInfo{map[int]string{}, map[string]string{}}
	number, start, inList := 0, 0, false
	for line := range strings.Lines(ir) {
		number++
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "!") {
			name, node, _ := strings.Cut(line, " = ")
			node = strings.TrimPrefix(node, "distinct ")
			if kind, _, _ := strings.Cut(node, "("); placeNodes[kind] {
				d.nodes[name] = node
			}
			continue
		}
		// A switch, an invoke and a landingpad have their !dbg on their last line.
		if word, _, _ := strings.Cut(line, " "); !inList && !continuations[strings.TrimSuffix(word, ",")] {
			start = number
		}
		inList = strings.HasSuffix(line, "[") || inList && !strings.HasPrefix(line, "]")
		if _, rest, isAttached := strings.Cut(line, "!dbg !"); isAttached {
			d.attached[start] = "!" + rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		}
	}
	return d
}

var (
	placeNodes    = setOf("!DILocation !DISubprogram !DILexicalBlock !DILexicalBlockFile !DIFile")
	continuations = setOf("to cleanup catch filter")
)

// deepestScope bounds the walks over nodes, which hand-written IR may have tied in a circle.
const deepestScope = 100

// At returns the position of the instruction on a line of the IR, and then those of the calls that it was
// inlined at. For a function's first line it returns the function's. Positions without a line are left out.
func (d DebugInfo) At(line int) (frames []Frame) {
	var callee string
	for node, depth := d.nodes[d.attached[line]], 0; node != "" && depth < deepestScope; node, depth = d.nodes[field(node, "inlinedAt")], depth+1 {
		function, file := d.scopeOf(node)
		number, _ := strconv.Atoi(field(node, "line")) // Without one it is 0.
		// clang moves an OpenCL kernel's body to a twin of the same name and place, and calls that.
		identity := field(function, "name") + field(function, "file") + ":" + field(function, "line")
		if number > 0 && identity != callee {
			frames = append(frames, Frame{capture.Pos{File: file, Line: number, Function: field(function, "name")}, field(function, "line") == field(node, "line")})
		}
		callee = identity
	}
	return frames
}

// scopeOf returns the DISubprogram around a node, and the name of the node's file.
func (d DebugInfo) scopeOf(node string) (function, file string) {
	for range deepestScope {
		file = cmp.Or(file, field(d.nodes[field(node, "file")], "filename"))
		if node == "" || strings.HasPrefix(node, "!DISubprogram") {
			break
		}
		node = d.nodes[field(node, "scope")]
	}
	return node, cmp.Or(strings.TrimPrefix(file, "./"), "?")
}

// field returns a field of a specialized metadata node, without quotes, or "".
func field(node, name string) string {
	_, value, found := strings.Cut(node, "("+name+": ")
	if !found {
		_, value, _ = strings.Cut(node, ", "+name+": ")
	}
	if strings.HasPrefix(value, `"`) {
		return DefinedName("@" + value)
	}
	return value[:max(strings.IndexAny(value, ",)"), 0)]
}

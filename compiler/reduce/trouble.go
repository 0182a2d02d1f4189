package reduce

import (
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

// A Trouble is what went wrong in a compile, without the names and numbers that change as its input shrinks.
// Two compiles fail in the same way if their Troubles are equal. The zero value says that nothing went wrong.
type Trouble struct {
	Status   capture.Status // OK for a function that was removed, or fell back from GlobalISel
	Message  string
	Function string
	Pass     string
	Site     string // LLVM's C++ function, where the probe knows it
}

// TroubleOf returns the failure of a compile, or else the trouble of a function, or with "", of the first that has one.
func TroubleOf(c *capture.Capture, function string) Trouble {
	if f := c.Failure; f != nil {
		return Trouble{c.Status, gist(f.Message), f.Function, f.Pass, f.Site.Function}
	}
	for _, f := range c.Functions {
		if f.Removed != nil && (function == "" || f.Name == function) {
			reason := strings.TrimPrefix(f.Removed.Reason, "removing function '"+f.Name+"': ")
			return Trouble{Status: c.Status, Message: strings.TrimSuffix(removal+": "+gist(reason), ": "), Function: f.Name, Pass: f.Removed.Pass}
		}
	}
	if d := c.Fallback(function); d != nil {
		return Trouble{Status: c.Status, Message: fallback + ": " + gist(strings.TrimPrefix(d.Message, capture.FallbackPrefix(d.Function))), Function: d.Function, Pass: d.Pass}
	}
	return Trouble{}
}

const (
	removal  = "Function removed"
	fallback = "GlobalISel fell back"
)

// IsRemoval reports whether a pass removed the function without an error.
func (t Trouble) IsRemoval() bool { return strings.HasPrefix(t.Message, removal) }

// IsFallback reports whether GlobalISel left the function to SelectionDAG.
func (t Trouble) IsFallback() bool { return strings.HasPrefix(t.Message, fallback) }

// mayLackFeature reports whether taking any feature away could bring this trouble about afresh.
func (t Trouble) mayLackFeature() bool {
	return trial.IsUnselected(t.Message) || t.IsRemoval() || t.IsFallback()
}

var (
	unselectedNode = regexp.MustCompile(`^Cannot select: (?:(?:t\d+|0x[0-9a-f]+): )?(\S+ = (?:<<.*?>>|[\w:]+))`)
	intrinsicName  = regexp.MustCompile(`\bllvm\.[\w.]+`)
	// Of a generic instruction: its opcode, its intrinsic and its registers' types.
	genericPart    = regexp.MustCompile(`\bG_\w+|\bllvm\.[\w.]+|\((?:[sp]\d+|<[^<>]+>)\)`)
	badMachineCode = regexp.MustCompile(`\*\*\* (Bad machine code: .*) \*\*\*`)
	place          = regexp.MustCompile(`^(?:.*?:\d+:\d+: )?(?:in function .*?\): )?| at line \d+$| in function '.*'$`)
	nameOrNumber   = regexp.MustCompile(`[%@$](?:[\w.$-]+|"[^"]*")|\b(?:t\d+|0x[0-9a-f]+|\d+)\b`)
)

// gist returns the part of a message that tells one failure from another.
func gist(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	if node := unselectedNode.FindStringSubmatch(line); node != nil {
		return "Cannot select: " + node[1]
	}
	if generic := trial.GenericFailure.FindStringSubmatch(line); generic != nil {
		instruction, _, _ := strings.Cut(generic[2], " :: ")
		parts := genericPart.FindAllString(instruction, -1)
		if opcode, _, isIR := strings.Cut(instruction, ": '"); isIR {
			parts = append([]string{opcode}, intrinsicName.FindAllString(instruction, 1)...)
		}
		return generic[1] + ": " + strings.Join(parts, " ")
	}
	if complaint := badMachineCode.FindStringSubmatch(message); complaint != nil {
		return complaint[1]
	}
	if strings.HasPrefix(line, "Cannot select: ") || strings.HasPrefix(line, "Assertion") || strings.HasPrefix(line, "UNREACHABLE") {
		return line
	}
	return nameOrNumber.ReplaceAllLiteralString(place.ReplaceAllLiteralString(strings.TrimSpace(line), ""), "…")
}

package syntax

import (
	"encoding/hex"
	"strings"
)

// A Definition says where a source defines a function. Lines count from 1.
type Definition struct {
	Name         string
	Line         int
	Instructions []int // their lines; only for MIR
}

// IRDefinitions returns the functions of a module of IR, in order.
func IRDefinitions(source string) (found []Definition) {
	number := 0
	for line := range strings.Lines(source) {
		number++
		if rest, isDefinition := strings.CutPrefix(strings.TrimLeft(line, " \t"), "define"); isDefinition && rest != "" && !irAlphabet[rest[0]] && rest[0] != ':' {
			found = append(found, Definition{Name: DefinedName(line), Line: number})
		}
	}
	return found
}

// MIRDefinitions returns the machine functions of a MIR file, in order.
func MIRDefinitions(source string) (found []Definition) {
	var current Definition
	number, inBody := 0, false
	for line := range strings.Lines(source + "\n---") {
		number++
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "---"):
			if current.Name != "" {
				found = append(found, current)
			}
			current, inBody = Definition{Line: number}, false
		case text == "" || text[0] == '#':
		case line[0] != ' ' && line[0] != '\t':
			key, value, _ := strings.Cut(text, ":")
			if key == "name" {
				value, _, _ = strings.Cut(value, " #")
				current.Name = strings.Trim(value, " \t'\"")
			}
			if key == "name" && current.Instructions == nil || key == "body" && current.Name == "" {
				current.Line = number
			}
			inBody = key == "body"
		case inBody && IsInstruction(withoutLabel(text)):
			current.Instructions = append(current.Instructions, number)
		}
	}
	return found
}

// withoutLabel returns what follows a block's label on its line.
func withoutLabel(line string) string {
	if _, rest, found := strings.Cut(line, ":"); found && strings.HasPrefix(line, "bb.") {
		return rest
	}
	return line
}

// IRWithin returns the module of IR at the head of the MIR that llc writes.
func IRWithin(mir string) string {
	var ir strings.Builder
	_, indented, _ := strings.Cut(mir, "--- |\n")
	indented, _, _ = strings.Cut(indented, "\n...\n")
	for line := range strings.Lines(indented) {
		ir.WriteString(strings.TrimPrefix(line, "  "))
	}
	return ir.String()
}

// DefinedName returns the name in a "define" line, without its quotes and escapes.
func DefinedName(line string) string {
	_, name, _ := strings.Cut(line, "@")
	quoted, isQuoted := strings.CutPrefix(name, `"`)
	if !isQuoted {
		name, _, _ = strings.Cut(name, "(")
		return strings.TrimSpace(name)
	}
	quoted, _, _ = strings.Cut(quoted, `"`)
	var b strings.Builder
	for i := 0; i < len(quoted); i++ {
		if strings.HasPrefix(quoted[i:], `\\`) {
			i++
		} else if quoted[i] == '\\' && i+2 < len(quoted) {
			if decoded, err := hex.DecodeString(quoted[i+1 : i+3]); err == nil {
				b.Write(decoded)
				i += 2
				continue
			}
		}
		b.WriteByte(quoted[i])
	}
	return b.String()
}

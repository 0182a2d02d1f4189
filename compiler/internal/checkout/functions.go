package checkout

import (
	"bytes"
	"context"
	"regexp"
)

// A Place is a line of a file, from 1.
type Place struct {
	File string
	Line int
}

var (
	templateArguments = regexp.MustCompile(`<[^<>]*>`)
	qualifiedName     = regexp.MustCompile(`^(?:(?:\w+::)*(\w+)::)?(~?\w+)`)
	// What may stand between the start of a definition's line and its name: a return type.
	returnType = regexp.MustCompile(`^\s*([\w:\[][\w\s:<>,*&()\[\]]*[\s*&])?(\w+::)*$`)
	statement  = regexp.MustCompile(`\b(if|return|else|while|for|switch|case)\b`)
	// What follows a definition's parameters: its body, or a constructor's initializers.
	bodyStart = regexp.MustCompile(`^(\s|const\b|override\b|final\b|noexcept\b)*(\{|:\s|->[^;{]*\{)`)
)

// Definitions finds where a C++ function such as "SITargetLowering::LowerFDIV32" is defined: once for
// each overload. It reads the text and does not parse it. With the folder of a target, it passes over other targets.
func (c Checkout) Definitions(ctx context.Context, function, targetFolder string) []Place {
	for templateArguments.MatchString(function) {
		function = templateArguments.ReplaceAllString(function, "")
	}
	parts := qualifiedName.FindStringSubmatch(function) // It ends before a lambda, which is so found by its function.
	if parts == nil {
		return nil
	}
	class, name := parts[1], parts[2]
	opensClass := regexp.MustCompile(`\b(class|struct|namespace) (\w+ |\w+::)*` + class + `\b[^;{]*\{`)
	var qualified, inClass, ofAnyClass []Place
	for _, file := range c.Files([]string{"lib", "include/llvm"}, ".cpp", ".h") {
		if ctx.Err() != nil || isOfOtherTarget(file, targetFolder) {
			continue
		}
		text, _ := c.Read(file) // One that cannot be read defines nothing.
		if !bytes.Contains(text, []byte(name+"(")) || !bytes.Contains(text, []byte(class)) {
			continue
		}
		if class == "" {
			qualified, ofAnyClass = append(qualified, definitionsIn(file, text, 0, name, false)...), append(ofAnyClass, definitionsIn(file, text, 0, name, true)...)
			continue
		}
		qualified = append(qualified, definitionsIn(file, text, 0, class+"::"+name, true)...)
		if start := opensClass.FindIndex(text); start != nil {
			end := closingOf(text, start[1]-1, '{', '}')
			inClass = append(inClass, definitionsIn(file, text[:end], start[1], name, false)...)
		}
	}
	if class == "" && qualified == nil { // A complex pattern names its method without the class.
		return ofAnyClass
	}
	return append(qualified, inClass...)
}

func definitionsIn(file string, text []byte, from int, name string, mayBeQualified bool) (places []Place) {
	for {
		found := bytes.Index(text[from:], []byte(name+"("))
		if found < 0 {
			return places
		}
		at := from + found
		from = at + len(name)
		before := text[bytes.LastIndexByte(text[:at], '\n')+1 : at]
		isOtherMethod := !mayBeQualified && bytes.HasSuffix(before, []byte("::")) && !bytes.HasSuffix(before, []byte("llvm::"))
		if !isOtherMethod && returnType.Match(before) && !statement.Match(before) && bodyStart.Match(text[closingOf(text, from, '(', ')'):]) {
			places = append(places, Place{file, 1 + bytes.Count(text[:at], []byte("\n"))})
		}
	}
}

// closingOf returns the offset after the bracket that closes the one at start.
func closingOf(text []byte, start int, opening, closing byte) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

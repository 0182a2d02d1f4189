package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An Operation is an IR instruction without its name and its metadata, such as "fadd half %a, %b".
type Operation string

const (
	scalarType = `(?:i\d+|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128)\b|ptr\b(?: addrspace\(\d+\))?`
	valueType  = `<(?:vscale x )?\d+ x (?:` + scalarType + `)>|\b(?:` + scalarType + `)`
)

var (
	instructionName  = regexp.MustCompile(`^\s*(?:%(?:[-\w$.]+|"[^"]*")\s*=\s*)?(?:tail |notail )?`)
	instructionExtra = regexp.MustCompile(`(?: #\d+)?(?:, ![a-z].*)?\s*(?:;[^"]*)?$`)
	// An operationPart is a value, a string, or a type with the integer that may follow it.
	operationPart = regexp.MustCompile(`[%@](?:[-\w$.]+|"[^"]*")\(?|"[^"]*"|(` + valueType + `)( (?:immarg |noundef )*(?:-?\d+|true|false)(?:[,)]|$))?`)
	callResult    = regexp.MustCompile(`(void|\{[^}]*\}|` + valueType + `) @llvm\.`)
	vectorOf      = regexp.MustCompile(`^(<.* x )(.*)>$`)
)

// ReadOperation returns the operation on a line of IR.
func ReadOperation(line string) Operation {
	return Operation(instructionExtra.ReplaceAllLiteralString(instructionName.ReplaceAllLiteralString(line, ""), ""))
}

// Types returns the types of the result and the operands, each once. Those of integer arguments, which may have to be constants, are left out.
func (o Operation) Types() (types []string) {
	for _, part := range operationPart.FindAllStringSubmatch(string(o), -1) {
		if part[1] != "" && part[2] == "" && !slices.Contains(types, part[1]) {
			types = append(types, part[1])
		}
	}
	return types
}

// WithTypes returns the operation with some of its Types replaced. An intrinsic keeps its name, which LLVM mangles afresh.
func (o Operation) WithTypes(replacements map[string]string) Operation {
	return Operation(operationPart.ReplaceAllStringFunc(string(o), func(part string) string {
		if replacement, isReplaced := replacements[part]; isReplaced {
			return replacement
		}
		return part
	}))
}

// Function returns the definition of a function that takes the operation's operands and returns its result,
// or "" for an operation whose result's type is not known.
func (o Operation) Function(name, attributes string) string {
	var types, parameters []string
	body := operationPart.ReplaceAllStringFunc(string(o), func(part string) string {
		switch kind := operationPart.FindStringSubmatch(part)[1]; {
		case kind != "":
			types = append(types, kind)
		case part[0] != '"' && !strings.HasSuffix(part, "(") && types != nil:
			part = fmt.Sprintf("%%p%d", len(parameters))
			parameters = append(parameters, types[len(types)-1]+" "+part)
		}
		return part
	})
	result := o.resultType(types)
	switch result {
	case "":
		return ""
	case "void":
		body += "\n  ret void"
	default:
		body = "%result = " + body + "\n  ret " + result + " %result"
	}
	return fmt.Sprintf("define %s @%s(%s) %s {\n  %s\n}\n", result, name, strings.Join(parameters, ", "), attributes, body)
}

var (
	resultIsFirst = setOf("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fneg fadd fsub fmul fdiv frem load insertelement")
	resultIsLast  = setOf("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast select atomicrmw")
)

// resultType is given all the types that the operation spells, in order.
func (o Operation) resultType(types []string) string {
	opcode, _, _ := strings.Cut(string(o), " ")
	if result := callResult.FindStringSubmatch(string(o)); opcode == "call" && result != nil {
		return result[1]
	} else if types == nil {
		return ""
	}
	switch vector := vectorOf.FindStringSubmatch(types[0]); {
	case resultIsFirst[opcode]:
		return types[0]
	case resultIsLast[opcode]:
		return types[len(types)-1]
	case opcode == "store":
		return "void"
	case opcode == "cmpxchg":
		return "{ " + types[len(types)-1] + ", i1 }"
	case opcode == "extractelement" && vector != nil:
		return vector[2]
	case opcode != "icmp" && opcode != "fcmp":
		return ""
	case vector != nil:
		return vector[1] + "i1>"
	}
	return "i1"
}

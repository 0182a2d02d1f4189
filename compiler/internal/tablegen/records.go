package tablegen

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
)

// A record is a def, with those of its fields that give names.
type record struct {
	name    string
	place   checkout.Place // of the def
	origin  checkout.Place // where -instrument-coverage puts it: at the innermost defm, if there is one
	classes []string       // of keptClasses
	class   string         // the last that it was derived from directly
	fields  map[string]string
}

func (r *record) is(class string) bool { return slices.Contains(r.classes, class) }

// text returns a string field without its quotes or [{ }].
func (r *record) text(field string) string {
	value := r.fields[field]
	if code, isCode := strings.CutPrefix(value, "[{"); isCode {
		return strings.TrimSuffix(code, "}]")
	}
	return strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
}

func (r *record) list(field string) []string {
	return splitOutsideBrackets(strings.Trim(r.fields[field], "[]"), ",")
}

// records are a target's defs, by name.
type records map[string]*record

var (
	keptClasses = []string{"Instruction", "Operand", "Predicate", "PatFrags", "ComplexPattern", "Pattern", "GICombineRule"}
	keptFields  = map[string]bool{
		"OutOperandList": true, "InOperandList": true, "MIOperandInfo": true, "CondString": true, "SelectFunc": true,
		"Predicates": true, "Pattern": true, "PatternToMatch": true, "ResultInstrs": true,
	}
	recordHeading = regexp.MustCompile(`^(\S+)  \|([^|]+)\|$`)
)

// readRecords reads the output of -print-detailed-records, which can be half a gigabyte.
func readRecords(output io.Reader, files fileNames) (records, error) {
	lines, all := linesOf(output), records{}
	if !skipTo(lines, "-- Records (") {
		return nil, cmp.Or(lines.Err(), errFormat)
	}
	r := &record{}
	for lines.Scan() {
		line := lines.Bytes()
		if field, isField := bytes.CutPrefix(line, []byte("    ")); isField {
			declaration, value, _ := bytes.Cut(field, []byte(" = "))
			if name := declaration[bytes.LastIndexByte(declaration, ' ')+1:]; r.fields != nil && keptFields[string(name)] {
				if end := bytes.LastIndex(value, []byte("  |")); end >= 0 {
					r.fields[string(name)] = string(value[:end])
				}
			}
		} else if classes, ok := bytes.CutPrefix(line, []byte("  Superclasses: ")); ok {
			r.class = string(classes[bytes.LastIndexByte(classes, ' ')+1:])
			for class := range bytes.FieldsSeq(classes) {
				if i := slices.Index(keptClasses, string(bytes.Trim(class, "()"))); i >= 0 {
					r.classes, r.fields, all[r.name] = append(r.classes, keptClasses[i]), map[string]string{}, r
				}
			}
		} else if sequence, ok := bytes.CutPrefix(line, []byte("  Defm sequence: ")); ok {
			if places := strings.Fields(string(sequence)); len(places) > 1 { // the outermost first, and the def last
				r.origin = files.place(strings.Trim(places[len(places)-2], "|"))
			}
		} else if heading := recordHeading.FindSubmatch(line); heading != nil {
			place := files.place(string(heading[2]))
			r = &record{name: string(heading[1]), place: place, origin: place}
		}
	}
	return all, lines.Err()
}

// fileNames has the .td files by their last names, which are all that TableGen's records give. A name that two files have is "".
type fileNames map[string]string

func namesOfFiles(files []string) fileNames {
	names := fileNames{}
	for _, file := range files {
		name := file[strings.LastIndexByte(file, '/')+1:]
		if _, isTaken := names[name]; isTaken {
			file = ""
		}
		names[name] = file
	}
	return names
}

// place reads "FILE:LINE". It gives no place in a file that is not one of the target's.
func (names fileNames) place(text string) checkout.Place {
	file, number, _ := strings.Cut(text[strings.LastIndexAny(text, `/\`)+1:], ":")
	if line, err := strconv.Atoi(number); err == nil && names[file] != "" {
		return checkout.Place{File: names[file], Line: line}
	}
	return checkout.Place{}
}

// operands names an instruction's explicit operands, as a MachineInstr has them.
func (all records) operands(instruction *record) capture.OperandNames {
	return capture.OperandNames{Defs: all.flatten(instruction.fields["OutOperandList"]), Uses: all.flatten(instruction.fields["InOperandList"])}
}

// flatten names the parts of an operand such as an address, which is several in a MachineInstr.
func (all records) flatten(list string) (names []string) {
	for _, operand := range argumentsOf(list) {
		kind, name := splitArgument(operand)
		if kind == "variable_ops" {
			break
		}
		parts := argumentsOf(kind) // An instruction can name the parts itself.
		if r := all[kind]; r != nil {
			parts = argumentsOf(r.fields["MIOperandInfo"])
		}
		if len(parts) < 2 {
			names = append(names, name)
			continue
		}
		for i, part := range parts {
			_, partName := splitArgument(part)
			names = append(names, strings.TrimPrefix(name+"."+cmp.Or(partName, fmt.Sprint(i)), "."))
		}
	}
	return names
}

// argumentsOf splits a dag: "(ins GPR:$a, GPR:$b)".
func argumentsOf(dag string) []string {
	_, arguments, _ := strings.Cut(strings.TrimSuffix(dag, ")"), " ")
	return splitOutsideBrackets(arguments, ",")
}

// splitArgument splits "GPR:$a".
func splitArgument(argument string) (value, name string) {
	if at := strings.LastIndex(argument, ":$"); at > strings.LastIndexByte(argument, ')') {
		return argument[:at], argument[at+2:]
	}
	return argument, ""
}

package clang

import "strings"

// withoutOrderOfConstants drops the IR's uselistorder directives for plain constants, such as null. Until LLVM 21 their uses
// are counted across a whole process, so llc may count others than clang did, and refuse the module.
func withoutOrderOfConstants(ir string) string {
	var kept strings.Builder
	kept.Grow(len(ir))
	for line := range strings.Lines(ir) {
		if operand, isOrder := strings.CutPrefix(strings.TrimLeft(line, " "), "uselistorder "); isOrder {
			operand = operand[:max(strings.LastIndex(operand, ", {"), 0)]
			value := operand[strings.LastIndexByte(operand, ' ')+1:]
			if isNamed := strings.HasPrefix(value, "%") || strings.HasSuffix(value, `"`) || strings.Contains(operand, "@"); !isNamed {
				continue
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}

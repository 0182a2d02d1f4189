package tablegen

import (
	"debug/elf"
	"fmt"
	"regexp"
	"strings"
)

// A Library has the bytes of the tables that TableGen made for an LLVM, by the class that runs each: "X86DAGToDAGISel".
type Library map[string][]byte

var tableSymbol = regexp.MustCompile(`^_ZZNK?(?:4llvm|12_GLOBAL__N_1)\d+(\w+?)(?:10SelectCodeEPN\w+12MatcherTable|13getMatchTableEvE11MatchTable0)\b`)

// ReadLibrary reads the tables from a program that is linked with LLVM's static libraries.
func ReadLibrary(program string) (Library, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	library := Library{}
	for _, symbol := range symbols {
		if !strings.HasPrefix(symbol.Name, "_ZZN") || int(symbol.Section) >= len(file.Sections) {
			continue
		}
		if found := tableSymbol.FindStringSubmatch(symbol.Name); found != nil {
			section, table := file.Sections[symbol.Section], make([]byte, symbol.Size)
			if _, err := section.ReadAt(table, int64(symbol.Value-section.Addr)); err != nil {
				return nil, fmt.Errorf("reading the table of %s: %w", found[1], err)
			}
			library[found[1]] = table
		}
	}
	return library, nil
}

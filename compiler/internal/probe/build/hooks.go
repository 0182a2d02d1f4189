package build

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/features"
)

// A hook is what PROBE_DECLARE_HOOK of src/Hooks.h left in an object file.
type hook struct {
	features.Hook
	mark byte
}

// The marks of hooks. Any other is that of a virtual method which matches.
const (
	wrapMark             = 'w'
	unmatchedVirtualMark = '!'
)

// declaredHooks returns the hooks of the probe's object files.
func declaredHooks(objects ...string) ([]hook, error) {
	var hooks []hook
	for _, path := range objects {
		records, err := readSection(path, "probe_hooks")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for record := range strings.FieldsFuncSeq(string(records), func(r rune) bool { return r == 0 }) {
			feature, name, _ := strings.Cut(record[1:], " ")
			if !slices.Contains(features.All(), features.Feature(feature)) {
				return nil, fmt.Errorf("the hook %s serves %s, which the package features lacks", name, feature)
			}
			hooks = append(hooks, hook{features.Hook{Feature: features.Feature(feature), Name: name}, record[0]})
		}
	}
	return hooks, nil
}

func readSection(path, name string) ([]byte, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if section := file.Section(name); section != nil {
		return section.Data()
	}
	return nil, nil
}

// unmatchedHooks returns the hooks that a program, linked with all of them, does not use.
// If LLVM never refers to a wrapped symbol, --gc-sections has dropped the wrapper.
func unmatchedHooks(hooks []hook, program string) (features.Unmatched, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	isWrapped := map[string]bool{}
	for _, symbol := range symbols {
		if name, isWrapper := strings.CutPrefix(symbol.Name, "__wrap_"); isWrapper && symbol.Section != elf.SHN_UNDEF {
			isWrapped[name] = true
		}
	}
	var unmatched features.Unmatched
	for _, h := range hooks {
		if h.mark == unmatchedVirtualMark || h.mark == wrapMark && !isWrapped[h.Name] {
			unmatched = append(unmatched, h.Hook)
		}
	}
	return unmatched, nil
}

// wrapFlags returns the linker's flags for the hooks of the features that are not lost.
func wrapFlags(hooks []hook, unmatched features.Unmatched) []string {
	var flags []string
	lost := unmatched.Lost()
	for _, h := range hooks {
		if h.mark == wrapMark && !slices.Contains(lost, h.Feature) {
			flags = append(flags, "-Wl,--wrap="+h.Name)
		}
	}
	return flags
}

// featureSource returns the C++ that defines what src/Features.h declares.
func featureSource(unmatched features.Unmatched) string {
	var lost, hooks strings.Builder
	for _, feature := range unmatched.Lost() {
		fmt.Fprintf(&lost, " %s ", feature)
	}
	for _, h := range unmatched {
		fmt.Fprintf(&hooks, "%q, %q, ", h.Feature, h.Name)
	}
	return fmt.Sprintf("extern \"C\" const char probeLostFeatures[] = %q;\nextern \"C\" const char *const probeUnmatchedHooks[] = {%s0};\n", &lost, &hooks)
}

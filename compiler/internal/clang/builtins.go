package clang

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/ianlancetaylor/demangle"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/syntax"
)

// hipHeader stands in for ROCm's, which few machines have.
//
//go:embed include/hip/hip_runtime.h
var hipHeader []byte

var (
	commonBuiltins = regexp.MustCompile(`\b(get_(global|local|group)_id|barrier)\s*\(`)
	usesHIPWords   = regexp.MustCompile(`\b__(global|device)__\b`)
	hasHIPWords    = regexp.MustCompile(`#\s*(define\s+__(global|device)__\b|include\s*[<"]hip/)`)
)

// addHIPHeader offers the explorer's hip/hip_runtime.h, and as hipcc does, includes it in a source that takes it for granted.
func (p *process) addHIPHeader(cacheDir string) error {
	dir, err := filepath.Abs(filepath.Join(cacheDir, fmt.Sprintf("include-%.6x", sha256.Sum256(hipHeader))))
	if err != nil {
		return err
	}
	header := filepath.Join(dir, "hip", "hip_runtime.h")
	if _, err := os.Stat(header); err != nil {
		if err = os.MkdirAll(filepath.Dir(header), 0o755); err == nil {
			err = maybe.WriteFile(header, hipHeader, 0o644)
		}
		if err != nil {
			return fmt.Errorf("cannot keep HIP's header in the cache: %w", err)
		}
	}
	p.args, p.reads = append(p.args, "-isystem", dir), append(p.reads, dir)
	p.hide(dir, true)
	if usesHIPWords.MatchString(p.stdin) && !hasHIPWords.MatchString(p.stdin) {
		p.args = append(p.args, "-include", "hip/hip_runtime.h")
	}
	return nil
}

// undefined returns the functions that a module declares, other than those that the backend provides.
func undefined(ir string) (names []string) {
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "declare ") {
			if name := syntax.DefinedName(line); !strings.HasPrefix(name, "llvm.") && name != "printf" {
				names = append(names, name)
			}
		}
	}
	return names
}

// isMangled holds for all of OpenCL's built-ins, which are overloaded.
func isMangled(name string) bool { return strings.HasPrefix(name, "_Z") }

// unresolved warns of functions that stay calls.
func (c *Clang) unresolved(symbols []string, triple string, hasLibclc bool) capture.Diagnostic {
	const named = 6
	var names []string
	for _, symbol := range symbols {
		if name := demangle.Filter(symbol, demangle.NoParams); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	list := strings.Join(names[:min(named, len(names))], ", ")
	if len(names) > named {
		list += fmt.Sprintf(" and %d more", len(names)-named)
	}
	message := fmt.Sprintf("Unresolved: %s. Each stays a call of an external function, so the code and its figures are not those of a real build.", list)
	switch arch := architecture(triple); {
	case hasLibclc || !slices.ContainsFunc(symbols, isMangled):
	case arch == "amdgcn" || arch == "nvptx64" || arch == "r600":
		message += " Built-ins come from libclc, of which there is none for this LLVM and target: " + c.llvm.LibclcAdvice() + "."
	default:
		message += " libclc has built-ins only for AMD's and NVIDIA's GPUs."
	}
	return capture.Diagnostic{Severity: capture.Warning, Kind: capture.Unresolved, Message: message}
}

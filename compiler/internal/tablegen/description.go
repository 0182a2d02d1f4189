package tablegen

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/checkout"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
)

// A Description is one target's .td files, and how LLVM's build runs TableGen on them.
type Description struct {
	Name     string // "PPC"
	Folder   string // "lib/Target/PowerPC"
	sources  checkout.Checkout
	dag      string            // the .td file of SelectionDAG's table
	selector string            // of GlobalISel's, or ""
	combiner map[string]string // of each of its combiners, by name
}

var (
	buildStep    = regexp.MustCompile(`(?m)^\s*(?:set\(LLVM_TARGET_DEFINITIONS\s+([\w./]+)\s*\)|tablegen\(LLVM\s+(\w+?)Gen\w+\.inc\s+([\w-]+)([^)]*)\))`)
	combinerName = regexp.MustCompile(`-combiners="?(\w+)`)
)

// Describe finds the description of a triple's target.
func Describe(sources checkout.Checkout, triple string) (*Description, error) {
	lists, _ := fs.Glob(os.DirFS(sources.Dir), "lib/Target/*/CMakeLists.txt") // The pattern is well formed.
	for _, list := range lists {
		text, _ := sources.Read(list) // One that cannot be read describes nothing.
		d := &Description{Folder: path.Dir(list), sources: sources, combiner: map[string]string{}}
		file := ""
		for _, step := range buildStep.FindAllStringSubmatch(string(text), -1) {
			if step[1] != "" {
				file = path.Join(d.Folder, step[1])
			} else if !target.IsDescribedBy(triple, step[2]) {
				continue
			}
			if combiner := combinerName.FindStringSubmatch(step[4]); combiner != nil {
				d.combiner[combiner[1]] = file
			} else if step[3] == "-gen-global-isel" {
				d.selector = file
			} else if step[3] == "-gen-dag-isel" {
				d.Name, d.dag = step[2], file
			}
		}
		if d.dag != "" {
			return d, nil
		}
	}
	return nil, fmt.Errorf("they have no SelectionDAG patterns for %s", triple)
}

// files lists the .td files that the target's can include.
func (d *Description) files() []string {
	return d.sources.Files([]string{d.Folder, "include/llvm/CodeGen", "include/llvm/IR", "include/llvm/TableGen", "include/llvm/Target"}, ".td")
}

// stamp changes whenever one of those files does.
func (d *Description) stamp() string {
	var stamp strings.Builder
	for _, file := range d.files() {
		stamp.WriteString(fileState(filepath.Join(d.sources.Dir, file)))
	}
	return stamp.String()
}

func fileState(file string) string {
	if info, err := os.Stat(file); err == nil {
		return fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
	}
	return ""
}

// A run is one run of TableGen.
type run struct {
	file  string
	flags []string
}

func (d *Description) matcherRun() run {
	return run{d.dag, []string{"-gen-dag-isel", "-instrument-coverage"}}
}

// recordsRun prefers GlobalISel's file, which includes SelectionDAG's and adds the combiners' rules.
func (d *Description) recordsRun() run {
	return run{cmp.Or(d.selector, d.dag), []string{"-print-detailed-records"}}
}

// rulesRun returns the run that makes the table of a GlobalISel pass, and the class that has it.
// The pass amdgpu-regbank-combiner runs the combiner AMDGPURegBankCombiner.
func (d *Description) rulesRun(pass string) (r run, class string) {
	if pass == "instruction-select" && d.selector != "" {
		return run{d.selector, []string{"-gen-global-isel"}}, d.Name + "InstructionSelector"
	}
	for name, file := range d.combiner {
		if strings.EqualFold(name, strings.ReplaceAll(pass, "-", "")) {
			return run{file, []string{"-gen-global-isel-combiner", "-combiners=" + name}}, name + "Impl"
		}
	}
	return run{}, ""
}

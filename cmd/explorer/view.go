package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

// A view holds the VIEW options: which compile to run, and which part of it to look at.
type view struct {
	limits
	llvm                   string
	sources                []string
	run                    uint
	clang                  clangFlags
	function, block, stage string
}

func (v *view) register(options *flag.FlagSet) {
	v.limits.register(options)
	options.StringVar(&v.llvm, "llvm", "", "use the LLVM `SPEC`: a major version, or the path of an llc, an install or a build tree (default: the newest supported)")
	registerSources(options, &v.sources)
	v.clang.register(options)
	options.UintVar(&v.run, "run", lit.Default, "take flags from the file's `N`th llc RUN line; 0 for none")
	options.StringVar(&v.function, "func", "", "keep only the function `F`")
	options.StringVar(&v.block, "block", "", "keep only the DAGs of block `B`, such as entry or bb.0")
	options.StringVar(&v.stage, "stage", "", "keep only the stage `S`: initial, legalized, trace, selected, asm, another DAG phase, or a pass")
}

// narrow returns a copy of c with only the functions, stages and DAGs that the
// view names. Its error lists what there is to choose from.
func (v view) narrow(c *capture.Capture) (*capture.Capture, error) {
	functions := c.Functions
	if v.function != "" {
		f := c.Function(v.function)
		if f == nil {
			f = c.Function(bareName(v.function))
		}
		if f == nil {
			return nil, notFound("function", v.function, functionNames(functions))
		}
		functions = []*capture.Function{f}
	}
	if v.stage != "" {
		kept := keepStage(functions, v.stageName())
		if len(kept) == 0 {
			return nil, notFound("stage", v.stage, stageNames(functions))
		}
		functions = kept
	}
	if blocks := blockNames(functions); v.block != "" && len(blocks) > 0 {
		if functions = keepBlock(functions, v.block); len(functions) == 0 {
			return nil, notFound("block", v.block, blocks)
		}
	}
	narrowed := *c
	narrowed.Functions = functions
	return &narrowed, nil
}

// namesOf returns the functions that the value of -func may mean.
func namesOf(option string) []string {
	return slices.DeleteFunc(slices.Compact([]string{option, bareName(option)}), func(name string) bool { return name == "" })
}

// stageName drops the count from a pass's first run, which has none in a Capture.
func (v view) stageName() string { return strings.TrimSuffix(v.stage, ",0") }

// bareName takes a function's name as the IR spells it.
func bareName(name string) string { return strings.Trim(strings.TrimPrefix(name, "@"), `"`) }

func keepStage(functions []*capture.Function, name string) []*capture.Function {
	var kept []*capture.Function
	for _, f := range functions {
		if found := f.Stage(name); found != nil {
			narrowed, stage := *f, *found
			stage.Text = f.Text(found) // the stage that holds it may be left behind
			narrowed.Stages = []*capture.Stage{&stage}
			kept = append(kept, &narrowed)
		}
	}
	return kept
}

func keepBlock(functions []*capture.Function, name string) []*capture.Function {
	var kept []*capture.Function
	for _, f := range functions {
		narrowed, found := *f, false
		narrowed.Stages = nil
		for _, original := range f.Stages {
			stage := *original
			stage.DAGs = slices.DeleteFunc(slices.Clone(stage.DAGs), func(d *capture.DAG) bool { return !f.Blocks[d.Block].IsNamed(name) })
			found = found || len(stage.DAGs) > 0
			narrowed.Stages = append(narrowed.Stages, &stage)
		}
		if found {
			kept = append(kept, &narrowed)
		}
	}
	return kept
}

func functionNames(functions []*capture.Function) []string {
	var names []string
	for _, f := range functions {
		names = append(names, f.Name)
	}
	return names
}

// stageNames merges the functions' stages, keeping the order in which they ran.
func stageNames(functions []*capture.Function) []string {
	var names []string
	for _, f := range functions {
		at := -1
		for _, stage := range f.Stages {
			if at+1 < len(names) && names[at+1] == stage.Name { // as it nearly always is
				at++
			} else if i := slices.Index(names, stage.Name); i >= 0 {
				at = i
			} else {
				at++
				names = slices.Insert(names, at, stage.Name)
			}
		}
	}
	return names
}

// blockNames lists the blocks that have a DAG.
func blockNames(functions []*capture.Function) []string {
	var names []string
	seen := map[capture.Block]bool{}
	for _, f := range functions {
		for _, stage := range f.Stages {
			for _, d := range stage.DAGs {
				if b := f.Blocks[d.Block]; !seen[b] {
					seen[b] = true
					names = append(names, b.String())
				}
			}
		}
	}
	return names
}

func notFound(what, name string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("there is no %s %q: the compile recorded no %[1]ss", what, name)
	}
	return fmt.Errorf("there is no %s %q; the %[1]ss are:\n%[3]s", what, name, wrapped("", "", "  ", names))
}

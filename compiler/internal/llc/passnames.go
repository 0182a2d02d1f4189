package llc

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/internal/logs"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

var (
	passParameters = regexp.MustCompile(`<[^<>]*>`)
	passName       = regexp.MustCompile(`[\w.-]+`)
)

// passNames returns the names of the passes that a log of the new pass manager gives by class.
// It is empty for the old pass manager, whose logs have the names.
func (r *Runner) passNames(ctx context.Context, input []byte, flags []string, log string) (map[string]string, error) {
	classes := logs.PassClasses(log)
	if len(classes) == 0 {
		return nil, nil
	}
	r.mu.Lock()
	known := r.namesByClass
	r.mu.Unlock()
	if !slices.ContainsFunc(classes, func(class string) bool { _, isKnown := known[class]; return !isKnown }) {
		return known, nil
	}
	names, err := r.askPassNames(ctx, input, flags, classes)
	if err != nil {
		return nil, err
	}
	for class, name := range known {
		if names[class] == "" {
			names[class] = name
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.namesByClass = names
	return names, nil
}

// askPassNames has llc pair its passes' names with their classes, though it prints no such table.
// -print-before takes names and prints classes. So the names are numbered, and run N asks for
// those with bit N set: the runs in which a class appears spell its number.
func (r *Runner) askPassNames(ctx context.Context, input []byte, flags, classes []string) (map[string]string, error) {
	flags = llcflags.Without(flags, "print-before", "print-before-all", "print-after", "print-after-all", "print-changed")
	pipeline, _, err := r.compile(ctx, input, []string{"-print-pipeline-passes"}, flags)
	if err != nil {
		return nil, err
	}
	// Number 0 is for a class with no name. The pipeline leaves out what loop passes bring along.
	names := append([]string{"", "loop-simplify", "lcssa"}, passName.FindAllString(passParameters.ReplaceAllString(pipeline.stdout, ""), -1)...)
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	numbers := map[string]int{}
	for _, class := range classes {
		numbers[class] = 0
	}
	for bit := 1; bit < len(names); bit <<= 1 {
		var asked []string
		for number, name := range names {
			if number&bit != 0 {
				asked = append(asked, name)
			}
		}
		out, _, err := r.compile(ctx, input, []string{"-print-before=" + strings.Join(asked, ",")}, flags)
		if err != nil {
			return nil, err
		}
		if out.timedOut || out.outputTooLarge { // A missing bit would give another pass's name.
			return map[string]string{}, nil
		}
		for _, class := range logs.PassClasses(out.stderr) {
			numbers[class] |= bit
		}
	}
	byClass := map[string]string{}
	for class, number := range numbers {
		if number < len(names) {
			byClass[class] = names[number]
		}
	}
	return byClass, nil
}

package compiler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// explainUnknownSettings says of each processor and feature that LLVM ignored which was probably
// meant, and how to spell a triple that is too new for it. The Capture must not be shared yet.
func (c *Compiler) explainUnknownSettings(ctx context.Context, r Request, result *capture.Capture) error {
	llvm, settings := fmt.Sprint("LLVM ", majorOf(result.LLVM)), llcflags.ParseSettings(r.Flags)
	if triple, processor := target.OlderSpelling(result.Triple); triple != "" && result.Status == capture.InvalidInput && strings.Contains(result.Failure.Message, result.Triple) {
		instead := llcflags.Join(llcflags.Settings{Triple: triple, CPU: cmp.Or(settings.CPU, processor)}.Flags())
		result.Diagnostics = slices.Insert(result.Diagnostics, 0, capture.Diagnostic{
			Severity: capture.Warning, Kind: capture.UnknownTriple, Unknown: result.Triple, Instead: instead,
			Message: fmt.Sprintf("The spelling %s is newer than %s, which calls that target %s.", result.Triple, llvm, instead),
		})
		return nil
	}
	unknown := result.UnknownSettings()
	if len(unknown) == 0 {
		return nil
	}
	known, err := c.Subtarget(ctx, Request{LLVM: r.LLVM, Flags: []string{"-mtriple=" + result.Triple}})
	if err != nil {
		return err
	}
	var features []string
	for _, f := range known.Features {
		features = append(features, f.Name)
	}
	for i := range unknown {
		d := &unknown[i]
		d.Message = fmt.Sprintf("%s does not know %s: %s.", llvm, d.Unknown, d.Message)
		var meant llcflags.Settings
		isFlag := d.Unknown == settings.CPU
		if d.Kind == capture.UnknownProcessor {
			meant = nearestProcessor(d.Unknown, known.Processors, features)
		} else if name := nearest(d.Unknown[1:], features); name != "" {
			meant.Features = []string{d.Unknown[:1] + name}
			isFlag = slices.ContainsFunc(settings.Features, func(entry string) bool { return strings.EqualFold(entry, d.Unknown) })
		}
		switch flags := llcflags.Join(meant.Flags()); {
		case flags == "":
		case isFlag:
			d.Instead = flags
			d.Message += " The nearest that it knows is " + flags + "."
		default:
			d.Message += " The nearest that it knows is " + strings.TrimSpace(meant.CPU+" "+strings.Join(meant.Features, ",")) + "."
		}
	}
	return nil
}

// nearestProcessor also takes apart the names that clang makes of a processor and features:
// "gfx90a:xnack+" and "cortex-a76+crc+nofp".
func nearestProcessor(name string, processors, features []string) (meant llcflags.Settings) {
	separator := "+"
	if strings.Contains(name, ":") {
		separator = ":"
	}
	parts := strings.Split(name, separator)
	if meant.CPU = nearest(parts[0], processors); meant.CPU == "" {
		return meant
	}
	for _, part := range parts[1:] {
		sign, feature := "+", strings.TrimRight(part, "+-")
		if strings.HasSuffix(part, "-") {
			sign = "-"
		} else if rest, isOff := strings.CutPrefix(feature, "no"); isOff && !slices.Contains(features, feature) {
			sign, feature = "-", rest
		}
		if feature = nearest(feature, features); feature != "" {
			meant.Features = append(meant.Features, sign+feature)
		}
	}
	return meant
}

// nearest returns the name that takes the fewest edits, or "" if all would change most of it.
// Of equally near ones it takes the last before the name in the alphabet, which tends to be its forerunner.
func nearest(name string, names []string) (found string) {
	const longest = 64 // The distance takes quadratic time.
	name = strings.ToLower(name[:min(len(name), longest)])
	fewest := len(name)/2 + 1
	for _, other := range slices.Sorted(slices.Values(names)) {
		if edits := levenshtein.ComputeDistance(name, strings.ToLower(other)); edits < fewest || edits == fewest && found != "" && other < name {
			found, fewest = other, edits
		}
	}
	return found
}

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/compiler/scan"
	"github.com/isel-explorer/isel-explorer/compiler/trial"
)

const scanSynopsis = "scan [-llvm SPEC] [-timeout T] [-max-memory MB] [-run N] [-clang 'flags'] [-func F] [-processors] [-format text|json] FILE [llc flags]"

// A scanResult is what -format json prints.
type scanResult struct {
	Warnings []string       `json:"warnings,omitempty"` // of a processor or feature that LLVM does not know
	LLVM     string         `json:"llvm"`
	Flags    []string       `json:"flags"`
	Status   capture.Status `json:"status"` // of the compile with nothing changed
	Trials   []trial.Trial  `json:"trials"`
}

func scanCommand(ctx context.Context, args []string, s streams) error {
	var v view
	options := flag.NewFlagSet("scan", flag.ContinueOnError)
	v.register(options)
	processors := options.Bool("processors", false, "try each processor, and not each feature")
	format := options.String("format", "text", "write as `FORMAT`: text or json")
	if err := parseOptions(options, scanSynopsis, args, s); err != nil {
		return err
	}
	if err := checkFormat(*format, "text", "json"); err != nil {
		return err
	}
	in, request, err := v.request(ctx, options, s)
	if err != nil {
		return err
	}
	llvm, err := v.newCompiler(v.llvm, v.sources, s)
	if err != nil {
		return err
	}
	defer llvm.Close()
	request.Wanted = scan.Options{Func: bareName(v.function)}.Wanted(request)
	base, err := captureShowingProgress(ctx, llvm, request, s)
	if err != nil {
		return err
	}
	o, err := v.scanOptions(in, request, base, *processors, s)
	if err != nil {
		return err
	}

	reportInputNotes(s.err, in.name, base)
	result := scanResult{LLVM: base.LLVM, Flags: base.Flags, Status: base.Status}
	for _, d := range base.UnknownSettings() {
		result.Warnings = append(result.Warnings, d.Message)
	}
	if *format == "json" {
		reportUnknownSettings(s.err, in.name, base)
	}
	if result.Trials, err = runScan(ctx, llvm, request, o, s.err); err != nil {
		return err
	}
	if *format == "json" {
		encoder := jsonEncoder(s.out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	_, err = io.WriteString(s.out, unknownSettingsText(result.Warnings)+scanText(base, o, result.Trials))
	return err
}

// scanOptions checks the view against the compile with nothing changed.
func (v view) scanOptions(in input, r compiler.Request, base *capture.Capture, processors bool, s streams) (scan.Options, error) {
	o := scan.Options{Processors: processors}
	if base.Origin == capture.FromLog {
		return o, nil // The scan says why that cannot be.
	}
	if base.Status == capture.InvalidInput {
		reportDiagnostics(s.err, in.name, base)
		return o, exitFailed
	}
	if v.block != "" || v.stage != "" {
		fmt.Fprintln(s.err, "explorer: warning: a scan judges the final code, so -block and -stage have no effect")
	}
	narrowed, err := view{function: v.function}.narrow(base)
	if err != nil {
		return o, err
	}
	if v.function != "" {
		o.Func = narrowed.Functions[0].Name
	}
	for _, f := range narrowed.Functions {
		if own := compiler.PinnedProcessor(base, f, llcflags.ParseSettings(r.Flags).Clang); processors && own != "" {
			fmt.Fprintf(s.err, "explorer: warning: @%s has \"target-cpu\"=%q, which beats each processor that is tried\n", f.Name, own)
			break
		}
	}
	if !processors {
		reportProcessorConflict(s.err, in.name, narrowed)
	}
	return o, nil
}

// runScan returns the trials by name, with their codes numbered in that order.
func runScan(ctx context.Context, llvm *compiler.Compiler, r compiler.Request, o scan.Options, stderr io.Writer) ([]trial.Trial, error) {
	progress := newProgressLine(stderr)
	var trials []trial.Trial
	err := scan.Run(ctx, llvm, r, o, func(t trial.Trial, done, total int) {
		trials = append(trials, t)
		progress.show(fmt.Sprintf("scanning: %d of %d", done, total))
	})
	progress.clear()
	if err != nil {
		return nil, err
	}
	if len(trials) == 0 {
		return nil, errors.New("LLVM lists nothing to try for this target")
	}
	slices.SortFunc(trials, func(a, b trial.Trial) int {
		x, y := changeOf(a), changeOf(b)
		return cmp.Or(strings.Compare(strings.TrimLeft(x, "+-"), strings.TrimLeft(y, "+-")), strings.Compare(x, y))
	})
	numbers := map[string]string{"": ""}
	for i, t := range trials {
		if _, seen := numbers[t.Code]; !seen {
			numbers[t.Code] = strconv.Itoa(len(numbers))
		}
		trials[i].Code = numbers[t.Code]
	}
	return trials, nil
}

func changeOf(t trial.Trial) string { return t.Processor + strings.Join(t.Features, ",") }

func scanText(base *capture.Capture, o scan.Options, trials []trial.Trial) string {
	var text strings.Builder
	kind := "feature changes"
	if o.Processors {
		kind = "processors"
	}
	fmt.Fprintf(&text, "%d %s tried on: llc %s\n", len(trials), kind, llcflags.Join(base.Flags))
	if base.Failure != nil {
		line, _, _ := strings.Cut(base.Failure.Message, "\n")
		fmt.Fprintf(&text, "which fails: %s\n", line)
	}
	for _, outcome := range []trial.Outcome{
		trial.Compiles, trial.DifferentCode, trial.CannotSelect, trial.Removed, trial.Fails, trial.Crashes, trial.NoEffect,
	} {
		if these := slices.DeleteFunc(slices.Clone(trials), func(t trial.Trial) bool { return t.Outcome != outcome }); len(these) > 0 {
			fmt.Fprintf(&text, "\n%s (%d)\n", outcome, len(these))
			writeTrialGroups(&text, these)
		}
	}
	return text.String()
}

// writeTrialGroups writes a row for each code and note: who gives it, and beneath that, what it is.
func writeTrialGroups(text *strings.Builder, trials []trial.Trial) {
	for len(trials) > 0 {
		first, note := trials[0], trialNote(trials[0])
		var names []string
		trials = slices.DeleteFunc(trials, func(t trial.Trial) bool {
			isAlike := t.Code == first.Code && trialNote(t) == note
			if isAlike {
				names = append(names, changeOf(t))
			}
			return isAlike
		})
		text.WriteString(wrapped(" ", " ", " ", names) + "\n")
		if note != "" {
			text.WriteString("      " + note + "\n")
		} else if len(trials) > 0 {
			text.WriteByte('\n')
		}
	}
}

func trialNote(t trial.Trial) string {
	if t.Outcome != trial.DifferentCode {
		return t.Message
	}
	note := "first differs at " + t.First
	if t.Func != "" {
		note += " in @" + t.Func
	}
	return note + figureChanges(t.Changes)
}

func figureChanges(changes compare.Figures) (text string) {
	for _, change := range changes {
		text += fmt.Sprintf(", %s %+d", change.Name, change.Value)
	}
	return text
}

package llc

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/internal/target"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

// tableLimits are for the runs that list what llc knows, whatever a compile's are.
var tableLimits = backend.Limits{Time: time.Minute, Memory: 2 << 30, Output: 16 << 20}

var (
	tableRow      = regexp.MustCompile(`(?m)^ +(\S+) +- (.*)$`)
	defaultTarget = regexp.MustCompile(`Default target: (\S+)`)
)

// tables lists the targets of --version and the processors and features of
// -mcpu=help. llc does not tell which features are on, so they have no States.
// The input is bitcode, or else only the triple that a text source names.
func (r *Runner) tables(ctx context.Context, input []byte, flags []string) (*backend.Tables, error) {
	named := string(input)
	if source.IsBitcode(input) {
		// Stopping at once prints the module as text.
		out, _, err := r.compile(ctx, input, []string{"-stop-before=pre-isel-intrinsic-lowering"}, nil)
		if err != nil {
			return nil, err
		}
		named = source.Triple(out.stdout)
	}
	t := &backend.Tables{Triple: r.triple(named, flags), Stateless: true}
	_, targets, _ := strings.Cut(r.banner, "Registered Targets:")
	for _, row := range tableRow.FindAllStringSubmatch(targets, -1) {
		t.Targets = append(t.Targets, backend.Target{Name: row[1], Description: row[2], Triple: target.Triple(row[1])})
	}
	out, err := r.runProgram(ctx, r.program, tableLimits, nil, []string{"-mtriple=" + t.Triple, "-mcpu=help"})
	if err != nil {
		return nil, err
	}
	processors, features, _ := strings.Cut(out.stderr, "Available features for this target:")
	features, _, _ = strings.Cut(features, "Use +feature")
	for _, row := range tableRow.FindAllStringSubmatch(processors, -1) {
		t.Processors = append(t.Processors, row[1])
	}
	for _, row := range tableRow.FindAllStringSubmatch(features, -1) {
		t.Features = append(t.Features, backend.Feature{Name: row[1], Description: strings.TrimSuffix(row[2], ".")})
	}
	return t, nil
}

// triple settles the target as llc does.
func (r *Runner) triple(named string, flags []string) string {
	triple := cmp.Or(llcflags.Value(flags, "mtriple"), named)
	if match := defaultTarget.FindStringSubmatch(r.banner); triple == "" && match != nil {
		triple = match[1]
	}
	if name := llcflags.Value(flags, "march"); name != "" {
		old, _, _ := strings.Cut(triple, "-")
		return target.Triple(name) + triple[len(old):]
	}
	return triple
}

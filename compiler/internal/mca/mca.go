// Package mca runs a toolchain's llvm-mca in the sandbox, and reads its report.
package mca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
)

// A Block is assembly, and the machine to simulate it on.
type Block struct {
	Triple, Processor, Features string
	Code                        string // one instruction to a line
}

const (
	mostInstructions = 20_000
	// A long block reaches its steady state in fewer iterations than llvm-mca's 100.
	mostSimulated = 50_000
)

// Estimate simulates a block.
func Estimate(ctx context.Context, llvm toolchain.Toolchain, limits backend.Limits, b Block) (*capture.Estimate, error) {
	size := strings.Count(b.Code, "\n")
	if size == 0 || size > mostInstructions {
		return nil, fmt.Errorf("the block has %d instructions, and an estimate needs from 1 to %d", size, mostInstructions)
	}
	path := filepath.Join(filepath.Dir(llvm.LLC), strings.Replace(filepath.Base(llvm.LLC), "llc", "llvm-mca", 1))
	program, err := sandbox.Find(ctx, path)
	if err != nil || path == llvm.LLC {
		return nil, fmt.Errorf("LLVM %s has no llvm-mca beside its llc; in a build tree, build the target llvm-mca", llvm.Version)
	}
	// Without -mcpu, llvm-mca would simulate this machine.
	processor := cmp.Or(b.Processor, "generic")
	limited, kill := context.WithTimeout(ctx, limits.Time)
	defer kill()
	cmd := program.Command(limited, sandbox.Policy{Memory: limits.Memory},
		"-mtriple="+b.Triple, "-mcpu="+processor, "-mattr="+b.Features, "-bottleneck-analysis", "-instruction-info=false",
		"-iterations="+strconv.Itoa(min(max(mostSimulated/size, 5), 100)))
	stdout, stderr := &sandbox.BoundedText{Room: limits.Output, Full: kill}, &sandbox.BoundedText{Room: limits.Output, Full: kill}
	cmd.Env = append(cmd.Env, "LLVM_DISABLE_SYMBOLIZATION=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(b.Code), stdout, stderr
	err = cmd.Run()
	switch said := stderr.String(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, errors.New("llvm-mca passed the limit on time or output")
	case cmd.ProcessState == nil: // The error has a path, and a link may come to hold the message.
		return nil, fmt.Errorf("the llvm-mca of LLVM %s did not start", llvm.Version)
	case strings.Contains(said, "unable to find instruction-level scheduling information"), strings.Contains(said, "is not a recognized processor"):
		return nil, fmt.Errorf("LLVM has no scheduling model for the processor %q; choose another", processor)
	case err != nil || strings.Contains(said, "error:"): // Some versions go on without an instruction that they cannot read.
		return nil, fmt.Errorf("llvm-mca cannot simulate this block: %.400s", cmp.Or(strings.TrimSpace(said), cmd.ProcessState.String()))
	}
	e, err := read(stdout.String(), stderr.String())
	if err == nil {
		e.Processor = processor
	}
	return e, err
}

var (
	figure     = regexp.MustCompile(`(?m)^(Iterations|Instructions|Total Cycles|Block RThroughput): +([\d.]+)$`)
	resource   = regexp.MustCompile(`(?m)^\[[\d.]+\] +- (\S+)$`)
	pressures  = regexp.MustCompile(`Resource pressure per iteration:\n.*\n(.*)`)
	bottleneck = regexp.MustCompile(`(?m)^  - (.+?) +\[ ([\d.]+)% \]$`)
	warning    = regexp.MustCompile(`(?m)^(?:warning|note): (.*)$`)
)

// number takes the dash of an unused resource as 0.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func read(report, stderr string) (*capture.Estimate, error) {
	figures := map[string]float64{}
	for _, match := range figure.FindAllStringSubmatch(report, -1) {
		figures[match[1]] = number(match[2])
	}
	iterations := figures["Iterations"]
	if len(figures) < 4 || iterations == 0 || figures["Total Cycles"] == 0 {
		return nil, errors.New("llvm-mca's report has a form that is not known")
	}
	e := &capture.Estimate{Instructions: int(figures["Instructions"] / iterations), Cycles: figures["Total Cycles"] / iterations, Throughput: figures["Block RThroughput"]}
	if names, row := resource.FindAllStringSubmatch(report, -1), pressures.FindStringSubmatch(report); row != nil {
		for i, cycles := range strings.Fields(row[1]) {
			if percent := 100 * number(cycles) / e.Cycles; i < len(names) && percent > e.Busiest.Percent {
				e.Busiest = capture.Share{Name: names[i][1], Percent: percent}
			}
		}
	}
	for _, match := range bottleneck.FindAllStringSubmatch(report, -1) {
		if percent := number(match[2]); percent > 0 {
			e.Bottlenecks = append(e.Bottlenecks, capture.Share{Name: match[1], Percent: percent})
		}
	}
	slices.SortStableFunc(e.Bottlenecks, func(a, b capture.Share) int { return cmp.Compare(b.Percent, a.Percent) })
	for _, match := range warning.FindAllStringSubmatch(stderr, -1) {
		if strings.Contains(match[1], "not supported for in-order") {
			e.InOrder = true
		} else if !slices.Contains(e.Warnings, match[1]) {
			e.Warnings = append(e.Warnings, match[1])
		}
	}
	return e, nil
}

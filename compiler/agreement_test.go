package compiler_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/toolchain"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
)

var (
	agreementAll   = flag.Bool("agreement.all", false, "compare every RUN line with llc, not a sample")
	agreementTests = flag.String("agreement.tests", "../../shared/llvm-tests", "the folder of lit tests")
	agreementMatch = flag.String("agreement.match", "", "compare only the RUN lines whose FILE:LINE matches this pattern")
	agreementLLVM  = flag.String("agreement.llvm", "22", "the LLVM to compare")
)

const (
	agreementSample = 40
	agreementFloor  = 0.99
)

// A litRun is one RUN line with its file.
type litRun struct {
	lit.RunLine
	place  string
	source []byte
	isMIR  bool
}

// TestAgreementWithLLC runs lit tests' RUN lines through both llc and the
// probe. Lines with a Problem count too: both get the same flags and input.
func TestAgreementWithLLC(t *testing.T) {
	runs := litRuns(t)
	llvm, err := toolchain.Resolve(*agreementLLVM)
	if err != nil {
		t.Fatal(err)
	}
	c, err := compiler.New(compiler.Options{LLVM: []string{*agreementLLVM}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })

	scratch := t.TempDir()
	disagreements, compiled := make([]string, len(runs)), make([]bool, len(runs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() error {
			got, captureErr := c.Capture(t.Context(), compiler.Request{Source: run.source, Flags: run.Flags})
			if captureErr == nil && got.Origin == capture.FromLLC {
				run.Flags, run.isMIR = got.Flags, false // An old llc's flags are mended.
			}
			want, err := runPackagedLLC(t.Context(), llvm.LLC, scratch, run)
			if err != nil {
				return fmt.Errorf("%s: %w", run.place, err)
			}
			compiled[i] = want.outcome == "compiles"
			if captureErr != nil {
				disagreements[i] = fmt.Sprintf("llc %s, but Capture returns the error: %v", want.outcome, captureErr)
			} else {
				disagreements[i] = want.disagreement(got)
			}
			if disagreements[i] == "" && got.Origin == capture.FromProbe {
				detailed, err := c.Capture(t.Context(), compiler.Request{Source: run.source, Flags: run.Flags, Detailed: true})
				if err != nil {
					return fmt.Errorf("%s: %w", run.place, err)
				}
				if change := alteredStage(got, detailed); change != "" {
					t.Errorf("%s: details change %s", run.place, change)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}

	agreed, compiles := 0, 0
	for i, run := range runs {
		if compiled[i] {
			compiles++
		}
		if disagreements[i] == "" {
			agreed++
		} else {
			t.Logf("%s: llc %s\n%s", run.place, llcflags.Join(run.Flags), disagreements[i])
		}
	}
	share := float64(agreed) / float64(len(runs))
	t.Logf("LLVM %s: %d of %d RUN lines agree with llc (%.2f%%); llc compiles %d and rejects the rest",
		llvm.Version, agreed, len(runs), 100*share, compiles)
	if 2*compiles < len(runs) && *agreementMatch == "" {
		t.Error("llc rejects most lines, so agreeing with it shows little")
	}
	if share < agreementFloor {
		t.Errorf("at least %.0f%% must agree", 100*agreementFloor)
	}
}

func TestSettingsMeanTheSameToLLC(t *testing.T) {
	runs := litRuns(t)
	llvm, err := toolchain.Resolve(*agreementLLVM)
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	for _, run := range runs {
		respelled := run
		respelled.Flags = llcflags.ParseSettings(run.Flags).Flags()
		if slices.Equal(run.Flags, respelled.Flags) {
			continue
		}
		want, wantErr := runPackagedLLC(t.Context(), llvm.LLC, scratch, run)
		got, gotErr := runPackagedLLC(t.Context(), llvm.LLC, scratch, respelled)
		if err := errors.Join(wantErr, gotErr); err != nil {
			t.Fatal(err)
		}
		if got.outcome != want.outcome || got.stdout != want.stdout {
			t.Errorf("%s: llc tells %q from %q", run.place, run.Flags, respelled.Flags)
		}
	}
}

func litRuns(t *testing.T) []litRun { return sampleOf(allLitRuns(t)) }

func allLitRuns(t *testing.T) []litRun {
	if _, err := os.Stat(*agreementTests); err != nil && !*agreementAll {
		t.Skipf("no sample of LLVM's tests to compare on: %v", err)
	}
	match := regexp.MustCompile(*agreementMatch)
	var runs []litRun
	err := filepath.WalkDir(*agreementTests, func(path string, _ os.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ll", ".mir"}, filepath.Ext(path)) {
			return err
		}
		source, err := os.ReadFile(path)
		for _, line := range lit.RunLines(source) {
			place := fmt.Sprintf("%s:%d", strings.TrimPrefix(path, filepath.Clean(*agreementTests)+"/"), line.Line)
			if match.MatchString(place) {
				runs = append(runs, litRun{line, place, source, filepath.Ext(path) == ".mir"})
			}
		}
		return err
	})
	if err != nil {
		t.Fatalf("%v; name a folder of lit tests, such as llvm/test/CodeGen, with `make agreement LLVM_TESTS=DIR`", err)
	}
	if len(runs) == 0 {
		t.Fatalf("no RUN line in %s calls llc and matches %q", *agreementTests, match)
	}
	return runs
}

func sampleOf(runs []litRun) []litRun {
	if *agreementAll || *agreementMatch != "" {
		return runs
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	return runs[:min(len(runs), agreementSample)]
}

type llcResult struct{ outcome, stdout, stderr string }

func runPackagedLLC(ctx context.Context, llc, dir string, run litRun) (llcResult, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	flags := run.Flags
	if run.isMIR { // On stdin llc cannot tell by the file's name.
		flags = append([]string{"-x=mir"}, flags...)
	}
	cmd := exec.CommandContext(ctx, llc, flags...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(run.source), &stdout, &stderr
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	err := cmd.Run()
	result := llcResult{"compiles", stdout.String(), stderr.String()}
	var exit *exec.ExitError
	switch {
	case err == nil:
	case ctx.Err() != nil || !errors.As(err, &exit):
		return result, err
	case exit.Exited() || strings.Contains(result.stderr, "LLVM ERROR: "): // a fatal error aborts
		result.outcome = "fails"
	default:
		result.outcome = "crashes"
	}
	return result, nil
}

// disagreement describes how a Capture departs from llc's result, or is "".
func (want llcResult) disagreement(got *capture.Capture) string {
	outcome := map[capture.Status]string{
		capture.OK: "compiles", capture.InvalidInput: "fails", capture.Failed: "fails", capture.Crashed: "crashes",
	}[got.Status]
	message := ""
	if got.Failure != nil {
		message, _, _ = strings.Cut(got.Failure.Message, "\n")
	}
	switch {
	case outcome != want.outcome:
		return fmt.Sprintf("llc %s: %.300q\nstatus %s: %.300q", want.outcome, want.stderr, got.Status, message)
	case outcome == "fails" && (message == "" || !strings.Contains(withoutNodeNames(want.stderr), withoutNodeNames(message))):
		return fmt.Sprintf("the errors differ\n  llc: %.300q\nprobe: %.300q", want.stderr, message)
	case outcome == "compiles" && got.Asm != want.stdout:
		wantLines, gotLines := strings.SplitAfter(want.stdout, "\n"), strings.SplitAfter(got.Asm, "\n")
		i := 0
		for i < min(len(wantLines), len(gotLines))-1 && wantLines[i] == gotLines[i] {
			i++
		}
		return fmt.Sprintf("the output differs at line %d\n  llc: %.200q\nprobe: %.200q", i+1, wantLines[i], gotLines[i])
	}
	return ""
}

// A release llc names a node by its address, and the probe by its id.
var nodeName = regexp.MustCompile(`\b(0x[0-9a-f]{8,}|t\d+)\b`)

func withoutNodeNames(text string) string { return nodeName.ReplaceAllString(text, "NODE") }

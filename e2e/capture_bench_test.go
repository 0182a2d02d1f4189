package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

// A job is what llc and the server are both given.
type job struct {
	name, source string
	flags        []string
}

func jobOf(name, source string) job {
	return job{name, source, lit.RunLines([]byte(source))[0].Flags}
}

// timeCapture times a request that no cache can answer, until its last byte.
func timeCapture(b *testing.B, s *server, j job) time.Duration {
	b.Helper()
	body, err := json.Marshal(map[string]any{"source": fmt.Sprintf("%s\n; %d\n", j.source, time.Now().UnixNano()), "flags": j.flags})
	if err != nil {
		b.Fatal(err)
	}
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, s.url+"api/capture", bytes.NewReader(body))
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	head, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	_, err = io.Copy(io.Discard, response.Body)
	spent := time.Since(start)
	if err != nil || !bytes.Contains(head, []byte(`"status":"ok"`)) {
		b.Fatalf("%s: %v: %s", j.name, err, head)
	}
	return spent
}

// llcCommand sends all output to the null device, which is the cheapest place for it.
func llcCommand(b *testing.B, llc string, j job, more ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), llc, slices.Concat(j.flags, more)...)
	cmd.Stdin, cmd.Dir = strings.NewReader(j.source), os.TempDir()
	return cmd
}

func timeCommand(b *testing.B, cmd *exec.Cmd) time.Duration {
	b.Helper()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(cmd, err)
	}
	return time.Since(start)
}

// warmServer has started its probe.
func warmServer(b *testing.B) *server {
	b.Helper()
	s := serve(b)
	timeCapture(b, s, jobOf("warm-up", readFile(b, example("fma-f16.ll"))))
	return s
}

func BenchmarkCapture(b *testing.B) {
	s, llc := warmServer(b), llvmProgram(b, "llc")
	for _, row := range []struct {
		job
		peerFlags []string
	}{
		{jobOf("float", readFile(b, example("fdiv-denormals.ll"))), nil},
		{jobOf("64xfloat", wideDivision(b, 64)), []string{"-print-changed=quiet"}},
	} {
		b.Run(row.name, func(b *testing.B) {
			t := timings{}
			for b.Loop() {
				t.add("capture", timeCapture(b, s, row.job))
				t.add("llc", timeCommand(b, llcCommand(b, llc, row.job, row.peerFlags...)))
			}
			t.report(b, "capture", "llc")
		})
	}
}

// litSample returns the first RUN lines that llc compiles, of files in a seeded order.
func litSample(b *testing.B, llc string, size int) (jobs []job) {
	b.Helper()
	var paths []string
	err := filepath.WalkDir("../../shared/llvm-tests/", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".ll" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		b.Skip("LLVM's tests are not in ../shared/llvm-tests")
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(paths)) {
		source := readFile(b, paths[i])
		if runs := lit.RunLines([]byte(source)); len(jobs) < size && len(runs) > 0 && runs[0].Problem == "" {
			if j := (job{filepath.Base(paths[i]), source, runs[0].Flags}); llcCommand(b, llc, j).Run() == nil {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func BenchmarkLitTests(b *testing.B) {
	s, llc, t := warmServer(b), llvmProgram(b, "llc"), timings{}
	jobs := litSample(b, llc, 41)
	for b.Loop() {
		for i, j := range jobs {
			t.add(fmt.Sprint("capture", i), timeCapture(b, s, j))
			t.add(fmt.Sprint("llc", i), timeCommand(b, llcCommand(b, llc, j, "-print-before-all", "-print-after-all")))
		}
	}
	var ratios []float64
	for i := range jobs {
		ratios = append(ratios, t.median(fmt.Sprint("capture", i))/t.median(fmt.Sprint("llc", i)))
	}
	b.Log("the worst is", jobs[slices.Index(ratios, slices.Max(ratios))].name)
	b.ReportMetric(median(ratios), "median/llc")
	b.ReportMetric(slices.Max(ratios), "worst/llc")
}

package layout

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"

	"github.com/goccy/go-graphviz"

	"github.com/isel-explorer/isel-explorer/viz/internal/layout/privatecache"
)

// workerVariable turns any program that imports this package into a worker.
const workerVariable = "ISEL_EXPLORER_LAYOUT_WORKER"

// A worker is the running program started again, so that no host, a test
// binary included, has to ship or wire up a second one.
func init() {
	privatecache.Restore()

	if os.Getenv(workerVariable) == "" {
		return
	}
	if err := work(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "layout worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

type reply struct {
	Plain   []byte
	Problem string
	Heap    uint64
}

// work answers DOT texts with layouts until its input closes.
func work(in io.Reader, out io.Writer) error {
	engine, err := graphviz.New(context.Background())
	if err != nil {
		return err
	}
	// Reading on while Graphviz is busy notices at once that the parent is gone.
	jobs := make(chan string)
	go func() {
		for decoder := gob.NewDecoder(in); ; {
			var dot string
			if decoder.Decode(&dot) != nil {
				os.Exit(0)
			}
			jobs <- dot
		}
	}()
	encoder := gob.NewEncoder(out)
	for {
		var r reply
		if r.Plain, err = plain(engine, <-jobs); err != nil {
			r.Problem = err.Error()
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		r.Heap = memory.HeapInuse
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
}

func plain(engine *graphviz.Graphviz, dot string) ([]byte, error) {
	graph, err := graphviz.ParseBytes([]byte(dot))
	if err != nil {
		return nil, err
	}
	if graph == nil {
		return nil, errors.New("the text holds no graph")
	}
	var out bytes.Buffer
	err = engine.Render(context.Background(), graph, "plain", &out)
	return out.Bytes(), errors.Join(err, graph.Close())
}

// A worker is the parent's end of one process.
type worker struct {
	cmd     *exec.Cmd
	jobs    *gob.Encoder
	replies *gob.Decoder
	gone    chan struct{}
}

func startWorker() (*worker, error) {
	self := "/proc/self/exe" // still this program after a rebuild replaces its file
	if runtime.GOOS != "linux" {
		var err error
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(context.Background(), self)
	cmd.Args = []string{"isel-explorer-layout"}
	cmd.Env = append(os.Environ(), workerVariable+"=1")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting a layout worker: %w", err)
	}
	w := &worker{cmd, gob.NewEncoder(in), gob.NewDecoder(out), make(chan struct{})}
	// Waiting from the start, so that one which dies while idle is no zombie.
	go func() {
		_ = cmd.Wait() // the next question reports its death
		close(w.gone)
	}()
	return w, nil
}

func (w *worker) ask(dot string) (r reply, err error) {
	if w.jobs.Encode(dot) != nil || w.replies.Decode(&r) != nil {
		return r, errors.New("the layout worker died while drawing this graph")
	}
	return r, nil
}

func (w *worker) kill() { _ = w.cmd.Process.Kill() } // fails only if it is dead already

func (w *worker) end() {
	w.kill()
	<-w.gone
}

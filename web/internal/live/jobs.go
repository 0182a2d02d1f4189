package live

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// jobs are a page's compiles. One outlives the update that started it for as long as later updates
// want it too: a click on a stage must not restart a slow compile, nor repeat one that timed out.
// Several can be of one input, each with the stages of other functions.
type jobs struct {
	life     context.Context
	compiler Compiler
	spawn    func(func())
	announce func(progress string)
	rerender func()        // has the page ask again, after its render may have ended
	news     chan struct{} // has an entry once a job has a new result

	mu   sync.Mutex // guards the list, and each job's results and progress
	list []*job     // oldest first
}

type job struct {
	request compiler.Request
	cancel  context.CancelFunc

	progress string
	preview  *capture.Capture // its early result
	isDone   bool
	capture  *capture.Capture
	err      error
	elapsed  time.Duration
}

// keptJobs is how many finished jobs that are no longer wanted stay, if their input still is.
const keptJobs = 2

func newJobs(life context.Context, c Compiler, spawn func(func()), announce func(string), rerender func()) *jobs {
	return &jobs{life: life, compiler: c, spawn: spawn, announce: announce, rerender: rerender, news: make(chan struct{}, 1)}
}

// want starts a job for each request that none serves, cancels all others, and reports whether any is still running.
func (js *jobs) want(requests []compiler.Request) (isRunning bool) {
	js.mu.Lock()
	defer js.mu.Unlock()
	var wanted []*job
	for _, r := range requests {
		i := slices.IndexFunc(js.list, func(j *job) bool { return j.isDone && j.serves(r) })
		if i < 0 {
			i = slices.IndexFunc(js.list, func(j *job) bool { return j.serves(r) })
		}
		if i < 0 {
			i, js.list = len(js.list), append(js.list, js.start(r))
		}
		wanted, isRunning = append(wanted, js.list[i]), isRunning || !js.list[i].isDone
	}
	spare := 0
	for _, j := range slices.Backward(js.list) {
		isOfWantedInput := slices.ContainsFunc(requests, func(r compiler.Request) bool { return sameInput(r, j.request) })
		if j.isDone && isOfWantedInput && spare < keptJobs && !slices.Contains(wanted, j) {
			wanted, spare = append(wanted, j), spare+1
		}
	}
	js.drop(func(j *job) bool { return !slices.Contains(wanted, j) })
	return isRunning
}

// forget drops the jobs that ended in an error, which are worth another try, or else all.
func (js *jobs) forget(all bool) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.drop(func(j *job) bool { return all || j.err != nil })
}

func (js *jobs) drop(isUnwanted func(*job) bool) {
	before := js.progress()
	js.list = slices.DeleteFunc(js.list, func(j *job) bool {
		if isUnwanted(j) {
			j.cancel()
			return true
		}
		return false
	})
	js.announceChange(before)
}

// of returns the jobs of an input as they are now, oldest first.
func (js *jobs) of(input compiler.Request) (found []job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range js.list {
		if sameInput(j.request, input) {
			found = append(found, *j)
		}
	}
	return found
}

func (j *job) serves(r compiler.Request) bool {
	asked := j.request
	switch {
	case !sameInput(asked, r):
		return false
	case !j.isDone:
		return asked.Wanted.Equal(r.Wanted) && (asked.Detailed || !r.Detailed)
	case j.err != nil, j.capture.PassedLimit():
		return true // asking for more would not help
	}
	return j.capture.Holds(r.Wanted, r.Detailed) || asked.Wanted.Equal(r.Wanted) && asked.Detailed == r.Detailed
}

func sameInput(a, b compiler.Request) bool {
	return a.LLVM == b.LLVM && slices.Equal(a.Flags, b.Flags) && reflect.DeepEqual(a.Through, b.Through) && bytes.Equal(a.Source, b.Source)
}

func (js *jobs) start(r compiler.Request) *job {
	ctx, cancel := context.WithCancel(js.life)
	j := &job{request: r, cancel: cancel}
	r.Progress = func(message string) { js.update(func() { j.progress = message }) }
	if r.Preview != nil {
		r.Preview = &compiler.Preview{Function: r.Preview.Function, Stage: r.Preview.Stage, Show: func(c *capture.Capture) {
			js.update(func() { j.preview = c })
			js.notify()
		}}
	}
	js.spawn(func() {
		if c := js.run(ctx, j, r); c != nil && c.NamesPending {
			js.awaitNames(ctx, j)
		}
	})
	return j
}

func (js *jobs) run(ctx context.Context, j *job, r compiler.Request) (c *capture.Capture) {
	start := time.Now()
	err := errors.New("the explorer failed on this input") // if it panics
	defer js.notify()
	defer js.update(func() {
		j.isDone, j.capture, j.err, j.elapsed, j.preview, j.progress = true, c, err, time.Since(start), nil, ""
	})
	c, err = js.captureInTurn(ctx, r)
	return c
}

// awaitNames replaces a job's result once TableGen has run. Until then the page works without names.
func (js *jobs) awaitNames(ctx context.Context, j *job) {
	r := j.request
	r.NamesLater, r.Preview, r.Progress = false, nil, func(string) {}
	if named, err := js.captureInTurn(ctx, r); err == nil {
		js.update(func() { j.capture = named })
		js.rerender()
	}
}

// update changes a job, and announces what that does to the line of progress.
func (js *jobs) update(change func()) {
	js.mu.Lock()
	defer js.mu.Unlock()
	before := js.progress()
	change()
	js.announceChange(before)
}

// progress is that of the oldest job that has some.
func (js *jobs) progress() string {
	if i := slices.IndexFunc(js.list, func(j *job) bool { return j.progress != "" }); i >= 0 {
		return js.list[i].progress
	}
	return ""
}

func (js *jobs) announceChange(before string) {
	if now := js.progress(); now != before {
		js.announce(now)
	}
}

func (js *jobs) notify() {
	select {
	case js.news <- struct{}{}:
	default:
	}
}

const busyPause = 500 * time.Millisecond

// captureInTurn waits out a full queue, which a page cannot do anything else about.
func (js *jobs) captureInTurn(ctx context.Context, r compiler.Request) (*capture.Capture, error) {
	for {
		c, err := js.compiler.Capture(ctx, r)
		if !errors.Is(err, compiler.ErrBusy) {
			return c, err
		}
		r.Progress("The server is busy. Waiting for a turn…")
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(busyPause):
		}
	}
}

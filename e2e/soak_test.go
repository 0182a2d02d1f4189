package e2e

import (
	"encoding/json"
	"flag"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

var fullSoak = flag.Bool("soak.full", false, "soak with 50 clients and 4,000 edits, and judge the memory")

type soakHealth struct {
	Status               string
	Goroutines, Sessions int
}

// A soak is one server under load. docs/internals/soak.md describes it.
type soak struct {
	t      *testing.T
	server *server

	mu      sync.Mutex
	endings map[string]int
	waits   []time.Duration

	// Only the test's own goroutine uses these.
	kills  map[string]int
	seen   map[process]bool
	memory []int // in MB, over time
}

func TestSoak(t *testing.T) {
	clients, edits, killEvery := 4, 10, 2
	if *fullSoak {
		clients, edits, killEvery = 50, 80, 10
	}
	s := &soak{t: t, server: serve(t, "-llvm", "22"), endings: map[string]int{}, kills: map[string]int{}, seen: map[process]bool{}}
	s.works()
	before := s.idle(1 << 30)

	var load sync.WaitGroup
	start := time.Now()
	for id := range clients {
		load.Go(func() { s.runClient(id, edits) })
	}
	done := make(chan struct{})
	go func() { load.Wait(); close(done) }()
	s.watchAndKill(done, killEvery)
	elapsed := time.Since(start)

	s.works()
	// Each further layout worker has a goroutine, and a kept connection more or less accounts for the margin.
	further := max(len(descendants(s.server.cmd.Process.Pid)[layoutWorker])-1, 0)
	after := s.idle(before.Goroutines + further + 2)
	left := descendants(s.server.cmd.Process.Pid)
	if len(left[probeChild]) > 0 || len(left[probeServer]) != 1 || len(left[layoutWorker]) > 4 {
		t.Errorf("the idle server has the processes %v", left)
	}
	if *fullSoak {
		time.Sleep(5 * time.Second) // in which a quiet server gives memory back
	}
	s.sample()
	s.stopsClean()
	if t.Failed() {
		return
	}

	t.Logf("%d clients, %d edits in %v; an edit took %v at the median and %v at most", clients, len(s.waits), elapsed.Round(time.Second), median(s.waits), slices.Max(s.waits))
	t.Logf("endings: %v; killed: %v; goroutines: %d before, %d after", s.endings, s.kills, before.Goroutines, after.Goroutines)
	// A killed probe server takes its compiles with it, but they are tried again.
	if s.endings[lostCompile] > s.kills[probeChild]+s.kills[probeServer] || s.endings[lostLayout] > s.kills[layoutWorker] {
		t.Error("more edits were lost than workers were killed")
	}
	if s.endings[drawn] == 0 || s.endings[crashed] == 0 || len(s.kills) == 0 {
		t.Error("the soak needs good edits, crashes and kills")
	}
	if *fullSoak {
		s.judgeMemory()
	}
}

func (s *soak) runClient(id, edits int) {
	c, err := dialSoakClient(s.t.Context(), s.server.addr(), id)
	if err != nil {
		s.t.Errorf("client %d: %v", id, err)
		return
	}
	defer c.conn.Close()
	for n := range edits {
		start := time.Now()
		ending, err := c.edit(n)
		if err != nil {
			s.t.Errorf("client %d, edit %d: %v", id, n, err)
			return
		}
		s.mu.Lock()
		s.endings[ending]++
		s.waits = append(s.waits, time.Since(start).Round(time.Millisecond))
		s.mu.Unlock()
	}
}

// works requires that a new client gets a picture.
func (s *soak) works() {
	c, err := dialSoakClient(s.t.Context(), s.server.addr(), 99)
	if err != nil {
		s.t.Fatal(err)
	}
	defer c.conn.Close()
	if ending, err := c.edit(len(s.waits) / 10 * 10); ending != drawn || err != nil {
		s.t.Fatalf("with no load and no kills, an edit is %s: %v", ending, err)
	}
}

// watchAndKill samples ten times a second, and after every few samples kills a worker of each kind in turn.
func (s *soak) watchAndKill(done <-chan struct{}, killEvery int) {
	kinds, turn := []string{probeChild, layoutWorker, probeServer}, 0
	for tick := 0; ; tick++ {
		select {
		case <-done:
			return
		case <-time.After(100 * time.Millisecond):
		}
		s.sample()
		if tick%killEvery != 0 {
			continue
		}
		kind := kinds[turn%len(kinds)]
		if slices.ContainsFunc(descendants(s.server.cmd.Process.Pid)[kind], process.kill) {
			s.kills[kind]++
		}
		turn++
	}
}

func (s *soak) sample() {
	total := pssKB(s.server.cmd.Process.Pid)
	for _, processes := range descendants(s.server.cmd.Process.Pid) {
		for _, p := range processes {
			s.seen[p] = true
			total += pssKB(p.pid)
		}
	}
	s.memory = append(s.memory, total>>10)
}

// idle waits until the server has no session, and at most so many goroutines.
func (s *soak) idle(goroutines int) (h soakHealth) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(s.server.url + "healthz")
		if err != nil {
			s.t.Fatal(err)
		}
		err = json.NewDecoder(response.Body).Decode(&h)
		response.Body.Close()
		if err != nil {
			s.t.Errorf("/healthz: %s: %v", response.Status, err)
			return h
		}
		if h.Sessions == 0 && h.Goroutines > 0 && h.Goroutines <= goroutines {
			return h
		}
	}
	s.t.Errorf("the idle server has %+v, want no session and at most %d goroutines", h, goroutines)
	return h
}

func (s *soak) stopsClean() {
	if err := s.server.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = s.server.cmd.Process.Kill() }).Stop()
	if err := s.server.cmd.Wait(); err != nil {
		s.t.Errorf("after SIGTERM: %v", err)
	}
	for p := range s.seen {
		if p.running() {
			s.t.Errorf("process %d outlived the server", p.pid)
		}
	}
}

// judgeMemory takes the first half of the run as the time in which the caches fill.
func (s *soak) judgeMemory() {
	var medians [4]int
	for i := range medians {
		medians[i] = median(s.memory[i*len(s.memory)/4 : (i+1)*len(s.memory)/4])
	}
	peak := slices.Max(s.memory)
	s.t.Logf("PSS in MB: the median of each quarter %v, the peak %d, at rest %d", medians, peak, s.memory[len(s.memory)-1])
	if peak >= 1000 || medians[0] == 0 || medians[3] > medians[2]*11/10 {
		s.t.Error("the memory must stay under 1 GB, and grow by at most 10% from the third quarter to the fourth")
	}
}

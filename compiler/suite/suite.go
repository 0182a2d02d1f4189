package suite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/lit"
)

// Options say what a Suite compares.
type Options struct {
	A, B  Side
	Shard Shard
	// CacheDir keeps results from one run to the next. With "", none are kept.
	CacheDir string
}

// A Suite is the Results of compiling tests.
type Suite struct {
	compiler   *compiler.Compiler
	sides      [2]Side
	identities [2]string // of the sides' LLVMs
	header     Header
	tests      []Test
	runCounts  []int // for each test
	store      *store

	compiles [2]atomic.Int64
}

// ErrRebuilt ends a run whose results would be of two builds of one LLVM.
var ErrRebuilt = errors.New("LLVM was rebuilt during the run; run it again")

// New counts the RUN lines of tests, which are sorted by name, and waits until both LLVMs can run.
func New(ctx context.Context, c *compiler.Compiler, tests []Test, o Options) (*Suite, error) {
	s := &Suite{compiler: c, sides: [2]Side{o.A, o.B}, tests: tests, header: Header{Shard: o.Shard, Folder: commonFolder(tests)}}
	sum, index := sha256.New(), 0
	for _, test := range tests {
		source, err := test.Read()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		count := len(lit.RunLines(source))
		if count == 0 && (test.isNamed || !bytes.Contains(source, []byte("RUN:"))) {
			count = 1
		}
		s.runCounts = append(s.runCounts, count)
		fmt.Fprintf(sum, "%q %x\n", test.Name, sha256.Sum256(source))
		for range count {
			if o.Shard.has(index) {
				s.header.Total++
			}
			index++
		}
	}
	s.header.Tests = fmt.Sprintf("%.8x", sum.Sum(nil))

	var err error
	for i, described := range []*Side{&s.header.A, &s.header.B} {
		if s.identities[i], err = c.Identity(ctx, s.sides[i].LLVM); err != nil {
			return nil, err
		}
		llvm, _ := c.Toolchain(s.sides[i].LLVM) // Identity has found it.
		// Reports travel, so they leave out the local folders of clang's -I.
		withoutFolders, err := compiler.Request{Flags: s.sides[i].Flags}.ForFile("-")
		if err != nil {
			return nil, err
		}
		*described = Side{llvm.Version, append([]string{}, withoutFolders.Flags...)}
	}
	s.store, err = openStore(o.CacheDir)
	return s, err
}

// Header says what the Suite compares.
func (s *Suite) Header() Header { return s.header }

// Compiles returns how often each side's LLVM has run so far. What the cache held is not counted.
func (s *Suite) Compiles() (a, b int) { return int(s.compiles[0].Load()), int(s.compiles[1].Load()) }

// lookAhead is how many runs may end while an earlier one is still compiling.
const lookAhead = 512

// workers is how many RUN lines are under way at once.
func workers() int { return runtime.GOMAXPROCS(0) }

// Each compares the shard's RUN lines on every core.
func (s *Suite) Each(ctx context.Context, do func(*Run) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 + workers())
	pending := make(chan chan *Run, lookAhead)
	group.Go(func() error {
		for result := range pending {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case run := <-result:
				if err := do(run); err != nil {
					return err
				}
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(pending)
		return s.eachLine(func(l line) error {
			result := make(chan *Run, 1)
			select {
			case <-ctx.Done():
				return ctx.Err()
			case pending <- result:
			}
			group.Go(func() error {
				run, err := s.run(ctx, l)
				if err == nil {
					result <- run
				}
				return err
			})
			return ctx.Err()
		})
	})
	return group.Wait()
}

// A line is a RUN line with the text of its file.
type line struct {
	Place
	source []byte
	path   string // as in Test
}

func (s *Suite) eachLine(do func(line) error) (err error) {
	index := 0
	for i, test := range s.tests {
		var source []byte
		for run := 1; run <= s.runCounts[i]; run, index = run+1, index+1 {
			if !s.header.Shard.has(index) {
				continue
			}
			if source == nil {
				if source, err = test.Read(); err != nil {
					return err
				}
			}
			if err := do(line{Place{test.Name, run}, source, test.path}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Open returns the text of one of the Suite's tests, and a RUN line of it as each side has it. It reads no other test.
// From then on, any request to the Compiler may include the local headers that this test does.
func (s *Suite) Open(ctx context.Context, place Place) (source []byte, lines [2]lit.RunLine, err error) {
	l, err := s.lineAt(place)
	if err != nil {
		return nil, lines, err
	}
	p, err := s.pair(l)
	if err != nil {
		return nil, lines, &compiler.RefusedError{Reason: err.Error()}
	}
	for i := range lines {
		lines[i] = p.lines[i]
		lines[i].Flags = p.requests[i].Flags
	}
	return l.source, lines, s.compiler.ShareHeaders(ctx, p.requests[1])
}

func (s *Suite) lineAt(p Place) (line, error) {
	i, found := slices.BinarySearchFunc(s.tests, p.File, func(t Test, name string) int { return strings.Compare(t.Name, name) })
	if !found || p.Run < 1 || p.Run > s.runCounts[i] {
		return line{}, &compiler.RefusedError{Reason: fmt.Sprintf("the suite has no RUN line %d of %q", p.Run, s.header.ShortName(p.File))}
	}
	source, err := s.tests[i].Read()
	return line{p, source, s.tests[i].path}, err
}

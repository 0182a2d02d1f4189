package tablegen

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// format is raised whenever what a Store keeps, or how that is made, changes.
const format = 2

// A Store makes each table of names once, in the background, and keeps it in memory and in a folder.
// It is safe for concurrent use.
type Store struct {
	dir      string
	progress func(message string)
	life     context.Context
	end      context.CancelFunc
	work     sync.WaitGroup

	mu     sync.Mutex
	latest map[string]*making // by its file
}

// NewStore returns a Store that keeps its files in dir. Progress is told what is being made, and "" after that.
func NewStore(dir string, progress func(message string)) *Store {
	life, end := context.WithCancel(context.Background())
	return &Store{dir: dir, progress: progress, life: life, end: end, latest: map[string]*making{}}
}

// Close ends the runs of TableGen that are under way.
func (s *Store) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

// A Making is a table of names that may not be ready yet.
type Making[V any] struct{ *making }

type making struct {
	key    string // of all that the table is made from
	cancel context.CancelFunc
	slow   chan struct{} // closed once TableGen has to run
	done   chan struct{}
	value  any
	err    error
	retry  time.Time // after a failure that may not be the sources' fault
}

// ErrPending says that TableGen is still at work.
var ErrPending = errors.New("the names are being made")

// ErrOutdated ends a making whose sources or library have changed. Asking again starts another.
var ErrOutdated = errors.New("they changed while TableGen read them")

// Wait returns the table. An impatient caller waits for the cache, and gets ErrPending in place of waiting for TableGen.
// Any error but that and the context's is a clause on what is wrong with the sources, and holds no path outside them.
func (m *Making[V]) Wait(ctx context.Context, isPatient bool) (*V, error) {
	slow := m.slow
	if isPatient {
		slow = nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-slow:
	case <-m.done:
	}
	if !m.isDone() {
		return nil, ErrPending
	}
	value, _ := m.value.(*V)
	return value, m.err
}

func (m *making) isDone() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}

// An entry is the content of a Store's file. Sources that do not match are remembered too, since finding that out is as slow.
type entry[V any] struct {
	Key     string
	Value   *V
	Problem string
}

type maker[V any] func(ctx context.Context, progress func(what string)) (*V, error)

func start[V any](s *Store, t Target, kind string, table []byte, produce maker[V]) *Making[V] {
	stamp := t.stamp()
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, format, stamp, fileState(t.TableGen), fileState(t.builtMatcher()), sha256.Sum256(table))))
	file := filepath.Join(s.dir, fmt.Sprintf("%s-%s-%.4x", t.Name, kind, sha256.Sum256([]byte(t.Prefix+"\n"+t.sources.Dir))))

	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.latest[file]; old != nil {
		if old.key == key && (!old.isDone() || old.retry.IsZero() || time.Now().Before(old.retry)) {
			return &Making[V]{old}
		}
		old.cancel()
	}
	ctx, cancel := context.WithCancel(s.life)
	m := &making{key: key, cancel: cancel, slow: make(chan struct{}), done: make(chan struct{})}
	s.latest[file] = m
	if table == nil || ctx.Err() != nil {
		m.err = errors.New("the library's tables, to check them against, were not found")
		close(m.done)
		return &Making[V]{m}
	}
	s.work.Go(func() {
		defer close(m.done)
		m.value, m.err = obtain(ctx, s, m, file, func(ctx context.Context, progress func(string)) (*V, error) {
			value, err := produce(ctx, progress)
			if ctx.Err() != nil || t.stamp() != stamp {
				return nil, ErrOutdated
			}
			return value, err
		})
	})
	return &Making[V]{m}
}

// obtain reads an entry, or makes and writes it. One TableGen runs at a time among all processes, since each can take over a gigabyte.
func obtain[V any](ctx context.Context, s *Store, m *making, file string, produce maker[V]) (*V, error) {
	if e := readEntry[V](file, m.key); e != nil {
		return e.result()
	}
	close(m.slow)
	defer s.progress("")
	// Where the folder cannot be written, the names last only as long as the process.
	_ = os.MkdirAll(s.dir, 0o700)
	lock := flock.New(filepath.Join(s.dir, "lock"))
	defer lock.Close()
	if isLocked, err := lock.TryLock(); err == nil && !isLocked {
		s.progress("waiting for another run of TableGen")
		_, _ = lock.TryLockContext(ctx, 100*time.Millisecond)
		if e := readEntry[V](file, m.key); e != nil {
			return e.result()
		}
	}
	value, err := produce(ctx, func(what string) { s.progress("running TableGen, once, for " + what) })
	e := entry[V]{Key: m.key, Value: value}
	if errors.Is(err, errMismatch) || errors.Is(err, errRejected) {
		e.Problem = err.Error()
	} else if errors.Is(err, ErrOutdated) {
		m.retry = time.Now()
		return nil, err
	} else if err != nil {
		m.retry = time.Now().Add(time.Minute)
		return nil, err
	}
	if out, err := os.Create(file + ".new"); err == nil {
		if errors.Join(gob.NewEncoder(out).Encode(e), out.Close()) == nil {
			_ = os.Rename(out.Name(), file)
		}
	}
	return e.result()
}

// readEntry returns nil unless the file is whole and has that key.
func readEntry[V any](file, key string) *entry[V] {
	in, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer in.Close()
	var e entry[V]
	if gob.NewDecoder(in).Decode(&e) != nil || e.Key != key {
		return nil
	}
	return &e
}

func (e *entry[V]) result() (*V, error) {
	if e.Problem != "" {
		return nil, errors.New(e.Problem)
	} else if e.Value == nil { // gob leaves out an empty one
		return new(V), nil
	}
	return e.Value, nil
}

package links

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// ErrQuota says that the links fill the room they were given.
var ErrQuota = errors.New("this server's room for links is full: its host can raise -quota or delete old links")

const (
	unfinishedPrefix = ".unfinished-"
	// A file still unfinished after this long was left by a server that died.
	abandonedAfter = time.Hour
	// Other servers write to the folder too, so its size is measured again this often.
	measureEvery = 10 * time.Second
)

type quota struct {
	limit int64

	mu       sync.Mutex
	used     int64
	measured time.Time
}

// reserve takes room in dir for a file of that size.
func (q *quota) reserve(dir string, size int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.measured) > measureEvery {
		q.used, q.measured = measure(dir), time.Now()
	}
	if q.used+size > q.limit {
		return ErrQuota
	}
	q.used += size
	return nil
}

// measure adds up the files, and clears away abandoned ones.
func measure(dir string) (size int64) {
	entries, _ := os.ReadDir(dir) // if it cannot be read, the write says why
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue // renamed or deleted since
		}
		abandoned := strings.HasPrefix(entry.Name(), unfinishedPrefix) && time.Since(info.ModTime()) > abandonedAfter
		if !abandoned || os.Remove(filepath.Join(dir, entry.Name())) != nil {
			size += info.Size()
		}
	}
	return size
}

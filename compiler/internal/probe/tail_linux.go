package probe

import (
	"io"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// countSize is the size of the count that a report's file starts with, as in src/Report.cpp.
const countSize = 8

// A tail reads a report while the child writes it, and frees what it has read.
// A read that finds nothing new waits a moment and returns no bytes.
type tail struct {
	file     *os.File
	count    []byte // shared with the child
	capacity int64
	ended    chan struct{} // to be closed once the child has
	read     int64
	isWhole  bool
	pause    *time.Timer
}

func newTail(file *os.File, capacity int64) (*tail, error) {
	if err := file.Truncate(countSize + capacity); err != nil {
		return nil, err
	}
	count, err := unix.Mmap(int(file.Fd()), 0, countSize, unix.PROT_READ, unix.MAP_SHARED)
	return &tail{file: file, count: count, capacity: capacity, ended: make(chan struct{}), pause: time.NewTimer(0)}, err
}

func (t *tail) close() { _ = unix.Munmap(t.count) } // fails only for what is not mapped

func (t *tail) Read(buffer []byte) (int, error) {
	written := int64(min(atomic.LoadUint64((*uint64)(unsafe.Pointer(&t.count[0]))), uint64(t.capacity)))
	if written > t.read {
		n, err := t.file.ReadAt(buffer[:min(int64(len(buffer)), written-t.read)], countSize+t.read)
		t.advance(int64(n))
		return n, err
	}
	if t.isWhole {
		return 0, io.EOF
	}
	t.pause.Reset(2 * time.Millisecond)
	select {
	case <-t.ended:
		t.isWhole = true
	case <-t.pause.C:
	}
	return 0, nil
}

func (t *tail) advance(n int64) {
	const step = 256 << 10
	// The first step stays, because it holds the count.
	if t.read += n; t.read%step < n && t.read >= 2*step {
		_ = unix.Fallocate(int(t.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, step, t.read/step*step-step) // or else it goes with the file
	}
}

package probe

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isel-explorer/isel-explorer/compiler/internal/probe/assemble"
	"github.com/isel-explorer/isel-explorer/compiler/internal/sandbox"
	"github.com/isel-explorer/isel-explorer/compiler/internal/symbols"
)

// A server is a running probe, which forks a child for each job.
type server struct {
	process *sandbox.Cmd
	silence time.Duration // after which it counts as hung
	control *net.UnixConn
	symbols *symbols.Table
	stopped sync.Once
}

// startServer is the only place that starts LLVM.
func startServer(ctx context.Context, path string) (*server, error) {
	program, err := sandbox.Find(ctx, path)
	if err != nil {
		return nil, err
	}
	control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	// The server ends when its socket closes, and each child sets its own limits.
	process := program.Command(context.WithoutCancel(ctx), sandbox.Policy{Forks: true})
	process.Stdin = theirs
	if err := process.Start(); err != nil {
		control.Close()
		return nil, err
	}
	s := &server{process: process, silence: 5 * time.Second, control: control}
	if s.symbols, err = symbols.Open(path); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

// stop ends the server, whose children die with it.
func (s *server) stop() {
	s.stopped.Do(func() {
		s.control.Close()
		_ = s.process.Process.Kill() // It may have ended already.
		_ = s.process.Wait()
	})
}

// The files of a job, in the order of Server.cpp's Slot.
const (
	sourceFile = iota
	stdoutFile
	stderrFile
	reportFile
	requestFile
	fileCount
)

// run gives a job files in memory and not pipes, so that the child never waits
// for a reader, and a limit on file size bounds its output.
func (s *server) run(ctx context.Context, c child) (*assemble.Exit, error) {
	var files [fileCount]*os.File
	var descriptors []int
	for i, content := range [fileCount][]byte{sourceFile: c.source, requestFile: c.request} {
		descriptor, err := unix.MemfdCreate("probe", unix.MFD_CLOEXEC)
		if err != nil {
			return nil, fmt.Errorf("making the probe's files: %w", err)
		}
		files[i] = os.NewFile(uintptr(descriptor), "probe")
		defer files[i].Close()
		if _, err := files[i].WriteAt(content, 0); err != nil {
			return nil, err
		}
		descriptors = append(descriptors, descriptor)
	}
	report, err := newTail(files[reportFile], c.limits.Output)
	if err != nil {
		return nil, fmt.Errorf("making the probe's files: %w", err)
	}
	defer report.close()
	status, theirs, err := socketPair(unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer status.Close()
	_ = s.control.SetWriteDeadline(time.Now().Add(s.silence)) // If it is closed, the write says so.
	_, _, err = s.control.WriteMsgUnix([]byte{0}, unix.UnixRights(append(descriptors, int(theirs.Fd()))...), nil)
	theirs.Close()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errServerDied, err)
	}

	limited, kill := context.WithTimeout(ctx, c.limits.Time)
	defer kill()
	var following sync.WaitGroup
	following.Go(func() {
		if !c.follow(report, files[stdoutFile]) {
			kill()
		}
	})
	exit, err := s.await(ctx, limited, status)
	close(report.ended)
	following.Wait()
	if err != nil {
		return nil, err
	}
	var err1, err2 error
	exit.Stdout, err1 = contents(files[stdoutFile])
	exit.Stderr, err2 = contents(files[stderrFile])
	return exit, errors.Join(err1, err2)
}

// await waits for a child to end, and has the server kill it once limited is done.
func (s *server) await(ctx, limited context.Context, status *net.UnixConn) (*assemble.Exit, error) {
	stop := context.AfterFunc(limited, func() { _ = status.CloseWrite() })
	defer stop()

	const stillRunning = ^unix.WaitStatus(0)
	ended, err := stillRunning, error(nil)
	for ended == stillRunning && err == nil {
		err = errors.Join(status.SetReadDeadline(time.Now().Add(s.silence)), binary.Read(status, binary.NativeEndian, &ended))
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, errServerDied
	case ended.Signal() == unix.SIGKILL && limited.Err() == nil:
		return nil, errChildKilled
	case ended.Exited():
		return &assemble.Exit{Code: ended.ExitStatus()}, nil
	}
	signal := ended.Signal()
	return &assemble.Exit{
		Signal:         signal,
		SignalName:     unix.SignalName(signal),
		TimedOut:       signal == unix.SIGKILL || signal == unix.SIGPROF,
		OutputTooLarge: signal == unix.SIGXFSZ,
	}, nil
}

func socketPair(kind int) (*net.UnixConn, *os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("making the probe's socket: %w", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "probe"), os.NewFile(uintptr(pair[1]), "probe")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

func contents(f *os.File) (string, error) {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(size))
	_, err = io.Copy(&text, io.NewSectionReader(f, 0, size))
	return text.String(), err
}

package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// startConfined forks from a thread that has given up its rights, which costs
// far less than a helper process. The kernel kills the child when that thread
// ends, so it stays until Wait.
func (c *Cmd) startConfined() error {
	// Ctrl-C is for the explorer, which ends its children itself.
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: unix.SIGKILL}
	if c.policy.Helper != nil {
		c.Cancel = func() error { return unix.Kill(-c.Process.Pid, unix.SIGKILL) } // and so its helpers
	}
	started, ended := make(chan error), make(chan struct{})
	c.release = sync.OnceFunc(func() { close(ended) })
	go onDisposableThread(func() {
		err := c.restrictThread()
		if err != nil {
			err = fmt.Errorf("making the sandbox: %w", err)
		} else {
			err = c.Cmd.Start()
		}
		started <- err
		if err == nil {
			<-ended
		}
	})
	return <-started
}

// onDisposableThread must be all that its goroutine does: Go destroys a thread
// that is left locked. The main thread it cannot destroy, so that one is held
// while another is found.
func onDisposableThread(work func()) {
	runtime.LockOSThread()
	if unix.Gettid() != unix.Getpid() {
		work()
		return
	}
	defer runtime.UnlockOSThread()
	found := make(chan struct{})
	go onDisposableThread(func() {
		close(found)
		work()
	})
	<-found
}

func (c *Cmd) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return errors.Join(c.restrictFiles(), restrictSystemCalls())
}

func (c *Cmd) limit() error {
	// Linux hands a core to a crash reporter whatever the limit, unless it is 1.
	limits := map[int]int64{unix.RLIMIT_CORE: 1}
	if c.policy.Memory > 0 {
		limits[unix.RLIMIT_DATA] = c.policy.Memory
	}
	if c.policy.FileSize > 0 {
		limits[unix.RLIMIT_FSIZE] = c.policy.FileSize
	}
	if !c.policy.Forks {
		limits[unix.RLIMIT_NPROC] = 0
	}
	if c.lowPriority {
		_ = unix.Setpriority(unix.PRIO_PROCESS, c.Process.Pid, 19) // It may have ended already.
	}
	for resource, most := range limits {
		var limit unix.Rlimit
		err := unix.Prlimit(c.Process.Pid, resource, nil, &limit)
		if err == nil {
			limit.Max = min(limit.Max, uint64(most))
			limit.Cur = limit.Max
			err = unix.Prlimit(c.Process.Pid, resource, &limit, nil)
		}
		if err != nil && !errors.Is(err, unix.ESRCH) {
			return fmt.Errorf("limiting %s: %w", c.Path, err)
		}
	}
	return nil
}

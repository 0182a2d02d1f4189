package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A process is told from a later one of the same id by when it started.
type process struct {
	pid     int
	started string
}

// inspect reads /proc/PID/stat. It fails for a process that is gone.
func inspect(pid int) (p process, parent int, zombie, ok bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) < 20 {
		return p, 0, false, false
	}
	parent, _ = strconv.Atoi(fields[1])
	return process{pid, fields[19]}, parent, fields[0] == "Z", true
}

func (p process) running() bool {
	now, _, zombie, ok := inspect(p.pid)
	return ok && now == p && !zombie
}

// kill holds the process before it checks it, so the signal cannot reach another of the same id.
func (p process) kill() bool {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return false
	}
	defer func() { _ = handle.Release() }()
	return p.running() && handle.Kill() == nil
}

// The kinds of a server's descendants.
const (
	layoutWorker = "layout worker"
	probeServer  = "probe server"
	probeChild   = "compile"
)

// descendants returns all that a server has started and that is not yet reaped, by kind.
func descendants(server int) map[string][]process {
	children := map[int][]process{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if p, parent, _, ok := inspect(pid); ok {
			children[parent] = append(children[parent], p)
		}
	}
	found := map[string][]process{}
	for _, child := range children[server] {
		kind := probeServer
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child.pid)); bytes.HasPrefix(name, []byte("isel-explorer-layout")) {
			kind = layoutWorker
		}
		found[kind] = append(found[kind], child)
		found[probeChild] = append(found[probeChild], children[child.pid]...)
	}
	return found
}

// pssKB is a process's memory, with each shared page divided among its users. It is 0 once the process is gone.
func pssKB(pid int) (size int) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	_, _ = fmt.Sscan(rest, &size)
	return size
}

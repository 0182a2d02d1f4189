package sandbox

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// deniedCalls are the ways out that Landlock leaves open.
var deniedCalls = []uint32{
	// Sockets of any kind.
	unix.SYS_SOCKET, unix.SYS_SOCKETPAIR, unix.SYS_IO_URING_SETUP,
	// The explorer's memory, through the thread that shares the sandbox.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_PERF_EVENT_OPEN,
	// Programs that have no path.
	unix.SYS_MEMFD_CREATE, unix.SYS_BPF,
	// The user's keys, and namespaces.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_UNSHARE, unix.SYS_SETNS,
}

var auditArchitectures = map[string]uint32{
	"amd64":   unix.AUDIT_ARCH_X86_64,
	"arm64":   unix.AUDIT_ARCH_AARCH64,
	"riscv64": unix.AUDIT_ARCH_RISCV64,
}

// seccompProblem returns nil if filters can be installed. Asked to install none, such a kernel faults on the address.
var seccompProblem = sync.OnceValue(func() error {
	if _, known := auditArchitectures[runtime.GOARCH]; !known {
		return fmt.Errorf("the explorer has no filter for %s", runtime.GOARCH)
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, 0); errno != unix.EFAULT {
		return errno
	}
	return nil
})

// restrictSystemCalls confines the calling thread alone, if the kernel can.
func restrictSystemCalls() error {
	if seccompProblem() != nil {
		return nil // Missing reports it.
	}
	architecture := auditArchitectures[runtime.GOARCH]
	const (
		load, equal, atLeast = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE

		numberOffset, architectureOffset = 0, 4
		firstX32Call                     = 1 << 30
	)
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	filter := []unix.SockFilter{
		{Code: load, K: architectureOffset}, {Code: equal, K: architecture, Jt: 1}, deny,
		{Code: load, K: numberOffset}, {Code: atLeast, K: firstX32Call, Jf: 1}, deny,
	}
	for _, call := range deniedCalls {
		filter = append(filter, unix.SockFilter{Code: equal, K: call, Jf: 1}, deny)
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

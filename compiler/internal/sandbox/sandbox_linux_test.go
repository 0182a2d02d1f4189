package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The test binary is also the confined program: `TEST act ACTION ARGS...`.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "act" {
		os.Exit(m.Run())
	}
	if err := act(os.Args[2], os.Args[3:]); err != nil {
		fmt.Print(err)
	} else {
		fmt.Print("done")
	}
}

func act(action string, args []string) (err error) {
	switch action {
	case "read":
		_, err = os.ReadFile(args[0])
	case "list":
		_, err = os.ReadDir(args[0])
	case "write":
		err = os.WriteFile(args[0], []byte("new"), 0o600)
	case "run":
		err = exec.Command(args[0]).Run()
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "without-seccomp":
		if err := hideSeccomp(); err != nil {
			return err
		}
		program, err := Find(context.Background(), args[0])
		if err != nil {
			return err
		}
		fmt.Print(Missing(), ": ")
		return program.Command(context.Background(), Policy{}).Run()
	case "parent":
		program, err := Find(context.Background(), args[0])
		if err != nil {
			return err
		}
		cmd := program.Command(context.Background(), Policy{}, "600")
		if err := cmd.Start(); err != nil {
			return err
		}
		fmt.Println(cmd.Process.Pid)
		return cmd.Wait()
	}
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func confined(t *testing.T, policy Policy, stdin, name string, args ...string) (string, error) {
	t.Helper()
	if why := Missing(); why != "" {
		t.Skip(why)
	}
	cmd := must(Find(t.Context(), name)).Command(t.Context(), policy, args...)
	var out strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &out
	err := cmd.Run()
	return out.String(), err
}

func TestNothingOutsideIsOpen(t *testing.T) {
	outside := t.TempDir()
	private, other := filepath.Join(outside, "private"), filepath.Join(outside, "true")
	if err := errors.Join(
		os.WriteFile(private, nil, 0o600),
		os.WriteFile(other, must(os.ReadFile(must(exec.LookPath("true")))), 0o700),
	); err != nil {
		t.Fatal(err)
	}
	tcp, udp := must(net.Listen("tcp", "127.0.0.1:0")), must(net.ListenPacket("udp", "127.0.0.1:0"))
	local := must(net.Listen("unix", filepath.Join(outside, "s")))
	for _, listener := range []io.Closer{tcp, udp, local} {
		defer listener.Close()
	}
	const denied = "permission denied"
	self := must(os.Executable())
	for _, row := range [][]string{
		{"done", "write", os.DevNull},
		{denied, "read", private},
		{denied, "read", "/proc/self/status"},
		{denied, "list", outside},
		{denied, "write", private},
		{denied, "write", filepath.Join(outside, "new")},
		{denied, "run", other},
		{denied, "dial", "tcp", tcp.Addr().String()},
		{denied, "dial", "udp", udp.LocalAddr().String()},
		{denied, "dial", "unix", local.Addr().String()},
	} {
		args := append([]string{"act"}, row[1:]...)
		if got, err := confined(t, Policy{Forks: true}, "", self, args...); !strings.HasSuffix(got, row[0]) {
			t.Errorf("%q: %q, %v; want %s", args, got, err, row[0])
		}
		if err := act(row[1], row[2:]); err != nil {
			t.Errorf("%q fails outside the sandbox too: %v", args, err)
		}
	}
}

func TestScratchAndHelperOpenNothingElse(t *testing.T) {
	scratch, outside := t.TempDir(), t.TempDir()
	helper, copied := must(exec.LookPath("true")), filepath.Join(scratch, "true")
	if err := os.WriteFile(copied, must(os.ReadFile(helper)), 0o700); err != nil {
		t.Fatal(err)
	}
	const denied = "permission denied"
	policy := Policy{Forks: true, Scratch: scratch, Helper: must(Find(t.Context(), helper))}
	for _, row := range [][]string{
		{"done", "write", filepath.Join(scratch, "new")},
		{"done", "read", filepath.Join(scratch, "new")},
		{"done", "run", helper},
		{denied, "write", filepath.Join(outside, "new")},
		{denied, "run", copied},
		{denied, "run", must(exec.LookPath("false"))},
	} {
		if got, err := confined(t, policy, "", must(os.Executable()), append([]string{"act"}, row[1:]...)...); !strings.HasSuffix(got, row[0]) {
			t.Errorf("%q: %q, %v; want %s", row[1:], got, err, row[0])
		}
	}
}

func TestEnvironmentIsEmptyAndLimitsAreSet(t *testing.T) {
	t.Setenv("PRIVATE", "1")
	if got, err := confined(t, Policy{}, "", "env"); got != "" || err != nil {
		t.Errorf("the environment is %q, %v", got, err)
	}
	cmd := must(Find(t.Context(), "sleep")).Command(t.Context(), Policy{Memory: 64 << 20}, "600")
	if _, err := cmd.Output(); !errors.Is(err, errUnconfined) {
		t.Fatalf("Output gave %v", err)
	}
	cmd = must(Find(t.Context(), "sleep")).Command(t.Context(), cmd.policy, "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: 64 << 20, unix.RLIMIT_CORE: 1, unix.RLIMIT_NPROC: 0} {
		var got unix.Rlimit
		if err := unix.Prlimit(cmd.Process.Pid, resource, nil, &got); err != nil || got.Max > most {
			t.Errorf("resource %d is limited to %d, want %d: %v", resource, got.Max, most, err)
		}
	}
}

func TestProcessDiesWithAKilledParent(t *testing.T) {
	parent := exec.CommandContext(t.Context(), must(os.Executable()), "act", "parent", "sleep")
	out := bufio.NewReader(must(parent.StdoutPipe()))
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pid := strings.TrimSpace(must(out.ReadString('\n')))
	alive := func() bool {
		status, err := os.ReadFile("/proc/" + pid + "/status")
		return err == nil && !strings.Contains(string(status), "zombie")
	}
	if !alive() {
		t.Fatal("it never ran")
	}
	_, _ = parent.Process.Kill(), parent.Wait()
	for deadline := time.Now().Add(30 * time.Second); alive(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it outlived its parent")
		}
	}
}

func TestPlainLLCCompilesAndIncludesNothing(t *testing.T) {
	private := filepath.Join(t.TempDir(), "private.s")
	if err := os.WriteFile(private, []byte("hidden:\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	llc := func(source string) (string, error) {
		return confined(t, Policy{Memory: 1 << 30}, source, "/usr/lib/llvm-22/bin/llc", "-mtriple=x86_64")
	}
	if got, err := llc("define void @f() { ret void }"); err != nil || !strings.Contains(got, "retq") {
		t.Errorf("%v: %s", err, got)
	}
	source := `module asm ".include \22` + private + `\22"`
	present, _ := llc(source)
	if err := os.Remove(private); err != nil {
		t.Fatal(err)
	}
	if absent, err := llc(source); err == nil || absent != present {
		t.Errorf("with the file:\n%s\nwithout:\n%s", present, absent)
	}
}

// hideSeccomp makes all threads' prctl(PR_SET_SECCOMP) fail, as it does under qemu-user.
func hideSeccomp() error {
	const load, equal = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ
	const numberOffset, firstArgumentOffset = 0, 16
	filter := []unix.SockFilter{
		{Code: load, K: numberOffset}, {Code: equal, K: unix.SYS_PRCTL, Jf: 3},
		{Code: load, K: firstArgumentOffset}, {Code: equal, K: unix.PR_SET_SECCOMP, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EINVAL)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

func TestWithoutSeccompAProgramRunsAndThatIsSaid(t *testing.T) {
	if why := Missing(); why != "" {
		t.Skip(why)
	}
	out := string(must(exec.CommandContext(t.Context(), must(os.Executable()), "act", "without-seccomp", "true").Output()))
	if !strings.HasPrefix(out, "seccomp is not available") || !strings.HasSuffix(out, ": done") {
		t.Error(out)
	}
}

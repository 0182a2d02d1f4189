package sandbox

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Missing returns "" if Landlock confines files here and seccomp system calls, and else says why not.
func Missing() string {
	if _, err := ll.LandlockGetABIVersion(); err != nil {
		return fmt.Sprintf("Landlock is not available (%v), so LLVM can read and write your files; it needs Linux 5.13 or later, with landlock in the lsm= boot option and allowed by any container", err)
	}
	if err := seccompProblem(); err != nil {
		return fmt.Sprintf("seccomp is not available (%v), so LLVM can open sockets; it needs a kernel with CONFIG_SECCOMP_FILTER, and no emulator such as qemu-user", err)
	}
	return ""
}

// restrictFiles confines the calling thread alone, as far as the kernel can.
func (c *Cmd) restrictFiles() error {
	rules := []landlock.Rule{
		landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSExecute, c.program.executable...),
		landlock.PathAccess(ll.AccessFSReadFile, c.program.libraries...).IgnoreIfMissing(),
		landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSWriteFile, os.DevNull),
	}
	if helper := c.policy.Helper; helper != nil {
		rules = append(rules,
			landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSExecute, helper.executable...),
			landlock.PathAccess(ll.AccessFSReadFile, helper.libraries...).IgnoreIfMissing())
	}
	if c.policy.Scratch != "" {
		rules = append(rules, landlock.PathAccess(ll.AccessFSMakeReg|ll.AccessFSReadFile|ll.AccessFSWriteFile|ll.AccessFSRemoveFile, c.policy.Scratch))
	}
	for _, path := range c.policy.Reads {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSReadDir, path))
		} else if err == nil {
			rules = append(rules, landlock.PathAccess(ll.AccessFSReadFile, path))
		}
	}
	ruleset, flags, err := landlock.V6.BestEffort().NewRulesetFD(rules...)
	if err != nil || ruleset < 0 {
		return err
	}
	defer unix.Close(ruleset)
	return ll.LandlockRestrictSelf(ruleset, flags)
}

package sandbox

import (
	"fmt"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// Missing returns "" if Landlock confines files here, and else says why not.
func Missing() string {
	if _, err := ll.LandlockGetABIVersion(); err != nil {
		return fmt.Sprintf("Landlock is not available (%v), so LLVM can read and write your files; it needs Linux 5.13 or later, with landlock in the lsm= boot option and allowed by any container", err)
	}
	return ""
}

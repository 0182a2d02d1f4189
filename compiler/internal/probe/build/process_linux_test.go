package build

import (
	"bufio"
	"os"
	"strings"
	"testing"
	"time"
)

// The kernel closes a killed explorer's end of the pipe, as release does.
func TestACompilersChildrenEndWithThePipe(t *testing.T) {
	cmd, release, err := command(t.Context(), "sh", "-c", "sleep 600 & echo $!; wait")
	if err != nil {
		t.Fatal(err)
	}
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(out).ReadString('\n')
	alive := func() bool {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/status")
		return err == nil && !strings.Contains(string(status), "zombie")
	}
	if !alive() {
		t.Fatal("the child never ran")
	}
	release()
	for deadline := time.Now().Add(30 * time.Second); alive(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the child lives on")
		}
	}
	_ = cmd.Wait() // It was killed.
}

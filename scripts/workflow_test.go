package scripts

import (
	"os/exec"
	"testing"
)

func TestTheExampleWorkflowPassesActionlint(t *testing.T) {
	if output, err := exec.CommandContext(t.Context(), "go", "tool", "actionlint", "../docs/examples/suite.yml").CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

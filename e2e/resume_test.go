package e2e

import (
	"strings"
	"testing"
)

func TestSaveOffersTheNearestStageFromWhichLLCResumes(t *testing.T) {
	p := visit(t, serve(t, writeFile(t, "branches.ll", branches)).url)
	p.click("[data-do=unfold]")
	p.stage("greedy,1")
	p.click("button", "Save")
	p.click("#save button", "MIR")
	p.sees("[role=alert]", "cannot resume after greedy,1")
	p.sees("#notices b", "virtregrewriter")
	eval[any](p, `void (HTMLAnchorElement.prototype.click = function () { window.offered = this.download; })`)
	p.click("#notices button", "save it")
	p.sees(currentTab, "virtregrewriter")
	p.until("window.offered")
	if name := eval[string](p, "offered"); !strings.HasSuffix(name, ".virtregrewriter.mir") {
		t.Errorf("it saved %s", name)
	}
}

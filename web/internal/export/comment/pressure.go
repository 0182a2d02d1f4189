package comment

import (
	"cmp"
	"fmt"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/pressure"
	"github.com/isel-explorer/isel-explorer/web/internal/scene"
)

// livePeaks plots the live registers of the machine code in view, or else of the assembly. It is empty if they are not known.
func livePeaks(s *scene.Scene) string {
	const plotWidth, mostKinds = 40, 3
	if s.Now.Stage == nil {
		return ""
	}
	view := s.State.View
	view.Stepping, view.Node = false, ""
	if !s.Now.IsMachineCode() {
		view.Stage = capture.Asm
	}
	if pressure.Of(s.Now.Function, cmp.Or(s.Now.Function.Stage(view.Stage), s.Now.Stage)) == nil {
		return ""
	}
	s = s.At(view)
	p := s.Pressure()
	if p == nil || p.Chosen == nil {
		return ""
	}
	plots, kinds := "", p.Shown()
	for _, k := range kinds[:min(len(kinds), mostKinds)] {
		then := p.Base.Kind(k.Name)
		row := func(side string, k *pressure.Kind, top int) {
			plots += fmt.Sprintf("%-5s%s peak %-11s %s\n", k.Name, side, k.Summary(), k.Sparkline(plotWidth, top))
		}
		if then == nil {
			row("", k, k.Peak)
			continue
		}
		row(" before", then, max(k.Peak, then.Peak))
		row(" after ", k, max(k.Peak, then.Peak))
	}
	if o := s.Occupancy(); o != nil {
		plots += fmt.Sprintf("occupancy %d, %s\n", o.Waves, o.Reason())
	}
	return "Live registers of " + functionName(s.Now.Function.Name) + " at " + code(clip(s.Now.Stage.Name, maxName)) + ":\n\n" + fenced("text", plots)
}

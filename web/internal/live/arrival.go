package live

import (
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// An arrival is how a whole input came into the page. Beside pasted, there is "opened".
type arrival string

const pasted arrival = "pasted"

// adopt gives an input that has just arrived its own settings, unless it was pasted over a version of itself.
func (r *renderer) adopt(u *update) {
	if u.Arrived == "" || u.isAdopted {
		return
	}
	var last []byte
	if i := slices.IndexFunc(r.sentViews, func(v sentView) bool { return v.seq == u.Seen }); i >= 0 {
		last = r.sentViews[i].input.Source
	}
	if u.Arrived == pasted && state.IsVersionOf(u.State.Input.Bytes(), last) {
		return
	}
	clang := llcflags.ParseSettings(compiler.FlagsForName(u.FileName, u.State.Input.Bytes(), nil)).Clang
	u.State.Input, u.isAdopted = u.State.Input.Arriving(clang, last), true
	u.State.View.Func, u.State.View.Block, u.State.View.Node, u.State.View.Opening = "", 0, "", true
}

// awaitsProcessor reports whether the input is bitcode that has just arrived. Only its compile tells its processor.
func (u *update) awaitsProcessor() bool {
	return u.isAdopted && u.State.Input.Base64 && u.Arrived != ""
}

// adoptProcessor takes the processor that the bitcode's functions agree on, and reports whether that changed the state.
func adoptProcessor(u *update, c *capture.Capture) bool {
	if !u.awaitsProcessor() || c == nil {
		return false
	}
	u.Arrived = ""
	var named []string
	for _, f := range c.Functions {
		if f.TargetCPU != "" && !slices.Contains(named, f.TargetCPU) {
			named = append(named, f.TargetCPU)
		}
	}
	if len(named) != 1 || u.State.Input.CPU != "" {
		return false
	}
	u.State.Input.CPU = named[0]
	return true
}

package probe

import (
	"cmp"
	"io"
	"slices"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
)

// A Preview is compiler.Preview.
type Preview struct {
	Function, Stage string
	Show            func(*capture.Capture)
}

func (d *decoder) awaits(f *function) bool {
	return d.preview != nil && f.Function == cmp.Or(d.capture.Function(d.preview.Function), d.capture.Functions[0])
}

// previewPhases is told of a function whose blocks are all selected. With fewer, a diff would pair the wrong ones.
func (d *decoder) previewPhases(f *function) {
	if d.awaits(f) && slices.Contains(phaseNames, d.preview.Stage) && f.Stage(d.preview.Stage) != nil {
		d.showPreview(f, nil)
	}
}

// previewFunction is told of a function whose assembly is printed. Until then a loop pass may add to its stage.
func (d *decoder) previewFunction(f *function, begin, end int) {
	if !d.awaits(f) {
		return
	}
	if text, err := io.ReadAll(io.NewSectionReader(d.stdout, int64(begin), int64(end-begin))); err == nil {
		d.showPreview(f, []*capture.Stage{assemblyStage(string(text))})
	}
}

// showPreview copies all that the decoder will go on to change.
func (d *decoder) showPreview(f *function, more []*capture.Stage) {
	d.archive.endFrame() // so that its pieces can be read
	d.placePackings(f)
	c := *d.capture
	c.Diagnostics, c.Functions = d.allDiagnostics(), nil
	for _, original := range d.functions {
		copied := &capture.Function{Name: original.Name, TargetCPU: original.TargetCPU, TargetFeatures: original.TargetFeatures}
		if original == f {
			copied.Blocks, copied.Stages = slices.Clone(f.Blocks), slices.Concat(f.Stages, more)
		}
		c.Functions = append(c.Functions, copied)
	}
	d.preview.Show(&c)
	d.preview = nil
}

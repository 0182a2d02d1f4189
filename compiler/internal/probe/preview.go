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
	Block           int
	Show            func(*capture.Capture)
}

func (d *decoder) awaits(f *function) bool {
	return d.preview != nil && f != nil && f.Function == cmp.Or(d.capture.Function(d.preview.Function), d.capture.Functions[0])
}

// previewBlock is told of a block whose events have ended.
func (d *decoder) previewBlock(index int) {
	if d.preview == nil || index != d.preview.Block || !d.awaits(d.function) {
		return
	}
	if phase := d.function.phase(d.preview.Stage); phase != nil && phase.Packed != nil && phase.Packed.(*packedPhase).has(index) {
		d.showPreview(d.function, nil)
	}
}

// previewFunction is told of a function whose assembly is printed. Until then a loop pass may add to its stage.
func (d *decoder) previewFunction(f *function, begin, end int) {
	if !d.awaits(f) {
		return
	}
	if text, err := io.ReadAll(io.NewSectionReader(d.stdout, int64(begin), int64(end-begin))); err == nil {
		d.showPreview(f, assemblyStage(string(text)))
	}
}

// showPreview copies all that the decoder will go on to change.
func (d *decoder) showPreview(f *function, assembly *capture.Stage) {
	d.archive.endFrame() // so that its pieces can be read
	c := *d.capture
	c.Diagnostics, c.Functions = slices.Clone(c.Diagnostics), nil
	for _, original := range d.functions {
		copied := &capture.Function{Name: original.Name, TargetCPU: original.TargetCPU, TargetFeatures: original.TargetFeatures}
		c.Functions = append(c.Functions, copied)
		if original != f {
			continue
		}
		copied.Blocks, copied.Stages = slices.Clone(f.Blocks), slices.Clone(f.Stages)
		for _, phase := range f.phases {
			if packed, ran := phase.Packed.(*packedPhase); ran {
				copied.Stages = append(copied.Stages, &capture.Stage{Name: phase.Name, Title: phase.Title, Kind: phase.Kind, Packed: new(*packed)})
			}
		}
		if assembly != nil {
			copied.Stages = append(copied.Stages, assembly)
		}
	}
	d.preview.Show(&c)
	d.preview = nil
}

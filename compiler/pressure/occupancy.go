package pressure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/compare"
)

// Occupancy is how many waves of a kernel fit on one SIMD, and why no more do.
type Occupancy struct {
	Waves    int       `json:"waves"`
	Limiters []Limiter `json:"limited_by"`     // each of which alone allows no more
	Next     int       `json:"next,omitempty"` // the waves once every limiter is down to its Target; 0 if one has none
}

// A Limiter is "VGPRs", "SGPRs", "LDS", the name of an attribute, or "the processor".
type Limiter struct {
	Name   string `json:"name"`
	Used   int    `json:"used,omitempty"`
	Target int    `json:"target,omitempty"` // the most with which another wave fits
}

const processor = "the processor"

// OccupancyOf explains the occupancy in a function's figures. It returns nil if
// there is none, or if LLVM's answers about the function do not lead to it.
func OccupancyOf(f *capture.Function, figures compare.Figures) *Occupancy {
	figure := func(names ...string) int {
		for _, name := range names {
			if i := slices.IndexFunc(figures, func(f compare.Figure) bool { return f.Name == name }); i >= 0 {
				return figures[i].Value
			}
		}
		return 0
	}
	o := &Occupancy{Waves: figure("occupancy")}
	if f == nil || f.WaveLimits == nil || o.Waves == 0 {
		return nil
	}
	limits := f.WaveLimits
	if o.Waves == limits.Processor {
		o.Limiters = []Limiter{{Name: processor}}
		return o
	}
	o.Next = limits.WorkGroup
	for _, resource := range []struct {
		Limiter
		steps []capture.WaveStep
	}{
		{Limiter{Name: "VGPRs", Used: figure("total VGPRs", "VGPRs")}, limits.VGPRs},
		{Limiter{Name: "SGPRs", Used: figure("SGPRs")}, limits.SGPRs},
		{Limiter{Name: "LDS", Used: figure("LDS")}, limits.LDS},
	} {
		i := slices.IndexFunc(resource.steps, func(s capture.WaveStep) bool { return resource.Used <= s.Most })
		if i < 0 || resource.steps[i].Waves < o.Waves {
			return nil
		}
		if resource.steps[i].Waves == o.Waves && i > 0 {
			i--
			resource.Target = resource.steps[i].Most
			o.Limiters = append(o.Limiters, resource.Limiter)
		}
		o.Next = min(o.Next, resource.steps[i].Waves)
	}
	if limits.WorkGroup == o.Waves {
		o.Limiters = append(o.Limiters, Limiter{Name: `"amdgpu-flat-work-group-size"`})
	}
	// LLVM obeys the attribute by claiming more registers, and passes over one that it cannot meet.
	if limits.Attribute == o.Waves || limits.Attribute > 0 && o.Limiters == nil {
		o.Limiters, o.Next = append(o.Limiters, Limiter{Name: `"amdgpu-waves-per-eu"`}), 0
	} else if limits.Attribute > o.Waves {
		o.Next = min(o.Next, limits.Attribute)
	}
	if o.Limiters == nil {
		return nil
	} else if o.Next <= o.Waves {
		o.Next = 0
	}
	return o
}

// IsFull reports whether the processor runs no more waves of any kernel.
func (o *Occupancy) IsFull() bool { return o.Limiters[0].Name == processor }

// Reason follows "occupancy 2, ": "limited by VGPRs: 168 would give 3".
func (o *Occupancy) Reason() string {
	if o.IsFull() {
		return "the most that the processor runs"
	}
	var names, targets []string
	for _, l := range o.Limiters {
		target := fmt.Sprint(l.Target)
		if l.Name == "LDS" {
			target += " bytes"
		} else if len(o.Limiters) > 1 {
			target += " " + l.Name
		}
		names, targets = append(names, l.Name), append(targets, target)
	}
	reason := "limited by " + strings.Join(names, " and ")
	if o.Next > 0 {
		reason += fmt.Sprintf(": %s would give %d", strings.Join(targets, " and "), o.Next)
	}
	return reason
}

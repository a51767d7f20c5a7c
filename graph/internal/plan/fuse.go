package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/keying"
	"github.com/gofilter/gofilter/internal/ops"
)

// The native filters that take part in fusion say so through these, which are no public API.
type (
	converter interface {
		// IsConvert marks a filter that is ops.Convert and nothing else. It only tags YUV, which the planner converts.
		IsConvert()
	}
	hasher interface {
		// WithConversion returns the filter that also converts what it hashes, or nil if it cannot.
		WithConversion(to frame.Format) filter.Filter
	}
)

// A fusion tries to merge into a step the one that feeds it, and returns that one.
type fusion func(step *Step) *Step

func (b *builder) fuse(fusions ...fusion) {
	for _, merge := range fusions {
		absorbed := map[*Step]bool{}
		for _, step := range b.Steps {
			absorbed[merge(step)] = true
		}
		b.Steps = slices.DeleteFunc(b.Steps, func(step *Step) bool { return absorbed[step] })
	}
}

func (s *Step) isConversion() bool {
	_, isFilter := s.Filter.(converter)
	return isFilter && s.In[0].Software.IsRGB() || s.Kind == Convert
}

func (s *Step) isHash() bool {
	_, is := s.Filter.(hasher)
	return is
}

func (s *Step) absorb(input int, reason string) *Step {
	feeder := s.In[input].From
	s.In[input] = feeder.In[0]
	s.In[input].To = s
	s.Parts = slices.Concat(feeder.Parts, s.Parts)
	s.Name, s.Inserted = feeder.Name+"+"+s.Name, s.Inserted && feeder.Inserted
	s.Reasons = append(slices.Concat(feeder.Reasons, s.Reasons), reason)
	return feeder
}

// fuseKeyIntoOverlay leaves a still picture alone, which is cheaper to key once.
func fuseKeyIntoOverlay(step *Step) *Step {
	overlay, isOverlay := step.Filter.(keying.Compositor)
	if !isOverlay {
		return nil
	}
	feeder := step.In[1].From
	key, isKey := feeder.Filter.(keying.Keyer)
	if !isKey || feeder.Enable.Text != "" || step.In[1].Motion.IsOneFrame() && !step.In[0].Motion.IsOneFrame() {
		return nil
	}
	// The overlay does the work alone while the key is switched off.
	if main, top := step.In[0].Format.Pixel, feeder.In[0].Format.Pixel; !key.CanFuse(main, top) || !ops.CanOverlay(main, top) {
		return nil
	}
	step.Filter = overlay.WithKey(key)
	step.work += feeder.work
	return step.absorb(1, "fused, so that no alpha plane is written")
}

func fuseConvertIntoRepack(step *Step) *Step {
	if step.Kind != Repack {
		return nil
	}
	feeder, in, out := step.In[0].From, step.In[0].Format, step.Out[0].Format
	if !feeder.isConversion() || in.Width != out.Width || in.Height != out.Height ||
		!slices.Contains(ops.ConvertOutputs(), out.Pixel) || in.Pixel.Depth() == 8 != (out.Pixel.Depth() == 8) {
		return nil
	}
	step.Kind, step.work = Convert, feeder.work
	return step.absorb(0, "fused, so that the conversion writes the final layout")
}

func fuseHashIntoConvert(step *Step) *Step {
	if !step.isConversion() || !step.In[0].From.isHash() {
		return nil
	}
	feeder := step.In[0].From
	fused := feeder.Filter.(hasher).WithConversion(step.Out[0].Format)
	if fused == nil {
		return nil
	}
	step.Kind, step.Program, step.converts = Native, Program{Filter: fused, Enable: feeder.Enable}, true
	return step.absorb(0, "fused, so that the source is read once")
}

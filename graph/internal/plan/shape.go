package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// shapeFor returns the format whose size and aspect the frames at an End are fitted into.
func (p *planner) shapeFor(end End, now frame.Format) frame.Format {
	into := end.Format
	switch {
	case now.Media != frame.Video:
	case end.adapts, end.takesAnySize() && p.mainKeepsSize(end):
		into.Width, into.Height, into.Aspect = now.Width, now.Height, now.Aspect
	case end.takesAnySize() && !end.Software.HasAlpha() && !sameSize(into, end.beside().Format):
		// Borders would hide the main input, unless they lie on its own.
		into.Width, into.Height = fitted(now, into)
		into.Width, into.Height = roundUpToGrid(into)
	case sameSize(now, into) && p.request.again.isScaled(end.pad):
		// The user has asked for this size, whatever it does to the shape.
		into.Aspect = now.Aspect
	}
	return into
}

// mayResize reports whether a filter on the way to a stream may give each frame a size of its own.
func (l *layout) mayResize(pad lavfi.Pad) bool {
	if pad.Filter == lavfi.FromInput {
		return false
	}
	node := l.graph.Nodes[pad.Filter]
	return node.Has(lavfi.Resizes) || node.Scales() && l.graph.Uses(lavfi.SendsCommands) ||
		len(node.Inputs) > 0 && l.resized.of(mainInput(node, pad.Index), l.mayResize)
}

func (s Stream) withAspect(aspect frame.Rational) Stream {
	s.Format.Aspect = aspect
	return s
}

func (e End) takesAnySize() bool {
	if e.To.Kind == Libav {
		return slices.Contains(e.To.Run.Spec.AnySize, e.input)
	}
	return e.To.Kind == Native && e.input > 0 && e.To.Traits.Inputs[e.input].AnySize
}

// beside returns the main input of a consumer that takesAnySize, or nil if a run makes that itself.
func (e End) beside() *Edge {
	if e.To.Kind == Native {
		return e.To.In[0]
	}
	if lead := leadOf(e.To.Run.Spec); lead >= 0 {
		return e.To.In[lead]
	}
	return nil
}

// mainKeepsSize reports whether the change leaves the size of the main input beside an End alone. If that has to be
// fitted, a layer that was cut from the same picture matches it only if it is fitted too.
func (p *planner) mainKeepsSize(end End) bool {
	s, main := p.request.again.Stretch, end.beside()
	if main == nil {
		return true
	}
	if i := slices.IndexFunc(s.Ends, func(other End) bool { return other.To.In[other.input] == main }); i >= 0 {
		return sameSize(p.edges[p.graph.Outputs[i].From].Format, s.Ends[i].Format)
	}
	never := func(wiring.Node) bool { return false }
	return s.upstream(main.pad, never) != s.upstream(end.pad, never) || s.isScaled(main.pad) || s.plan.origin.mayResize(end.pad)
}

// isScaled reports whether a stream has been through a scaler to which the user has given a size.
func (s *Stretch) isScaled(pad lavfi.Pad) bool {
	namesSize := func(node wiring.Node) bool { return node.Scales() && node.NamesSize() }
	from := s.upstream(pad, namesSize).Filter
	return from != lavfi.FromInput && namesSize(s.plan.origin.written.Nodes[from])
}

// upstream follows a stream back through main inputs, to a filter that found looks for or else to where it begins.
func (s *Stretch) upstream(pad lavfi.Pad, found func(wiring.Node) bool) lavfi.Pad {
	for pad.Filter != lavfi.FromInput {
		node := s.plan.origin.written.Nodes[pad.Filter]
		if len(node.Inputs) == 0 || found(node) {
			break
		}
		pad = mainInput(node, pad.Index)
	}
	return pad
}

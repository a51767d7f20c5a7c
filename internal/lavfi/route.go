package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Route says what a run does with the pictures of one of its inputs.
type Route struct {
	// Unread says that nothing in the run looks at their pixels. They may then be in any memory and
	// any layout, whatever the Spec says, and they come out as they went in.
	Unread bool
	// Kept says that a filter may hold many unread pictures, or one for long.
	Kept bool
}

// Origin says where the pictures at an output of a run come from.
type Origin struct {
	// Inputs lists those that are Unread and lead there.
	Inputs []int
	// Others says that there are other pictures as well, which are on the host.
	Others bool
}

// reach is all that the pictures of one stream come to.
type reach struct {
	filters, outputs, checkpoints []int
	streams                       map[Pad]bool
}

// reachFrom follows a stream as far as it goes, unless it comes to a filter that needs its pixels.
func (s *Spec) reachFrom(start Pad, consumers map[Pad]Pad) (r reach, unread bool) {
	r.streams = map[Pad]bool{start: true}
	for queue := []Pad{start}; len(queue) > 0; queue = queue[1:] {
		to, inside := consumers[queue[0]]
		if !inside {
			r.outputs = append(r.outputs, slices.IndexFunc(s.Outputs, func(o Output) bool { return o.From == queue[0] }))
			continue
		}
		f := s.Filters[to.Filter]
		if !f.Has(IgnoresPixels) {
			return r, false
		}
		r.filters = append(r.filters, to.Filter)
		for _, output := range f.VideoOutputs(to.Index) {
			if next := (Pad{to.Filter, output}); !r.streams[next] {
				r.streams[next], queue = true, append(queue, next)
			}
		}
	}
	for i, checkpoint := range s.checkpoints {
		if r.streams[checkpoint.From] {
			r.checkpoints = append(r.checkpoints, i)
		}
	}
	return r, true
}

// hasScaler reports whether libavfilter has put a scaler in the way. It may do so for colours alone.
func (r reach) hasScaler(b *built) bool {
	for pad := range r.streams {
		if node, output := b.node(pad); !b.isOurs(node.Consumer(output)) {
			return true
		}
	}
	return slices.ContainsFunc(r.checkpoints, func(checkpoint int) bool {
		return !b.isOurs(b.sources[len(b.sources)-b.checkpoints+checkpoint].Consumer(0))
	})
}

func (b *built) isOurs(other av.FilterNode) bool {
	return slices.ContainsFunc(b.nodes, func(n node) bool { return n.FilterNode == other })
}

// findRoutes asks a trial of the very graph that will run, since a wrong answer would be a crash.
func (p *Plan) findRoutes() error {
	spec, consumers := &p.Spec, p.Spec.consumers()
	reaches := make([]reach, len(spec.Inputs))
	for i, input := range spec.Inputs {
		if input.Format.Media == frame.Video {
			reaches[i], p.Routes[i].Unread = spec.reachFrom(Pad{FromInput, i}, consumers)
		}
	}
	if !slices.Contains(p.Routes, Route{Unread: true}) {
		return nil
	}
	trial, err := build(*spec, forTrial)
	if err != nil {
		return err
	}
	defer trial.graph.Free()
	unread := map[Pad]bool{}
	for i, r := range reaches {
		if p.Routes[i].Unread = p.Routes[i].Unread && !r.hasScaler(trial); p.Routes[i].Unread {
			p.admit(i, r)
			for pad := range r.streams {
				unread[pad] = true
			}
		}
	}
	p.findOthers(unread, consumers)
	return nil
}

// admit readies the run for an input whose pictures must not be touched.
func (p *Plan) admit(input int, r reach) {
	for _, index := range r.filters {
		f := &p.Spec.Filters[index]
		p.Routes[input].Kept = p.Routes[input].Kept || f.Has(buffersFrames)
		if f.Has(OnlyCopies) {
			f.Name, f.Arguments = "null", nil
		}
	}
	for _, output := range r.outputs {
		p.Origins[output].Inputs = append(p.Origins[output].Inputs, input)
	}
	for _, checkpoint := range r.checkpoints {
		p.Spec.checkpoints[checkpoint].unread = true
	}
}

// findOthers looks for the places where pictures of the host's join the unread streams.
func (p *Plan) findOthers(unread map[Pad]bool, consumers map[Pad]Pad) {
	for index, f := range p.Spec.Filters {
		for input, pad := range f.Inputs {
			if !f.Has(IgnoresPixels) || unread[pad] && !f.drawsFrames() {
				continue
			}
			if !slices.ContainsFunc(f.VideoOutputs(input), func(output int) bool { return unread[Pad{index, output}] }) {
				continue
			}
			r, _ := p.Spec.reachFrom(pad, consumers)
			for _, output := range r.outputs {
				p.Origins[output].Others = true
			}
		}
	}
}

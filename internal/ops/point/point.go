// Package point runs the filters whose result for a pixel depends on that pixel alone. Any of them that are
// neighbours fuse into one pass over the picture, and need no code for the pair.
package point

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

// Filter is a point filter. It embeds Fuser, and opens with Open.
type Filter interface {
	filter.Filter
	// Link says what it does between two streams, or false if there it is no point filter.
	Link(in, out filter.Stream) (Link, bool)
}

// Link is one filter's part in a pass. The pass itself changes the layout and converts from RGB.
type Link struct {
	// Open, unless it is nil, is called once for each processor. Its Stager outlasts changes of the options.
	Open func() Stager
	// Retags says that results bear the tags of the output stream, and not those of their source.
	Retags bool
	// EditSideData, unless it is nil, gets each result. A filter whose Stager reads side data must have it.
	EditSideData func(result *frame.Frame)
}

// Stager gives the stage of a moment for the filter as it is now, or nil if that has no effect. It returns the
// same pointer for as long as its work is the same, which spares uploading its table and redrawing unchanged bands.
type Stager func(now filter.Filter, in filter.Input) (*kernel.Stage, error)

// Fixed returns the Open of a stage that never changes.
func Fixed(stage kernel.Stage) func() Stager {
	return func() Stager {
		return func(filter.Filter, filter.Input) (*kernel.Stage, error) { return &stage, nil }
	}
}

// Fuser makes a Filter a fusion.Fuser.
type Fuser struct{}

// Fuse waits for placement, since the best place for a transfer may lie within the chain.
func (Fuser) Fuse(pair fusion.Pair) (filter.Filter, string) {
	if !pair.Placed {
		return nil, ""
	}
	first, second := membersOf(pair.Feeder), membersOf(pair.Consumer)
	fused := &pass{Filter: pair.Consumer.Filter, members: slices.Concat(first, second)}
	hasStage := slices.ContainsFunc(fused.members, func(m member) bool { return m.link.Open != nil })
	// The second would read the side data that the first has yet to edit.
	if slices.ContainsFunc(first, member.editsSideData) && slices.ContainsFunc(second, member.editsSideData) {
		return nil, ""
	}
	if first == nil || second == nil || !hasStage || !ops.CanPoint(fused.formats()...) {
		return nil, ""
	}
	return fused, "each pixel is read and written once"
}

type member struct {
	fusion.Member
	link Link
}

func (m member) editsSideData() bool { return m.link.EditSideData != nil }

func membersOf(m fusion.Member) []member {
	switch f := m.Filter.(type) {
	case *pass:
		return f.members
	case Filter:
		if link, is := f.Link(m.Inputs[0], m.Output); is {
			return []member{{m, link}}
		}
	}
	return nil
}

// pass is several point filters as one. The graph calls none of the methods that it takes from the last.
type pass struct {
	filter.Filter
	Fuser
	members []member
}

func (p *pass) formats() []frame.Format {
	formats := []frame.Format{p.members[0].Inputs[0].Format}
	for _, m := range p.members {
		formats = append(formats, m.Output.Format)
	}
	return formats
}

func (p *pass) Traits() filter.Traits {
	traits := filter.Traits{Inputs: p.members[0].Filter.Traits().Inputs, CUDA: true, OpenCL: true, Bands: true}
	for _, m := range p.members {
		traits.Work += m.Filter.Traits().Work
	}
	return traits
}

// Open opens a Filter that has not been fused.
func Open(f Filter, setup filter.Setup) (filter.Processor, error) {
	out := setup.Inputs[0]
	out.Format = setup.Output
	return (&pass{members: membersOf(fusion.Member{Filter: f, Inputs: setup.Inputs, Output: out})}).Open(setup)
}
